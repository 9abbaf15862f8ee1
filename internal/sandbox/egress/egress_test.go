package egress

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"testing"
)

func TestPolicy(t *testing.T) {
	policy := Policy{Allowed: []string{"example.com", "*.cdn.example", "Other.example:8443"}}
	for address, want := range map[string]bool{
		"example.com:443": true, "EXAMPLE.com.:80": true, "a.b.cdn.example:443": true, "other.example:8443": true,
		"example.com:22": false, "a.example.com:443": false, "badexample.com:443": false,
		"cdn.example:443": false, "badcdn.example:443": false, "other.example:443": false,
	} {
		if got := policy.allows(split(address)); got != want {
			t.Errorf("allows(%s) = %v", address, got)
		}
	}
}

func TestPrivateAddresses(t *testing.T) {
	const private = "127.0.0.1 10.1.2.3 172.16.0.1 192.168.0.1 169.254.1.1 100.64.0.1 0.0.0.0 ::1 :: fd00::1 fe80::1 ::ffff:10.0.0.1 64:ff9b::a00:1"
	for _, text := range strings.Fields(private + " 203.0.113.1 2001:db8::1 64:ff9b::cb00:7101") {
		if got := isPrivate(netip.MustParseAddr(text)); got != slices.Contains(strings.Fields(private), text) {
			t.Errorf("isPrivate(%s) = %v", text, got)
		}
	}
}

// get fetches a URL through the proxy, and returns the body or the error.
func get(t *testing.T, egress *Egress, client *http.Client, target string) string {
	t.Helper()
	server := httptest.NewServer(egress)
	defer server.Close()
	transport := client.Transport.(*http.Transport).Clone()
	defer transport.CloseIdleConnections()
	transport.Proxy = func(*http.Request) (*url.URL, error) { return url.Parse(server.URL) }
	response, err := (&http.Client{Transport: transport}).Get(target)
	if err != nil {
		return err.Error()
	}
	defer func() { _ = response.Body.Close() }()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}

func hello(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "hello") }

func TestNameWithAPrivateAddressMustBeListedAsSuch(t *testing.T) {
	origin := httptest.NewServer(http.HandlerFunc(hello))
	defer origin.Close()
	name := []string{strings.Replace(origin.Listener.Addr().String(), "127.0.0.1", "localhost", 1)}
	var refused []string
	note := func(host string) { refused = append(refused, host) }
	if got := get(t, NewEgress(Policy{Allowed: name}, note), origin.Client(), "http://"+name[0]); !strings.Contains(got, "sandbox.private_hosts") {
		t.Errorf("unlisted: %q", got)
	}
	got := get(t, NewEgress(Policy{Allowed: name, Private: []string{"localhost"}}, note), origin.Client(), "http://"+name[0])
	if got != "hello" || !slices.Equal(refused, name) {
		t.Errorf("listed: %q; refusals %q", got, refused)
	}
}

func TestAllowedHostsGoThroughTheUpstreamProxy(t *testing.T) {
	for _, start := range []func(http.Handler) *httptest.Server{httptest.NewServer, httptest.NewTLSServer} {
		origin := start(http.HandlerFunc(hello))
		defer origin.Close()
		listed := []string{origin.Listener.Addr().String()}
		policy, passwords := Policy{Allowed: listed, Private: listed}, make(chan string, 2)
		upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			passwords <- r.Header.Get("Proxy-Authorization")
			NewEgress(policy, nil).ServeHTTP(w, r)
		}))
		defer upstream.Close()
		chained := func(policy Policy) string {
			egress := NewEgress(policy, func(string) {})
			// The usual variables never apply to loopback, where the test's servers are.
			egress.upstream = func(*url.URL) (*url.URL, error) {
				return url.Parse("http://me:pw@" + upstream.Listener.Addr().String())
			}
			return get(t, egress, origin.Client(), origin.URL)
		}
		if got := chained(Policy{}); got == "hello" || len(passwords) != 0 {
			t.Errorf("an unlisted host reached the upstream proxy: %q", got)
		}
		if got := chained(policy); got != "hello" || len(passwords) != 1 || <-passwords != "Basic bWU6cHc=" {
			t.Errorf("%s: %q", origin.URL, got)
		}
	}
}
