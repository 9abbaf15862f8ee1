package all_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/environment"
	"proofmill/internal/lang"
	"proofmill/internal/lang/all"
)

type files map[string]string

func (f files) detect(tree *lang.Tree) *lang.Repository {
	tree.Files, tree.Content = slices.Sorted(maps.Keys(f)), map[string][]byte{}
	for name, content := range f {
		if all.Languages.Reads(name) {
			tree.Content[name] = []byte(content)
		}
	}
	tree.OnPath = environment.HasProgram
	return all.Languages.Detect(tree)
}

const withJest = `{"devDependencies":{"jest":"29"}}`

func TestDetect(t *testing.T) {
	for _, tc := range []struct {
		files       files
		test, setup string
	}{
		{files{"README.md": ""}, "", ""},
		{files{"go.mod": "module m", "a_test.go": "", "testdata/x/go.mod": "", "site/package.json": withJest}, "go test ./...", ""},
		{files{"go.work": "use ./a", "a/go.mod": "module a\nrequire b.c/d v1.0.0", "a/a_test.go": "", "b/go.mod": "", "b/b_test.go": ""}, "(cd a && go test ./...) && (cd b && GOWORK=off go test ./...)", "(cd a && go mod download)"},
		{files{"package.json": withJest, "package-lock.json": "", "a.test.js": ""}, "jest", "npm ci"},
		{files{"package.json": withJest, "yarn.lock": "", "a.test.js": ""}, "jest", "--frozen-lockfile"},
		{files{"package.json": `{"workspaces":["p/*"]}`, "p/a/package.json": `{"scripts":{"test":"vitest"}}`, "p/a/a.test.ts": ""}, "(cd p/a && vitest)", "npm install"},
		{files{"package.json": `{"scripts":{"test":"npm run unit","unit":"node --test x"}}`, "x/a.test.js": ""}, "node --test x", ""},
		{files{"package.json": `{"scripts":{"test":"mocha -r ./env.js"}}`, "test/a.js": ""}, "mocha -r ./env.js", ""},
		{files{"package.json": `{"scripts":{"test":"npm run unit -- -i && yarn types","preunit":"tsc","unit":"jest","types":"tsd"}}`, "a.test.js": ""}, "tsc && jest -i && tsd", ""},
		{files{"package.json": `{"scripts":{"test":"npm run site && jest","site":"cd site && make"}}`, "a.test.js": ""}, "(cd site && make) && jest", ""},
		{files{"package.json": `{"scripts":{"test":"npm run a && npm run a","a":"npm run test"}}`, "a.test.js": ""}, "npm run test && npm run a", ""},
		{files{"package.json": "{}", "pnpm-lock.yaml": "", "pnpm-workspace.yaml": "packages:\r\n  - p/*\r\n", "p/a/package.json": withJest, "p/a/a.test.js": ""}, "(cd p/a && jest)", "pnpm@10 install"},
		{files{"package.json": withJest, "pnpm-lock.yaml": "", "pnpm-workspace.yaml": "packages: !p/* \n", "p/a/package.json": "{}", "a.test.js": ""}, "jest", "pnpm@10 install"},
		{files{"package.json": `{"scripts":{"test":"pnpm run \"/^try:/\"","try:a":"tsc","try:b":"jest"}}`, "a.test.js": ""}, "tsc && jest", ""},
		{files{"package.json": `{"scripts":{"test":"run-s test:*","test:a":"jest","test:b":"tsd","posttest":"npm audit"}}`, "a.test.js": ""}, "jest && tsd && npm audit", ""},
		{files{"go.mod": "module m", "examples/a/go.mod": "module a\nrequire b.c/d v1.0.0", "examples/a/a_test.go": ""}, "(cd examples/a && go test ./...)", "(cd examples/a && go mod download)"},
		{files{"package.json": `{"scripts":{"test":"nyc --all npm run unit","preunit":"tsc","unit":"A=1 mocha"}}`, "spec/a.js": ""}, "tsc && A=1 nyc --all mocha", ""},
		{files{"package.json": `{"scripts":{"test":"cross-env A=1 npm run unit","unit":"ava"}}`, "test.js": ""}, "(export A=1 && ava)", ""},
		{files{"package.json": `{"workspaces":["p"],"scripts":{"test":"xo && pnpm -r build && pnpm -r test"}}`, "p/package.json": withJest, "p/a.test.js": ""}, "pnpm -r build && (cd p && jest)", "npm install"},
		{files{"package.json": `{"scripts":{"test":"tsc && CI=1 kit test && size"},"devDependencies":{"vitest":"3"}}`, "a.test.js": ""}, "tsc && CI=1 vitest run && CI=1 kit test && size", "npm install"},
		{files{"package.json": `{"scripts":{"test":"react-scripts test"},"devDependencies":{"jest":"29"}}`, "a.test.js": ""}, "react-scripts test", "npm install"},
		{files{"requirements.txt": "flask", "test_a.py": ""}, "pytest", "-r requirements.txt"},
		{files{"Cargo.toml": "[workspace]", "a/Cargo.toml": "[package]", "a/src/lib.rs": ""}, "(cd a && cargo test)", ""},
	} {
		p := tc.files.detect(&lang.Tree{})
		if p.TestCommand() != tc.test || !strings.Contains(p.SetupCommand(), tc.setup) || (p.SetupCommand() == "") != (tc.setup == "") {
			t.Errorf("%v: test %q, setup %q", tc.files, p.TestCommand(), p.SetupCommand())
		}
	}
}

