package egress

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"time"

	"golang.org/x/net/http/httpproxy"
	"golang.org/x/net/netutil"
)

var (
	errRefused = errors.New("refused by proofmill's sandbox")
	silent     = log.New(io.Discard, "", 0)
	dialer     = net.Dialer{Timeout: 30 * time.Second}
)

// Limit keeps a sandbox from using up the service's file descriptors.
func Limit(l net.Listener) net.Listener { return netutil.LimitListener(l, 256) }

// Egress is an HTTP proxy that reaches only what its Policy allows, through
// the service's own proxy if it has one.
type Egress struct {
	policy   Policy
	refused  func(host string)
	upstream func(*url.URL) (*url.URL, error)
	direct   *http.Transport
	chained  *http.Transport
}

// NewEgress returns a proxy that tells refused of each host that it turns down.
func NewEgress(policy Policy, refused func(host string)) *Egress {
	e := &Egress{policy: policy, refused: refused, upstream: httpproxy.FromEnvironment().ProxyFunc()}
	e.direct = &http.Transport{DialContext: e.dialDirect, DisableCompression: true}
	e.chained = &http.Transport{
		Proxy:              func(r *http.Request) (*url.URL, error) { return e.upstream(r.URL) },
		DialContext:        dialer.DialContext,
		DisableCompression: true,
	}
	return e
}

// Close drops idle connections. Busy ones end with their contexts.
func (e *Egress) Close() {
	e.direct.CloseIdleConnections()
	e.chained.CloseIdleConnections()
}

func (e *Egress) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodConnect {
		e.tunnel(w, r)
		return
	}
	forwarder := httputil.ReverseProxy{
		Rewrite: func(*httputil.ProxyRequest) {}, Transport: e,
		ErrorHandler: explain, ErrorLog: silent,
	}
	forwarder.ServeHTTP(w, r)
}

// Allows reports whether the policy lists a host and port.
func (e *Egress) Allows(address string) bool { return e.policy.allows(split(address)) }

// Trust sets the certificates by which RoundTrip knows a server. It must come before any use.
func (e *Egress) Trust(roots *x509.CertPool) {
	for _, transport := range []*http.Transport{e.direct, e.chained} {
		transport.TLSClientConfig, transport.ForceAttemptHTTP2, transport.MaxIdleConnsPerHost = &tls.Config{RootCAs: roots}, true, 64
	}
}

// RoundTrip makes one request, if the policy allows it.
func (e *Egress) RoundTrip(r *http.Request) (*http.Response, error) {
	if via, _ := e.upstream(r.URL); via == nil {
		return e.direct.RoundTrip(r)
	}
	port := cmp.Or(r.URL.Port(), map[string]string{"http": "80", "https": "443"}[r.URL.Scheme])
	if err := e.admitChained(r.Context(), net.JoinHostPort(r.URL.Hostname(), port)); err != nil {
		return nil, err
	}
	return e.chained.RoundTrip(r)
}

func explain(w http.ResponseWriter, _ *http.Request, err error) {
	if errors.Is(err, errRefused) {
		http.Error(w, err.Error(), http.StatusForbidden)
		return
	}
	http.Error(w, "proofmill's proxy could not reach the host", http.StatusBadGateway)
}

// admit returns the addresses that may be dialled for a host and port. A name
// is looked up only once it is allowed, since a look-up can carry data out.
func (e *Egress) admit(ctx context.Context, address string) ([]netip.Addr, error) {
	host, port := split(address)
	if CheckPattern(address) != nil {
		return nil, fmt.Errorf("%w: not a host name", errRefused)
	}
	if !e.policy.allows(host, port) {
		return nil, e.refuse(host, port, "is not in sandbox.setup_hosts or sandbox.test_hosts")
	}
	addrs, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	if slices.ContainsFunc(addrs, isPrivate) && !e.policy.mayBePrivate(host, port) {
		return nil, e.refuse(host, port, "has a private address and is not in sandbox.private_hosts")
	}
	return addrs, err
}

// admitChained lets a name pass that only the upstream proxy can resolve.
func (e *Egress) admitChained(ctx context.Context, address string) error {
	if _, err := e.admit(ctx, address); errors.Is(err, errRefused) {
		return err
	}
	return nil
}

func (e *Egress) refuse(host, port, reason string) error {
	if port != "80" && port != "443" {
		host = net.JoinHostPort(host, port)
	}
	e.refused(host)
	return fmt.Errorf("%w: %s %s", errRefused, host, reason)
}

func (e *Egress) dialDirect(ctx context.Context, _, address string) (net.Conn, error) {
	addrs, err := e.admit(ctx, address)
	_, port := split(address)
	for _, addr := range addrs {
		var conn net.Conn
		if conn, err = dialer.DialContext(ctx, "tcp", net.JoinHostPort(addr.Unmap().String(), port)); err == nil {
			return conn, nil
		}
	}
	return nil, err
}

// LoopbackTargets picks the addresses on the host's loopback, one per unprivileged port.
func LoopbackTargets(patterns []string) []string {
	var targets []string
	seen := map[int]bool{}
	for _, pattern := range patterns {
		host, text := split(pattern)
		if port, _ := strconv.Atoi(text); (host == "localhost" || host == "127.0.0.1") && port >= 1024 && !seen[port] {
			seen[port] = true
			targets = append(targets, net.JoinHostPort(host, text))
		}
	}
	return targets
}
