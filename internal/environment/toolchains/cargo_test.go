package toolchains

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"reflect"
	"strings"
	"testing"

	"proofmill/internal/lang/manifest"
	"proofmill/internal/testkit/standin"
	"proofmill/internal/testkit/testenv"
)

func TestCargoMirrorIsPassedOnWithoutItsToken(t *testing.T) {
	index := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, `{"dl":"https://crates.example.com/files"}`)
	}))
	defer index.Close()
	home := t.TempDir()
	t.Setenv("CARGO_HOME", home)
	wanted := "[source.crates-io]\nreplace-with = \"mirror\"\n[registries.mirror]\nindex = \"sparse+" + index.URL + "/\"\n"
	if err := (standin.Files{"config.toml": strings.Replace(wanted, "://", "://me:secret@", 1) + "token = \"secret\"\n[build]\njobs = 1\n"}).Write(home); err != nil {
		t.Fatal(err)
	}
	tools := rustTools()
	got := tools.Above[".cargo/config.toml"]
	if !reflect.DeepEqual(manifest.Read("config.toml", []byte(got)), manifest.Read("config.toml", []byte(wanted))) {
		t.Errorf("config = %q", got)
	}
	sources := tools.Managers[0].Ask(t.Context()).Sources
	if len(sources) != 2 || sources[0].URL != index.URL || sources[1].URL != "https://crates.example.com" {
		t.Errorf("sources = %+v", sources)
	}
}

func TestACargoWithNoInfoCommandRevealsItsIndex(t *testing.T) {
	older := t.TempDir()
	script := "#!/bin/sh\n[ $1 != info ] && exec '" + testenv.Need(t, "cargo") + "' \"$@\"\n"
	if err := (standin.Files{"cargo": script}).Write(older); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", older+":"+os.Getenv("PATH"))
	t.Setenv("CARGO_HOME", t.TempDir())
	if index := defaultCargoIndex(t.Context()); !strings.HasPrefix(index, "sparse+https://") {
		t.Errorf("the index is %q", index)
	}
}
