package config_test

import (
	"strings"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/config/yamlfile"
)

func TestWhatIsWrongIsNamedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"gates:\n  Tests: {run: x}":      `:2: "Tests" is a built-in gate`,
		"gates:\n  lint: {}":             ":2: there is no command to run",
		"protected:\n  - ok\n  - \"a[\"": `:3: "a[" is not a glob`,
		"env: {A-B: c}":                  "cannot name a variable",
		"roster: {Builder: x}":           `write "builder"`,
		"test: {junit: r.xml}":           "add test.run",
		"generate: [{run: x}]":           "names no output",
		"health: {depth: 0}":             "depth",
		"browser: {start: x}":            "needs start and url",
	} {
		if _, err := config.Parse([]byte(text), []string{"tests"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestProtectedPaths(t *testing.T) {
	cfg := config.Config{Protected: []string{"migrations", "app/[id]/page.tsx", "*.lock"}}
	for path, want := range map[string]bool{
		".proofmill/config.yml": true, ".GitHub/Workflows/ci.yml": true, "migrations/a/1.sql": true, "app/[id]/page.tsx": true, "a.lock": true,
		".github/CODEOWNERS": false, "migrations.md": false, "sub/a.lock": false,
	} {
		if cfg.IsProtected(path) != want {
			t.Errorf("%s: protected should be %v", path, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("gates: {lint: {run: x}}\nhealth: {depth: off, rules: [{from: a, deny: [b]}]}\ngenerate:\n  - {run: x, writes: [y]}\n")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := config.Parse([]byte(text), nil); err != nil && len(yamlfile.Problems(err)) == 0 {
			t.Errorf("an error with no place: %v", err)
		}
	})
}
