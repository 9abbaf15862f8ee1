package all_test

import (
	"slices"
	"strings"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/lang"
	"proofmill/internal/lang/all"
	"proofmill/internal/lang/lint"
)

const workflow = ".github/workflows/ci.yml"

// untidy gives the same files as a Windows editor may leave them.
func untidy(clean files) files {
	dirty := files{}
	for name, text := range clean {
		dirty[name] = "\uFEFF\r\n" + strings.ReplaceAll(text, "\n", "\r\n")
	}
	return dirty
}

var declaring = []struct {
	name   string
	files  files
	config config.Config
	want   string
}{
	{"installing a tool is not running it", files{
		"Cargo.toml": "[package]", "a.py": "", workflow: "jobs: {a: {steps: [{name: cargo fmt, run: pip install mypy && rustup component add clippy}]}}",
	}, config.Config{}, ""},
	{"a workflow's own arguments", files{
		"Cargo.toml": "[package]", "a.py": "",
		workflow: "jobs:\n  a:\n    steps:\n    - run: |\n        cargo +${{ matrix.rust }} clippy --tests -- -Dclippy::pedantic\n        uv run mypy --strict src\n",
	}, config.Config{}, "cargo clippy --workspace --tests -- -Dclippy::pedantic; mypy --strict src"},
	{"a Makefile and an action", files{
		"go.mod": "module a", "Makefile": "vet:\n\t@$(GO) vet \\\n\t  ./...\n", workflow: "jobs: {a: {steps: [{uses: golangci/golangci-lint-action@v8}]}}",
	}, config.Config{}, "go vet ./...; gofmt -l .; golangci-lint run"},
	{"a hook is the language's own check", files{
		"a.py": "", ".pre-commit-config.yaml": "repos:\n- repo: x\n  rev: v0.5.0\n  hooks:\n  - {id: ruff, args: [--fix, --preview]}\n  - {id: late, stages: [manual]}\n",
	}, config.Config{}, "ruff check --preview"},
	{"a workspace's own script stands for its members'", files{
		"package.json": `{"scripts": {"lint": "turbo lint"}}`, "web/package.json": `{"scripts": {"lint": "eslint", "typecheck": "tsc"}}`,
	}, config.Config{}, "npm run lint; (cd web && npm run typecheck)"},
	{"the config's gates and switches come first", files{
		"package.json": `{"scripts": {"lint": "eslint", "typecheck": "tsc", "format": "prettier -w ."}}`, "mypy.ini": "[mypy]",
	}, config.Config{Checks: map[string]bool{"format": false, "mypy": true}, Gates: map[string]config.Gate{"Lint": {Run: "x"}, "types": {Run: "npm run typecheck"}}}, "mypy ."},
}

func TestChecksAreThoseThatTheRepositoryDeclares(t *testing.T) {
	for _, tc := range declaring {
		for _, f := range []files{tc.files, untidy(tc.files)} {
			var typed []string
			for _, linter := range f.detect(&lang.Tree{Config: tc.config}).Linters() {
				typed = append(typed, linter.Typed())
				if !slices.Contains(all.Languages.LinterNames(), linter.Name) {
					t.Errorf("%s cannot be switched off", linter.Name)
				}
			}
			if got := strings.Join(typed, "; "); got != tc.want {
				t.Errorf("%s: %s", tc.name, got)
			}
		}
	}
}

func TestAPinIsNamedOnlyIfTheHostLacksIt(t *testing.T) {
	host := map[string]string{"go": "go1.24.2", "node": "v20.1.0", "python3": "3.11.7", "cargo": "1.80.0", "javac": "17.0.15", "rustup": "nightly-x86_64"}
	ask := func(command []string) string { return host[command[0]] }
	for _, tc := range []struct{ file, text, met, unmet string }{
		{"go.mod", "module a\n\ngo @\n", "1.21", "1.25.0"},
		{".nvmrc", "# Ours\n@\n", "v20.9.0", "22"},
		{".nvmrc", "@\n", "lts/iron", "18.2"},
		{"package.json", `{"engines": {"node": "@"}}`, "^18 || >=20", ">=22"},
		{".python-version", "@\n", "3.11.2", "3.12"},
		{"pyproject.toml", "[project]\nrequires-python = \"@\"\n", "~=3.9", ">=3.12, <4"},
		{"Cargo.toml", "[package]\nrust-version = \"@\"\n", "1.60", "1.85"},
		{"rust-toolchain.toml", "[toolchain]\nchannel = \"@\"\n", "nightly", "1.70.0"},
		{"pom.xml", "<project><properties><java.version>@</java.version></properties></project>", "1.8", "21"},
		{".tool-versions", "ruby 1\njava @\n", "temurin-17.0.2+8", "21"},
		{workflow, "jobs: {a: {steps: [{with: {java-version: @}}]}}", "17", "8"},
		{workflow, "jobs: {a: {steps: [{with: {java-version: @}}, {with: {java-version: 21}}]}}", "8", "21"},
	} {
		for _, version := range []string{tc.met, tc.unmet} {
			clean := files{"pom.xml": "<project/>"}
			clean[tc.file] = strings.Replace(tc.text, "@", version, 1)
			for _, f := range []files{clean, untidy(clean)} {
				said := ""
				for _, pin := range f.detect(&lang.Tree{}).Pins() {
					said += pin.Unmet(ask)
				}
				if named := strings.Contains(said, tc.file) && strings.Contains(said, version); named != (version == tc.unmet) {
					t.Errorf("%q: %q", f, said)
				}
			}
		}
	}
}

func TestFindingsAreReadFromWhatToolsWriteForPeople(t *testing.T) {
	const output = "F401 unused\r\n --> a.py:1:8\r\n  |\r\n\r\n/b.js\n  2:5  warning  No var   no-var\nc.ts(3,1): error TS1\nvet: d.go:4:2: bad\n"
	want := []lint.Finding{
		{Path: "a.py", Line: 1, Message: "F401 unused"}, {Path: "/b.js", Line: 2, Message: "No var no-var", Warning: true},
		{Path: "c.ts", Line: 3, Message: "error TS1"}, {Path: "d.go", Line: 4, Message: "bad"},
	}
	if got := lint.ReadLines(output); !slices.Equal(got, want) {
		t.Errorf("%+v", got)
	}
}

func FuzzDeclarations(f *testing.F) {
	for _, tc := range declaring {
		for _, text := range tc.files {
			f.Add(text)
		}
	}
	f.Add(`{"Issues": [{}], "message": {"spans": [{"is_primary": true}]}}` + "\n[{}]\n::error file=a::b")
	f.Fuzz(func(t *testing.T, text string) {
		project := files{
			workflow: text, "Makefile": text, ".pre-commit-config.yaml": text, "package.json": text, ".tool-versions": text, "rust-toolchain": text,
			"go.mod": text, ".golangci.yml": "", "Cargo.toml": text, "clippy.toml": "", "pyproject.toml": text, "ruff.toml": text, "mypy.ini": text, "pom.xml": text,
		}.detect(&lang.Tree{})
		for _, linter := range project.Linters() {
			if linter.Looks("a.py"); linter.Script == "" && linter.Why == "" {
				t.Errorf("%+v neither runs nor says why not", linter)
			}
			if linter.Read != nil {
				linter.Read(text)
			}
		}
		for _, pin := range project.Pins() {
			pin.Unmet(func([]string) string { return text })
		}
	})
}
