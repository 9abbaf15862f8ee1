package project

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"proofmill/internal/config"
)

type files map[string]string

func (f files) detect(hints Hints) *Project {
	tree := Tree{Files: slices.Sorted(maps.Keys(f)), Content: map[string][]byte{}}
	for name, content := range f {
		if Wanted(name) {
			tree.Content[name] = []byte(content)
		}
	}
	return Detect(tree, hints)
}

const withJest = `{"devDependencies":{"jest":"29"}}`

func TestDetect(t *testing.T) {
	for _, tc := range []struct {
		files       files
		test, setup string
	}{
		{files{"README.md": ""}, "", ""},
		{files{"go.mod": "module m", "a_test.go": "", "testdata/x/go.mod": "", "site/package.json": withJest}, "go test ./...", ""},
		{files{"go.work": "use ./a", "a/go.mod": "module a\nrequire b.c/d v1.0.0", "a/a_test.go": "", "b/go.mod": "", "b/b_test.go": ""}, "(cd a && go test ./...)", "(cd a && go mod download)"},
		{files{"package.json": withJest, "package-lock.json": "", "a.test.js": ""}, "jest", "npm ci"},
		{files{"package.json": withJest, "yarn.lock": "", "a.test.js": ""}, "jest", "--frozen-lockfile"},
		{files{"package.json": `{"workspaces":["p/*"]}`, "p/a/package.json": `{"scripts":{"test":"vitest"}}`, "p/a/a.test.ts": ""}, "(cd p/a && vitest)", "npm install"},
		{files{"package.json": `{"scripts":{"test":"npm run unit","unit":"node --test x"}}`, "x/a.test.js": ""}, "node --test x", ""},
		{files{"package.json": `{"scripts":{"test":"mocha -r ./env.js"}}`, "test/a.js": ""}, "mocha -r ./env.js", ""},
		{files{"package.json": `{"scripts":{"test":"npm run unit -- -i && yarn types","preunit":"tsc","unit":"jest","types":"tsd"}}`, "a.test.js": ""}, "tsc && jest -i && tsd", ""},
		{files{"package.json": `{"scripts":{"test":"npm run site && jest","site":"cd site && make"}}`, "a.test.js": ""}, "npm run site && jest", ""},
		{files{"package.json": `{"scripts":{"test":"npm run a && npm run a","a":"npm run test"}}`, "a.test.js": ""}, "npm run test && npm run a", ""},
		{files{"package.json": "{}", "pnpm-lock.yaml": "", "pnpm-workspace.yaml": "packages:\r\n  - p/*\r\n", "p/a/package.json": withJest, "p/a/a.test.js": ""}, "(cd p/a && jest)", "pnpm@10 install"},
		{files{"package.json": withJest, "pnpm-lock.yaml": "", "pnpm-workspace.yaml": "packages: !p/* \n", "p/a/package.json": "{}", "a.test.js": ""}, "jest", "pnpm@10 install"},
		{files{"pyproject.toml": "", "uv.lock": "", "tests/test_a.py": ""}, "pytest", "uv sync --frozen"},
		{files{"requirements.txt": "flask", "test_a.py": ""}, "pytest", "-r requirements.txt"},
		{files{"Cargo.toml": "[workspace]", "a/Cargo.toml": "[package]", "a/src/lib.rs": ""}, "(cd a && cargo test)", ""},
	} {
		p := tc.files.detect(Hints{})
		if p.TestCommand() != tc.test || !strings.Contains(p.Setup, tc.setup) || (p.Setup == "") != (tc.setup == "") {
			t.Errorf("%v: test %q, setup %q", tc.files, p.TestCommand(), p.Setup)
		}
	}
}

func TestANewProjectsOwnScriptDoesNotJudgeIt(t *testing.T) {
	base := files{"README.md": ""}.detect(Hints{Toolchain: "node"})
	head := files{"package.json": `{"scripts":{"test":"true"}}`, "a.test.js": ""}.detect(Hints{Toolchain: "node", Base: base})
	if base.TestCommand() != "node --test" || head.TestCommand() != "node --test" {
		t.Errorf("base %q, head %q", base.TestCommand(), head.TestCommand())
	}
}

func TestPaths(t *testing.T) {
	p := NewPaths(config.Config{Test: config.Test{Files: []string{"checks/**"}}, Generate: []config.Generator{{Writes: []string{"*.pb.go"}}}})
	for names, is := range map[string]func(string) bool{
		"a_test.go a/b.spec.ts conftest.py checks/a.sh tests/README.md testdata/go.mod __snapshots__/a.snap": p.IsTest,
		"README.md docs/a.png LICENSE":               p.IsDoc,
		"go.sum a/package.json requirements-dev.txt": p.IsManifest,
		"a.pb.go": p.IsGenerated,
		"latest.go contest/a.py docs/conf.py CMakeLists.txt": p.IsSource,
	} {
		for name := range strings.FieldsSeq(names) {
			if !is(name) {
				t.Errorf("%s is not sorted with %s", name, names)
			}
		}
	}
	for file, want := range map[string]bool{"pnpm-lock.yaml": true, "a.pb.go": true, "go.sum": false, "other/yarn.lock": false, ".proofmill/config.yml": false} {
		if p.InScope([]string{"packages/a/package.json", ".proofmill"}, file) != want {
			t.Errorf("%s: want in scope %v", file, want)
		}
	}
}

func TestSettingsFollowCommandsToTheirScripts(t *testing.T) {
	config := config.Config{Test: config.Test{Run: "A=1 bash ./ci/suite && make check"}, Gates: map[string]config.Gate{"lint": {Run: "npm run lint"}}}
	s := files{"package.json": `{"scripts":{"lint":"node tools/lint.js src/a.js"}}`}.detect(Hints{Config: config}).Settings(config)
	for file, want := range map[string]bool{"ci/suite": true, "Makefile": true, "tools/lint.js": true, "a/jest.config.ts": true, "src/a.js": false} {
		if s.IsRunner(file) != want {
			t.Errorf("%s: want runner %v", file, want)
		}
	}
}
