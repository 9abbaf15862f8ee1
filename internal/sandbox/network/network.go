// Package network is the only way out of a sandbox: a proxy on its loopback that reaches the allowed hosts, the registries and the model.
package network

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

// Options say what one command may reach.
type Options struct {
	// Setup adds SetupHosts and the registries in Sources to TestHosts.
	Setup                 bool
	TestHosts, SetupHosts []string
	// PrivateHosts are the allowed hosts that may have a private address.
	PrivateHosts []string
	Sources      registry.Settings
	// Confined is false where the command shares the host's network.
	Confined bool
	// ProxyVariables are the names under which tools look for a proxy.
	ProxyVariables []string
	// Offline are settings for a command that can reach no host.
	Offline []string
	Trust   func() Trust
	Model   *Model
	// OnRefused is told once of each host that the proxy refuses.
	OnRefused func(host string)
}

// Model is an HTTP handler that runs outside and is reached from inside.
type Model struct {
	Handler http.Handler
	// Configure is given the handler's URL before the command starts. It may
	// write files into the Box, and returns more variables.
	Configure func(url string) (env []string, err error)
}

// Link is the outside end of one command's connections.
type Link struct {
	options Options
	egress  *egress.Egress
	// forwards are allowed addresses on the host's loopback. Clients never
	// ask a proxy for those, so each gets the same port inside.
	forwards       []string
	proxyVariables []string
	isOffline      bool
	// relay and fetcher, its way out, are nil when there is no registry.
	relay   *relay.Relay
	fetcher *egress.Egress

	ctx     context.Context
	cancel  context.CancelFunc
	mu      sync.Mutex
	refused []string
}

// Open returns a link that serves nothing yet. The caller must close it.
func Open(o Options) *Link {
	relayed, hosts := split(o.Sources)
	allowed := o.TestHosts
	if o.Setup {
		allowed = slices.Concat(allowed, o.SetupHosts, hosts)
	}
	n := &Link{options: o}
	n.ctx, n.cancel = context.WithCancel(context.Background())
	n.egress = egress.NewEgress(egress.Policy{Allowed: allowed, Private: slices.Concat(o.PrivateHosts, egress.Spelled(hosts))}, n.refuse)
	if len(relayed) > 0 {
		n.openRelay(relayed)
	}
	// Proxy variables break HTTP mocks, so tests get them only when there is somewhere to go.
	if o.Setup || len(allowed) > 0 || o.OnRefused != nil {
		n.proxyVariables = o.ProxyVariables
	}
	n.isOffline = o.Confined && !o.Setup && len(allowed) == 0
	if o.Confined {
		reachable := slices.Clone(allowed)
		for _, source := range relayed {
			reachable = append(reachable, relay.Address(source.URL))
		}
		n.forwards = egress.LoopbackTargets(reachable)
	}
	return n
}

// Ports lists what the supervisor listens on: any port for the proxy, then the forwards.
func (n *Link) Ports() []string {
	ports := []string{"0"}
	for _, target := range n.forwards {
		_, port, _ := net.SplitHostPort(target)
		ports = append(ports, port)
	}
	return ports
}

// Serve answers on the supervisor's listeners and returns the variables that lead there.
func (n *Link) Serve(listeners []net.Listener) ([]string, error) {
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
	env := slices.Clone(n.options.Sources.Env)
	if n.isOffline {
		env = slices.Concat(n.options.Offline, env)
	}
	for _, name := range n.proxyVariables {
		env = append(env, name+"="+url)
	}
	if len(n.proxyVariables) > 0 {
		const direct = "localhost,127.0.0.1,::1"
		env = append(env, "NO_PROXY="+direct, "no_proxy="+direct)
	}
	if n.options.Model == nil {
		return env, nil
	}
	modelEnv, err := n.options.Model.Configure(url)
	return append(env, modelEnv...), err
}

func (n *Link) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Method == http.MethodConnect && n.relays(strings.ToLower(r.Host)):
		n.relay.Tunnel(n.ctx, w, strings.ToLower(r.Host))
	case r.URL.IsAbs() && n.relays(relay.Address(r.URL.String())):
		n.relay.ServeHTTP(w, r)
	case r.Method == http.MethodConnect || r.URL.IsAbs():
		n.egress.ServeHTTP(w, r)
	case n.options.Model != nil:
		n.options.Model.Handler.ServeHTTP(w, r)
	default:
		http.NotFound(w, r)
	}
}

func (n *Link) refuse(host string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.ctx.Err() != nil || len(n.refused) == maxRefused || slices.Contains(n.refused, host) {
		return
	}
	n.refused = append(n.refused, host)
	if n.options.OnRefused != nil {
		n.options.OnRefused(host)
	}
}

// Close cuts every connection and returns the hosts that were refused.
func (n *Link) Close() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.cancel()
	n.egress.Close()
	if n.fetcher != nil {
		n.fetcher.Close()
	}
	return n.refused
}

// Dirs are the folders of the host that serve as registries.
func (n *Link) Dirs() []string { return n.options.Sources.Dirs }

// IsOffline reports whether the command can reach no host.
func (n *Link) IsOffline() bool { return n.isOffline }
