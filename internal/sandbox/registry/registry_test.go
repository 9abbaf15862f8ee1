package registry_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"proofmill/internal/sandbox/registry"
)

func TestCargoMirrorIsPassedOnWithoutItsToken(t *testing.T) {
	index := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, `{"dl":"https://crates.example.com/files"}`)
	}))
	defer index.Close()
	home := t.TempDir()
	t.Setenv("CARGO_HOME", home)
	wanted := "[source.crates-io]\nreplace-with = \"mirror\"\n[registries.mirror]\nindex = \"sparse+" + index.URL + "/\"\n"
	if err := os.WriteFile(home+"/config.toml", []byte(wanted+"token = \"secret\"\n[build]\njobs = 1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := registry.CargoConfig(); got != wanted {
		t.Errorf("config = %q", got)
	}
	hosts := registry.NewFinder().For(t.Context(), t.TempDir(), []string{"sh", "-c", "cargo fetch"}).Hosts
	if want := []string{index.Listener.Addr().String(), "crates.example.com"}; !slices.Equal(hosts, want) {
		t.Errorf("hosts = %q, want %q", hosts, want)
	}
}

func TestPipIsAskedForItsIndex(t *testing.T) {
	if exec.Command("python3", "-c", "import pip").Run() != nil {
		t.Skip("this host has no pip")
	}
	t.Setenv("PIP_INDEX_URL", "https://me:secret@pypi.example.com/simple")
	s := registry.NewFinder().For(t.Context(), t.TempDir(), []string{"pip", "install", "."})
	if !slices.Contains(s.Hosts, "pypi.example.com") || !slices.Contains(s.Env, "PIP_INDEX_URL=https://pypi.example.com/simple") ||
		strings.Contains(fmt.Sprint(s), "secret") {
		t.Errorf("settings = %+v", s)
	}
}