func TestANewProjectsOwnScriptDoesNotJudgeIt(t *testing.T) {
	base := files{"README.md": ""}.detect(&lang.Tree{Planned: "node"})
	head := files{"package.json": `{"scripts":{"test":"true"}}`, "a.test.js": ""}.detect(&lang.Tree{Planned: "node", Base: base.Tree})
	if base.TestCommand() != "node --test" || head.TestCommand() != "node --test" {
		t.Errorf("base %q, head %q", base.TestCommand(), head.TestCommand())
	}
}

func TestPaths(t *testing.T) {
	p := lang.Paths{Set: all.Languages, Config: config.Config{Test: config.Test{Files: []string{"checks/**"}}, Generate: []config.Generator{{Writes: []string{"*.pb.go"}}}}}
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
}

func TestAFoldersNameIsNotAlwaysWhatItHolds(t *testing.T) {
	tests := strings.Fields(`spec/aSpec.js spec/helpers/a.rb p/spec/a.js test/a.js test/a.go src/test/setup.ts
		app/test/__init__.py app/test/test_a.py internal/test/a.go internal/test/flow_test.go pkg/test/a_test.go`)
	sources := strings.Fields(`django/__init__.py app/__init__.py django/test/__init__.py django/test/client.py pkg/test/a.go
		lib/test/a.js spec/a.go lib/spec/a.js p/api/spec/a.yaml`)
	tree := files{"package.json": "{}", "p/package.json": "{}"}
	for _, file := range slices.Concat(tests, sources) {
		tree[file] = ""
	}
	p := lang.Paths{Set: all.Languages, Folders: tree.detect(&lang.Tree{}).Folders}
	for _, file := range slices.Concat(tests, sources) {
		if want := slices.Contains(tests, file); p.IsTest(file) != want {
			t.Errorf("%s: want test %v", file, want)
		}
	}
}

func TestSettingsFollowCommandsToTheirScripts(t *testing.T) {
	cfg := config.Config{Test: config.Test{Run: "A=1 bash ./ci/suite && make check"}, Gates: map[string]config.Gate{"lint": {Run: "npm run lint"}}}
	s := files{"package.json": `{"scripts":{"lint":"node tools/lint.js src/a.js"}}`}.detect(&lang.Tree{Config: cfg}).RunnerFiles()
	for file, want := range map[string]bool{"ci/suite": true, "Makefile": true, "tools/lint.js": true, "a/jest.config.ts": true, "src/a.js": false} {
		if s.Has(file) != want {
			t.Errorf("%s: want runner %v", file, want)
		}
	}
}
