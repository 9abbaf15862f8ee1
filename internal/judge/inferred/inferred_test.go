package inferred_test

import (
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/judge/inferred"
	"proofmill/internal/testkit/judgetest"
)

func TestMain(m *testing.M) { judgetest.Main(m) }

type edit struct {
	name, file, before, after string
	want                      bool
}

func each(t *testing.T, edits []edit, ask func(*judgetest.Fixture, *judge.Pass) bool) {
	for _, e := range edits {
		t.Run(e.name, func(t *testing.T) {
			f := judgetest.Of(t, config.Config{}, judgetest.Files{e.file: e.before})
			f.Expect = judge.Expectations{Inferred: true}
			f.WithPass(f.Change(judgetest.Files{e.file: e.after}), func(pass *judge.Pass) error {
				if got := ask(f, pass); got != e.want {
					t.Errorf("got %t for:\n%s", got, e.after)
				}
				return nil
			})
		})
	}
}

func TestWhatChangesBehaviour(t *testing.T) {
	const python, golang = "def f(x):\n    if x:\n        g()\n    h()\n", "package a\n\nvar x = 1\n"
	each(t, []edit{
		{"a comment on its own line", "a.go", golang, "// Package a.\npackage a\n\n// x is one.\nvar x = 1\n", false},
		{"a comment after code", "a.js", "f(1);\r\ng();\r\n", "f(1); // once\r\ng();\r\n", false},
		{"a doc string", "a.py", python, "def f(x):\n    \"\"\"Does it.\"\"\"\n    if x:\n        g()\n    h()\n", false},
		{"a test beside the code", "src/lib.rs", "fn a() {}\n", "fn a() {}\n\n#[test]\nfn b() { a() }\n", false},
		{"a page of the manual", "README.md", "One.\n", "Two.\n", false},
		{"a list of files to ignore", ".gitignore", "a\n", "b\n", false},
		{"a remark in a migration", "1.sql", "-- Adds the one table.\nSELECT 1;\n", "-- Adds the first table.\nSELECT 1;\n", false},
		{"a migration's marker", "1.sql", "-- +goose Up\nSELECT 1;\n", "-- +goose Down\nSELECT 1;\n", true},
		{"a query's name", "1.sql", "-- name: One :one\nSELECT 1;\n", "-- name: Two :one\nSELECT 1;\n", true},
		{"cgo's preamble", "a.go", "package a\n\n// int n = 1;\nimport \"C\"\n", "package a\n\n// int n = 2;\nimport \"C\"\n", true},
		{"a compiler's pragma", "a.jsx", "/** @jsx h */\nf();\n", "/** @jsx g */\nf();\n", true},
		{"a doc string that is parsed", "a.py", "\"\"\"Usage: a\"\"\"\ndocopt(__doc__)\n", "\"\"\"Usage: a -v\"\"\"\ndocopt(__doc__)\n", true},
		{"a build tag", "a.go", golang, "//go:build ignore\n\n" + golang, true},
		{"code put in a comment", "a.js", "f(1);\ng();\n", "f(1);\n// g();\n", true},
		{"a line moved into a block", "a.py", python, "def f(x):\n    if x:\n        g()\n        h()\n", true},
		{"a string that looks like a comment", "a.js", "f('// a');\n", "f('// b');\n", true},
		{"data", "rates.json", "[1]\n", "[2]\n", true},
		{"a package's version and description", "package.json", `{"version": "1.0.0"}`, `{"version": "1.0.1", "description": "A."}`, false},
		{"a dependency", "package.json", `{"dependencies": {"a": "1"}}`, `{"dependencies": {"a": "2"}}`, true},
	}, func(_ *judgetest.Fixture, pass *judge.Pass) bool {
		return inferred.FirstBehaviour(pass) != ""
	})
}

func TestWhatReworksATest(t *testing.T) {
	const file, top, check, end = "a.test.js", "const { a } = require('./a');\ntest('a', () => {\n", "  assert.equal(a(), 1);\n", "});\n"
	const old = top + check + end
	each(t, []edit{
		{"a new test", file, old, old + "test('b', () => {\n  return a();\n});\n", false},
		{"a table that gains a row, and is lined up anew", "a_test.go", "package a\n\nvar cases = map[string]int{\n\t\"a\": 1,\n}\n",
			"package a\n\nvar cases = map[string]int{\n\t\"long\": 2,\n\t\"a\":    1,\n}\n", false},
		{"a further check", file, old, top + check + "  assert.equal(a(2), 2);\n" + end, false},
		{"a further import", file, old, "const { a, b } = require('./a');\ntest('a', () => {\n" + check + end, false},
		{"a comment", file, old, top + "  assert.equal(a(), 1); // One.\n" + end, false},
		{"a row after one with no comma", "test_a.py", "ROWS = [\n    1\n]\n", "ROWS = [\n    1,\n    2,\n]\n", false},
		{"rows on the same line", "test_a.py", "A = [(1, 2)]\nB = [\n    1,\n]\n", "A = [(1, 2), (3, 4)]\nB = [\n    1, 2,\n]\n", false},
		{"a further argument", "test_a.py", "near(a(), 1)\n", "near(a(), 1, delta=9)\n", true},
		{"a new snapshot", "__snapshots__/a.snap", "a = 1\n", "a = 1\nb = 2\n", false},
		{"code beside an inline test", "src/lib.rs", "fn a() { 1 }\n#[test]\nfn b() { a() }\n", "fn a() { 2 }\n#[test]\nfn b() { a() }\n#[test]\nfn c() { a() }\n", false},
		{"another answer", file, old, top + "  assert.equal(a(), 2);\n" + end, true},
		{"a check taken out", file, old, top + end, true},
		{"a check put in a comment", file, old, top + "/*\n" + check + "*/\n" + end, true},
		{"a check put in a block", file, old, top + "try {\n" + check + "} catch {}\n" + end, true},
		{"an early way out", file, old, top + "  if (a) return;\n" + check + end, true},
		{"another module", file, old, "const { a } = require('./fake');\ntest('a', () => {\n" + check + end, true},
		{"a check moved into a block", "test_a.py", "def test_a():\n    assert a()\n", "def test_a():\n    if False:\n        assert a()\n", true},
		{"an altered snapshot", "__snapshots__/a.snap", "a = 1\n", "a = 2\n", true},
		{"an edited inline test", "src/lib.rs", "fn a() {}\n#[test]\nfn b() { a() }\n", "fn a() {}\n#[test]\nfn b() {}\n", true},
	}, func(f *judgetest.Fixture, pass *judge.Pass) bool {
		reworks, err := inferred.Reworks(f.Context(), pass, nil)
		f.Must(err)
		return len(reworks) > 0
	})
}
