package sandbox

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"proofmill/internal/sandbox/egress"
	"proofmill/internal/sandbox/registry"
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
	forwards []string
	proxied  bool

	ctx     context.Context
	cancel  context.CancelFunc
	mu      sync.Mutex
	refused []string
}

func (s *Sandbox) newNetwork(c Command, sources registry.Settings) *network {
	allowed := s.cfg.TestHosts
	if c.Network == Setup {
		allowed = slices.Concat(allowed, s.cfg.SetupHosts, sources.Hosts)
	}
	n := &network{command: c, sources: sources}
	n.ctx, n.cancel = context.WithCancel(context.Background())
	n.egress = egress.NewEgress(egress.Policy{Allowed: allowed, Private: slices.Concat(s.cfg.PrivateHosts, egress.Spelled(sources.Hosts))}, n.refuse)
	// Proxy variables break HTTP mocks, so tests get them only when there is somewhere to go.
	n.proxied = c.Network == Setup || len(allowed) > 0 || c.OnRefused != nil
	if s.confined() {
		n.forwards = n.egress.LoopbackTargets()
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
		go n.egress.Forward(n.ctx, listeners[i+1], target)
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
	env := slices.Clone(n.sources.Env)
	if n.proxied {
		const direct = "localhost,127.0.0.1,::1"
		env = append(env, "HTTP_PROXY="+url, "HTTPS_PROXY="+url, "http_proxy="+url, "https_proxy="+url,
			"YARN_HTTP_PROXY="+url, "YARN_HTTPS_PROXY="+url, "NO_PROXY="+direct, "no_proxy="+direct)
	}
	if n.command.Model == nil {
		return env, nil
	}
	modelEnv, err := n.command.Model.Configure(url)
	return append(env, modelEnv...), err
}

func (n *network) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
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
	return n.refused
}
