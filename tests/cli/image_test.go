package cli_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"proofmill/internal/testkit/imageregistry"
)

// pushImage starts a registry at $REGISTRY, if none runs yet, and pushes an image whose program "flavour" prints a word.
// It takes the image's name and that word, and sets $DIGEST. Only the images below "team" are allowed.
func pushImage(ts *testscript.TestScript, _ bool, args []string) {
	if ts.Getenv("REGISTRY") == "" {
		registry := imageregistry.Start(nil)
		ts.Defer(registry.Close)
		ts.Setenv("REGISTRY", registry.Host)
		setInSandbox(ts, `image_registries: ["`+registry.Host+`/team"]`)
	}
	programs, err := imageregistry.Programs("sh", "cat", "grep", "dirname", "basename")
	ts.Check(err)
	own := []imageregistry.Entry{
		imageregistry.File("opt/stack/bin/flavour", "#!/bin/sh\necho "+args[1]+"\n"), imageregistry.File("etc/stack.conf", "x"),
		imageregistry.File("etc/passwd", "the image's own"), imageregistry.Link("var", "/checkout"), imageregistry.Link("etc/hosts", "/nowhere"),
	}
	image := imageregistry.Image{Env: []string{"PATH=/opt/stack/bin:/bin", "STACK=from-image", "LANG=POSIX"}, Layers: [][]imageregistry.Entry{programs, own}}
	digest, err := imageregistry.Registry{Host: ts.Getenv("REGISTRY")}.Push(args[0], image)
	ts.Check(err)
	ts.Setenv("DIGEST", digest)
}

func setInSandbox(ts *testscript.TestScript, settings string) {
	config := ts.Getenv("PROOFMILL_CONFIG")
	ts.Check(os.WriteFile(config, []byte(strings.Replace(ts.ReadFile(config), "sandbox: {", "sandbox: {"+settings+", ", 1)), 0o644))
}

// setupHost starts a server that only set-up's network reaches, and writes its address to a file.
func setupHost(ts *testscript.TestScript, _ bool, args []string) {
	server := httptest.NewServer(http.NotFoundHandler())
	ts.Defer(server.Close)
	hosts := `["` + server.Listener.Addr().String() + `"]`
	setInSandbox(ts, "setup_hosts: "+hosts+", private_hosts: "+hosts)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(server.URL), 0o644))
}
