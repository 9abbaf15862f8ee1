package sandbox

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"proofmill/internal/sandbox/egress"
	"proofmill/internal/sandbox/registry"
	"proofmill/internal/sandbox/relay"
)

// maxRefused bounds what a command can make the service remember.
const maxRefused = 50

// network is the outside end of one command's connections.
type network struct {
	command Command
	sources registry.Settings
	egress  *egress.Egress
	// forwards are allowed addresses on the host's loopback. Clients never
	// ask a proxy for those, so each gets the same port inside.
	forwards       []string
	proxyVariables []string
	offline        []string
	// relay and fetcher, its way out, are nil when there is no registry.
	relay   *relay.Relay
	fetcher *egress.Egress

	ctx     context.Context
	cancel  context.CancelFunc
	mu      sync.Mutex
	refused []string
}

func (s *Sandbox) newNetwork(c Command, sources registry.Settings) *network {
	relayed, hosts := split(sources)
	allowed := s.cfg.TestHosts
	if c.Network == Setup {
		allowed = slices.Concat(allowed, s.cfg.SetupHosts, hosts)
	}
	n := &network{command: c, sources: sources}
	n.ctx, n.cancel = context.WithCancel(context.Background())
	n.egress = egress.NewEgress(egress.Policy{Allowed: allowed, Private: slices.Concat(s.cfg.PrivateHosts, egress.Spelled(hosts))}, n.refuse)
	if len(relayed) > 0 {
		n.openRelay(s, relayed)
	}
	// Proxy variables break HTTP mocks, so tests get them only when there is somewhere to go.
	if c.Network == Setup || len(allowed) > 0 || c.OnRefused != nil {
		n.proxyVariables = s.cfg.Tools.ProxyVariables
	}
	if s.confined() && c.Network != Setup && len(allowed) == 0 {
		n.offline = s.cfg.Tools.Offline
	}
	if s.confined() {
		reachable := slices.Clone(allowed)
		for _, source := range relayed {
			reachable = append(reachable, relay.Address(source.URL))
		}
		n.forwards = egress.LoopbackTargets(reachable)
	}
	return n
}

// ports lists what the supervisor listens on: any port for the proxy, then the forwards.
func (n *network) ports() []string {
	ports := []string{"0"}
	for _, target := range n.forwards {
		_, port, _ := net.SplitHostPort(target)
		ports = append(ports, port)
	}
	return ports
}

// serve answers on the supervisor's listeners and returns the variables that lead there.
func (n *network) serve(listeners []net.Listener) ([]string, error) {
	for i, target := range n.forwards {
		if n.relays(target) {
			go n.relay.Serve(n.ctx, egress.Limit(listeners[i+1]), target)
		} else {
			go n.egress.Forward(n.ctx, listeners[i+1], target)
		}
	}
	server := &http.Server{
		Handler:           n,
		ReadHeaderTimeout: time.Minute,
		BaseContext:       func(net.Listener) context.Context { return n.ctx },
		ErrorLog:          log.New(io.Discard, "", 0), // a command must not write the service's log
	}
	go func() { _ = server.Serve(egress.Limit(listeners[0])) }() // it ends when closed
	context.AfterFunc(n.ctx, func() { _ = server.Close() })

	url := "http://" + listeners[0].Addr().String()
	env := slices.Concat(n.offline, n.sources.Env)
	for _, name := range n.proxyVariables {
		env = append(env, name+"="+url)
	}
	if len(n.proxyVariables) > 0 {
		const direct = "localhost,127.0.0.1,::1"
		env = append(env, "NO_PROXY="+direct, "no_proxy="+direct)
	}
	if n.command.Model == nil {
		return env, nil
	}
	modelEnv, err := n.command.Model.Configure(url)
	return append(env, modelEnv...), err
}

func (n *network) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Method == http.MethodConnect && n.relays(strings.ToLower(r.Host)):
		n.relay.Tunnel(n.ctx, w, strings.ToLower(r.Host))
	case r.URL.IsAbs() && n.relays(relay.Address(r.URL.String())):
		n.relay.ServeHTTP(w, r)
	case r.Method == http.MethodConnect || r.URL.IsAbs():
		n.egress.ServeHTTP(w, r)
	case n.command.Model != nil:
		n.command.Model.Handler.ServeHTTP(w, r)
	default:
		http.NotFound(w, r)
	}
}

func (n *network) refuse(host string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.ctx.Err() != nil || len(n.refused) == maxRefused || slices.Contains(n.refused, host) {
		return
	}
	n.refused = append(n.refused, host)
	if n.command.OnRefused != nil {
		n.command.OnRefused(host)
	}
}

// close cuts every connection and returns the hosts that were refused.
func (n *network) close() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.cancel()
	n.egress.Close()
	if n.fetcher != nil {
		n.fetcher.Close()
	}
	return n.refused
}
