package config_test

import (
	"strings"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/config/yamlfile"
)

func TestWhatIsWrongIsNamedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"gates:\n  Tests: {run: x}":          `:2: "Tests" is a built-in gate`,
		"gates:\n  lint: {}":                 ":2: there is no command to run",
		"protected:\n  - ok\n  - \"a[\"":     `:3: "a[" is not a glob`,
		"env: {A-B: c}":                      "cannot name a variable",
		"protected: [“src/**”]":              "curly quotes",
		"env: {A: ‘b’}":                      "curly quotes",
		"gates: {“lint”: {run: x}}":          "curly quotes",
		`docs: ['src\db\**']`:                "Windows path",
		`protected: ["a/**, b/**"]`:          "more than one item",
		`protected: ["!a/**"]`:               "starts with !",
		`protected: ["../a"]`:                "leads out",
		`protected: ["a/**\u200b"]`:          "cannot be seen",
		`protected: ["*.{js, ts}"]`:          "space after a comma",
		`test: {run: x, junit: 'out\*.xml'}`: "Windows path",
		"test: {run: x, select: y}":          "never told what to run",
		"test: {timeout: -1s}":               "negative",
		"approval: {users: [acme/core]}":     "not one person's login",
		"test: {junit: r.xml}":               "add test.run",
		"generate: [{run: x}]":               "names no output",
		"health: {depth: 0}":                 "depth",
		"browser: {start: x}":                "needs start and url",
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

func TestAPatternMeansWhatItsAuthorMeant(t *testing.T) {
	for pattern, paths := range map[string]struct{ covers, leaves string }{
		"src/[id]/**":          {"src/[id]/a/b.js", "src/i/b.js"},
		"app/[[...all]]/*.tsx": {"app/[[...all]]/page.tsx", "app/a/page.tsx"},
		"**/[slug].{js,ts}":    {"a/[slug].ts", "a/s.ts"},
		"user-[id]/**":         {"user-[id]/a", "user-x/a"},
		"{{name}}/**":          {"{{name}}/a", "other/a"},
		"*.[ch]":               {"a.h", "a.o"},
		"[0-9]*.sql":           {"1.sql", "a.sql"},
		"db/**.sql":            {"db/a/b.sql", "db/a/b.txt"},
		"packages/*/schema":    {"packages/a/schema/1.sql", "packages/a/schemas/1.sql"},
		"./docs/é/":            {"docs/e\u0301/a.md", "docs/e/a.md"},
		"src/*":                {"src/a.js", "src/a/b.js"},
	} {
		cause, _ := config.CheckPattern(pattern)
		if cause != "" || !config.Matches([]string{pattern}, paths.covers) || config.Matches([]string{pattern}, paths.leaves) {
			t.Errorf("%s should cover %s and leave %s: %s", pattern, paths.covers, paths.leaves, cause)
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
