package config

import (
	"reflect"
	"strings"
	"testing"
)

const sampleProposal = `setup: "make deps && echo '#1'"
test: {run: make test, junit: "out/*.xml"}
env: {MODE: test}
services: {db: {image: "postgres:16", port: 5433}}
toolchains: {python: 3.10}
`

func TestAProposalHoldsOnlyARecipeThatAPersonCanRead(t *testing.T) {
	for text, want := range map[string]string{
		"gates: {lint: {run: 'true'}}":               "takes only",
		"image: stranger/image":                      "takes only",
		"test: {run: make, flaky: [a]}":              "takes only",
		"test: {run: make, files: ['src/**']}":       "takes only",
		"setup: \"make\\u202e\"":                     "cannot see",
		"setup: " + strings.Repeat("a", MaxProposal): "too long",
	} {
		if _, err := ParseProposal([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50s: %v, want %q", text, err, want)
		}
	}
}

func TestTheRepositorysConfigComesBeforeAProposal(t *testing.T) {
	p, err := ParseProposal([]byte(sampleProposal))
	if err != nil {
		t.Fatal(err)
	}
	cfg := p.Under(Config{Test: Test{Run: "own"}, Env: map[string]string{"MODE": "own"}})
	if cfg.Setup != p.Setup || !reflect.DeepEqual(cfg.Test, Test{Run: "own"}) || cfg.Env["MODE"] != "own" || cfg.Toolchains["python"] != "3.10" {
		t.Errorf("%+v", cfg)
	}
}

func FuzzProposal(f *testing.F) {
	f.Add(sampleProposal)
	f.Add("\ufeffsetup: |\r\n  a\r\n  b\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		p, err := ParseProposal([]byte(text))
		if err != nil {
			return
		}
		if again, err := ParseProposal([]byte(p.YAML())); err != nil || again.YAML() != p.YAML() {
			t.Errorf("what a person is shown does not paste: %q, %v", p.YAML(), err)
		}
	})
}
