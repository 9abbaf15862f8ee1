package sandbox_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"proofmill/internal/sandbox"
	"proofmill/internal/sandbox/registry"
	"proofmill/internal/testkit/testenv"
)

// hostServer answers "hello" on the host's loopback, and returns its address.
func hostServer(t *testing.T) string {
	t.Helper()
	testenv.Need(t, "curl")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, "hello") }))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

// viaProxy overrides the rule that loopback is reached directly.
const viaProxy = "curl -fsS --noproxy '' "

func TestHostNetworkIsOutOfReach(t *testing.T) {
	address := hostServer(t)
	for _, network := range []sandbox.Network{sandbox.Loopback, sandbox.Setup} {
		onlyWithoutSandbox(t, func(cfg sandbox.Config) (sandbox.Result, string) {
			return run(t, newBox(t, cfg), sandbox.Command{Network: network}, "curl -fsS "+address)
		})
	}
}

func TestToolsAreToldWhenNoHostCanBeReached(t *testing.T) {
	box := newBox(t, sandbox.Config{Tools: sandbox.Tools{Offline: []string{"RETRIES=0"}}})
	for network, want := range map[sandbox.Network]string{sandbox.Loopback: "0", sandbox.Setup: "usual"} {
		if _, got := run(t, box, sandbox.Command{Network: network}, `printf %s "${RETRIES:-usual}"`); got != want {
			t.Errorf("on the network %v the retries are %q", network, got)
		}
	}
}

func TestOnlyListedHostsAreReached(t *testing.T) {
	address := hostServer(t)
	listed := []string{address}
	for _, tc := range []struct {
		name    string
		cfg     sandbox.Config
		network sandbox.Network
		reached bool
	}{
		{"set-up reaches its hosts", sandbox.Config{SetupHosts: listed, PrivateHosts: listed}, sandbox.Setup, true},
		{"tests do not reach set-up's", sandbox.Config{SetupHosts: listed, PrivateHosts: listed}, sandbox.Loopback, false},
		{"tests reach their own", sandbox.Config{TestHosts: listed, PrivateHosts: listed}, sandbox.Loopback, true},
		{"a private address must be listed as such", sandbox.Config{SetupHosts: listed}, sandbox.Setup, false},
		{"being private allows nothing", sandbox.Config{PrivateHosts: listed}, sandbox.Setup, false},
	} {
		t.Run(tc.name, func(t *testing.T) {
			box := newBox(t, tc.cfg)
			for _, flags := range []string{"", "--proxytunnel "} {
				var told []string
				c := sandbox.Command{Network: tc.network, OnRefused: func(host string) { told = append(told, host) }}
				result, output := run(t, box, c, viaProxy+flags+address)
				if (output == "hello") != tc.reached || slices.Equal(result.Refused, listed) == tc.reached || !slices.Equal(told, result.Refused) {
					t.Errorf("curl %s: result %+v, told of %q, output %q", flags, result, told, output)
				}
			}
			if _, output := run(t, box, sandbox.Command{Network: tc.network}, "curl -fsS "+address); (output == "hello") != tc.reached {
				t.Errorf("without the proxy: %q", output)
			}
		})
	}
}

// managed describes a made-up package manager, which is set to use one address.
func managed(address string, asked *int) sandbox.Tools {
	return sandbox.Tools{Managers: []registry.Manager{{
		Kind: "made-up", Files: []string{"manifest"},
		Ask: func(context.Context) (s registry.Settings) {
			*asked++
			s.Set(s.Allow(address), "SOURCE")
			return s
		},
	}}}
}

func TestOnlySetupUsesTheOperatorsRegistryAndWithoutItsPassword(t *testing.T) {
	address, asked := hostServer(t), 0
	box := newBox(t, sandbox.Config{Tools: managed("http://operator:password@"+address, &asked)})
	check(t, box.WriteFile(sandbox.Checkout, "manifest", nil))
	if result, _ := run(t, box, sandbox.Command{}, "curl -fsS "+address); result.ExitCode == 0 || asked != 0 {
		t.Errorf("a test reached the registry, or had the tools asked %d times", asked)
	}
	for _, curl := range []string{"curl -fsS ", viaProxy, viaProxy + "--proxytunnel "} {
		if _, output := run(t, box, sandbox.Command{Network: sandbox.Setup}, "echo $SOURCE; "+curl+"$SOURCE"); output != "http://"+address+"\nhello" {
			t.Errorf("%s: %q", curl, output)
		}
		if result, _ := run(t, box, sandbox.Command{Network: sandbox.Setup}, curl+"-d upload $SOURCE"); result.ExitCode == 0 {
			t.Errorf("%s: an upload passed", curl)
		}
	}
	if asked != 1 {
		t.Errorf("the tools were asked %d times", asked)
	}
}

func TestRedirectToAPrivateAddressMustBeListed(t *testing.T) {
	storage, asked := hostServer(t), 0
	server := httptest.NewServer(http.RedirectHandler("http://"+storage, http.StatusFound))
	defer server.Close()
	for _, listed := range [][]string{nil, {storage}} {
		box := newBox(t, sandbox.Config{Tools: managed(server.URL, &asked), PrivateHosts: listed})
		check(t, box.WriteFile(sandbox.Checkout, "manifest", nil))
		result, output := run(t, box, sandbox.Command{Network: sandbox.Setup}, "curl -fsSL $SOURCE")
		if (output == "hello") != (listed != nil) || slices.Contains(result.Refused, storage) != (listed == nil) {
			t.Errorf("with %q listed: result %+v, output %q", listed, result, output)
		}
		if result, _ := run(t, box, sandbox.Command{Network: sandbox.Setup}, viaProxy+storage); result.ExitCode == 0 {
			t.Error("set-up reached the download host by itself")
		}
	}
}
