package sandbox_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"proofmill/internal/sandbox"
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

func TestSetupUsesTheOperatorsRegistryWithoutItsPassword(t *testing.T) {
	testenv.Need(t, "go")
	address := hostServer(t)
	t.Setenv("GOPROXY", "http://operator:password@"+address)
	box := newBox(t, sandbox.Config{})
	check(t, box.WriteFile(sandbox.Checkout, "go.mod", []byte("module m\n")))
	if _, output := run(t, box, sandbox.Command{Network: sandbox.Setup}, "echo $GOPROXY; curl -fsS $GOPROXY"); output != "http://"+address+"\nhello" {
		t.Errorf("set-up: %q", output)
	}
	if result, _ := run(t, box, sandbox.Command{}, "curl -fsS "+address); result.ExitCode == 0 {
		t.Error("a test reached the registry")
	}
}

func TestToolchainsAreAskedOnceAndOnlyForSetup(t *testing.T) {
	dir := t.TempDir()
	write(t, dir+"/npm", "#!/bin/sh\necho asked >> "+dir+"/log; echo '{\"registry\":\"https://npm.example.com/\"}'")
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	box := newBox(t, sandbox.Config{Kind: sandbox.None})
	check(t, box.WriteFile(sandbox.Checkout, "package.json", []byte("{}")))
	var seen []string
	for _, network := range []sandbox.Network{sandbox.Loopback, sandbox.Setup, sandbox.Setup} {
		_, output := run(t, box, sandbox.Command{Network: network}, "env | grep -c _config_registry=https; cat "+dir+"/log")
		seen = append(seen, strings.Join(strings.Fields(output), " "))
	}
	if want := []string{"0", "2 asked", "2 asked"}; !slices.Equal(seen, want) {
		t.Errorf("got %q, want %q", seen, want)
	}
}
