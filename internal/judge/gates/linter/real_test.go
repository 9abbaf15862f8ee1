//go:build integration

package linter

import (
	"maps"
	"slices"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/testkit/judgetest"
	"proofmill/internal/testkit/testenv"
)

type files = judgetest.Files

// In each project the base has findings already. The fine change moves them down, and the bad one adds one for each gate.
var projects = []struct {
	name            string
	needs           []string
	base, fine, bad files
	finds           map[string]string
}{
	{
		"go", []string{"go", "golangci-lint"},
		files{
			"go.mod": "module calc\n\ngo 1.22\n", "Makefile": "lint:\n\t@$(GO) vet ./...\n",
			".golangci.yml": "version: \"2\"\nlinters: {default: none, enable: [ineffassign]}\n",
			"a.go":          "package calc\n\nfunc A(n int) {\n\tn = n\n}\n",
		},
		files{"a.go": "package calc\n\n// A is old.\nfunc A(n int) {\n\tn = n\n}\n"},
		files{"b.go": "package calc\n\nfunc B(m int) {\nm = m\n}\n"},
		map[string]string{"gofmt": "It is not formatted", "go-vet": "b.go:4: assign", "golangci-lint": "b.go:4: ineffassign"},
	},
	{
		"rust", []string{"cargo-clippy", "cargo-fmt"},
		files{
			"Cargo.toml": "[package]\nname = \"calc\"\nedition = \"2021\"\n", "src/lib.rs": "pub fn a() -> u8 {\n    return 1;\n}\n",
			".github/workflows/ci.yml": "jobs: {a: {steps: [{run: cargo fmt --check}, {run: cargo +stable clippy --all-targets -- -D warnings}]}}\n",
		},
		files{"src/lib.rs": "/// Old.\npub fn a() -> u8 {\n    return 1;\n}\n"},
		files{"src/lib.rs": "pub fn b() -> u8 { return 2; }\npub fn a() -> u8 {\n    return 1;\n}\n"},
		map[string]string{"cargo-fmt": "It is not formatted", "clippy": "src/lib.rs:1: clippy::needless_return"},
	},
	{
		"python", []string{"mypy", "flake8", "python3"},
		files{
			"setup.cfg": "[mypy]\nfiles = a.py\n[flake8]\nselect = F\n", "a.py": "import os\n\na: int = \"\"\n",
			".pre-commit-config.yaml": "repos:\n- {repo: \"https://hooks.example/black\", rev: 24.10.0, hooks: [{id: black}]}\n" +
				"- {repo: local, hooks: [{id: todo, entry: \"sh -c '! grep -Hn TODO \\\"$@\\\"' sh\", language: system, types: [python]}]}\n",
		},
		files{"a.py": "# Old.\nimport os\n\na: int = \"\"\n"},
		files{"a.py": "import os\n\na: int = \"\"\nb: str=c  # TODO\n"},
		map[string]string{"mypy": "a.py:4: error", "flake8": "a.py:4: F821", "black": "It is not formatted", "pre-commit": "a.py:4:"},
	},
	{
		"javascript", []string{"npm", "tsc", "oxlint", "biome"},
		files{
			"package.json": `{"devDependencies": {"eslint": "9", "prettier": "3"}, "scripts": {"lint": "npm run es && oxlint -D no-debugger && biome lint a.js",
				"es": "eslint --fix -f stylish", "typecheck": "tsc --pretty --noEmit --checkJs --lib es5 --typeRoots none a.js", "format": "prettier --write a.js"}}`,
			"eslint.config.mjs": `export default [{rules: {"no-var": "error", "no-debugger": "warn"}}];`, "a.js": "export var a = missing;\n",
		},
		files{"a.js": "// Old.\nexport var a = missing;\n"},
		files{"a.js": "export var a = missing;\nexport var b = absent\ndebugger;\n"},
		map[string]string{"lint": "a.js:2: no-var", "typecheck": "a.js:2: error TS2304", "format": "It is not formatted"},
	},
}

func TestEachRealToolCountsOnlyNewFindings(t *testing.T) {
	for _, p := range projects {
		t.Run(p.name, func(t *testing.T) {
			for _, program := range p.needs {
				testenv.Need(t, program)
			}
			f := judgetest.Of(t, config.Config{}, p.base)
			names := slices.Sorted(maps.Keys(p.finds))
			if found := f.Workbench().LinterNames(); !slices.Equal(found, names) {
				t.Fatalf("found %q", found)
			}
			_, _, err := f.Workbench().Survey(t.Context())
			f.Must(err)
			for _, name := range names {
				f.Want(Found(name), f.Change(p.fine), judge.Passed, "finds nothing new")
				f.Want(Found(name), f.Change(p.bad), judge.Failed, p.finds[name])
			}
		})
	}
}
