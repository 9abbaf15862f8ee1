package behaviour_test

import (
	"fmt"
	"strings"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates/behaviour"
	"proofmill/internal/sandbox"
	"proofmill/internal/testkit/judgetest"
	"proofmill/internal/testkit/testenv"
)

func TestMain(m *testing.M) { judgetest.Main(m) }

type files = judgetest.Files

func needSandbox(t *testing.T) {
	if testenv.SandboxKind(t) == sandbox.None {
		t.Skip("the gate calls nothing without a sandbox")
	}
}

// project has a function f, of which a test makes one call.
func project(t *testing.T, source, call string) *judgetest.Fixture {
	needSandbox(t)
	return judgetest.New(t, config.Config{}, files{"calc.js": judgetest.Buggy + source, "test/f.test.js": judgetest.NodeTest("calls", "void "+call, "undefined")})
}

func changed(f *judgetest.Fixture, source string) string {
	return f.Change(files{"calc.js": judgetest.Buggy + source})
}

func TestChanceIsNoDifference(t *testing.T) {
	f := project(t, "exports.f = (n) => n + Math.random() + (Math.random() < 0.5);\n", "calc.f(1)")
	verdict := f.Want(behaviour.Gate, changed(f, "exports.f = (n) => Math.random() + n + (Math.random() < 0.5);\n"), judge.Passed, "No difference found")
	if got := fmt.Sprint(behaviour.Extent.Of(&verdict).NotCompared); !strings.Contains(got, "vary from run to run") {
		t.Errorf("it does not say that results were not compared: %s", got)
	}
}

func TestARefactorMayChangeNoResult(t *testing.T) {
	f := project(t, "exports.f = (n) => Math.abs(n);\n", "calc.f(1)")
	head := changed(f, "exports.f = (n) => n;\n")
	f.Want(behaviour.Gate, head, judge.Passed, "None needs a person")
	f.Expect.Criteria[0].Proof = judge.Preserved
	f.Want(behaviour.Gate, head, judge.Unverified, "calc.js:4: f(-1). Before: 1. Now: -1")
}

func TestACallThatEndsTheProcessHidesNoOther(t *testing.T) {
	f := project(t, "exports.f = (n) => n;\n", "calc.f(5)")
	head := changed(f, "exports.f = (n) => { if (n === 0) process.abort(); return n === 6 ? null.x : n; };\n")
	f.Want(behaviour.Gate, head, judge.Unverified, "f(0). Before: 0. Now: ends the process", "f(6). Before: 6. Now: throws TypeError")
}

func TestARefusalThatBecomesAnAccidentIsACrash(t *testing.T) {
	f := project(t, "exports.f = (s) => { if (!s) throw new Error('empty'); return s[0].trim(); };\n", "calc.f('a')")
	f.Want(behaviour.Gate, changed(f, "exports.f = (s) => { return s[0].trim(); };\n"), judge.Unverified, `f(""). Before: throws Error: empty. Now: throws TypeError`)
}

func TestASecretIsNeverVaried(t *testing.T) {
	f := project(t, "exports.f = (s) => s;\n", "[calc.f('hunter-two'), calc.f('open')]")
	f.Options.Redact = strings.NewReplacer("hunter-two", "[redacted]").Replace
	verdict := f.Want(behaviour.Gate, changed(f, "exports.f = (s) => (s.length > 4 ? s + s : s);\n"), judge.Passed, "that no test shows")
	if got := strings.ToLower(fmt.Sprint(behaviour.Differences.Of(&verdict))); strings.Contains(got, "unter") || strings.Contains(got, "two") {
		t.Error(got)
	}
}

func TestWhatCouldNotBeComparedIsSaid(t *testing.T) {
	f := project(t, "exports.f = (n) => n;\nexports.g = (n) => n;\n", "calc.f(1)")
	verdict := f.Judge(changed(f, "exports.f = (n) => n;\nexports.g = (n) => -n;\n"), behaviour.Gate)
	if got := fmt.Sprint(verdict.Results, verdict.LeftOut); got != "[] [{behaviour-diff g was not compared: none of the tests nearest to it calls it.}]" {
		t.Error(got)
	}
}

func TestTestsThatNeverBuiltAreNamedAsTheCause(t *testing.T) {
	needSandbox(t)
	const source = "exports.f = (n) => n;\n"
	f := judgetest.New(t, config.Config{}, files{"calc.js": judgetest.Buggy + source, "test/f.test.js": "require('../calc').f(;\n"})
	verdict := f.Judge(changed(f, "exports.f = (n) => -n;\n"), behaviour.Gate)
	if got := fmt.Sprint(verdict.LeftOut); !strings.Contains(got, "f was not compared: some tests do not build, on the base either") {
		t.Error(got)
	}
}

func TestATestThatTheChangeMendsLendsItsInputs(t *testing.T) {
	needSandbox(t)
	f := judgetest.New(t, config.Config{}, files{
		"lib/inner.js": "exports.half = (n) => n;\n", "front.js": "exports.share = require('./lib/inner').half;\n",
		"test/near.test.js": "require('node:test')('half of inner', () => {});\n",
		"test/far.test.js":  "require('node:test')('shares', () => require('node:assert').equal(require('../front').share(4), 2));\n",
	})
	f.Want(behaviour.Gate, f.Change(files{"lib/inner.js": "exports.half = (n) => (n === 0 ? null.x : n / 2);\n"}), judge.Unverified, "half(0). Before: 0. Now: throws TypeError")
}

func TestAnUnrelatedFailureLeavesTheNearestTestsIn(t *testing.T) {
	needSandbox(t)
	f := judgetest.New(t, config.Config{}, files{
		"lib/inner.js": "exports.half = (n) => n / 2;\n", "front.js": "exports.share = require('./lib/inner').half;\n",
		"lib/near.test.js":  "require('node:test')('shares', () => { require('../front').share(4); });\n",
		"test/wish.test.js": "require('node:test')('wishes', () => require('node:assert').equal(1, 2));\n",
	})
	f.Want(behaviour.Gate, f.Change(files{"lib/inner.js": "exports.half = (n) => (n === 0 ? null.x : n / 2);\n"}), judge.Unverified, "half(0). Before: 0. Now: throws TypeError")
}

func TestPublicNamesThatAreGone(t *testing.T) {
	for name, c := range map[string]struct {
		before, after files
		want          string
	}{
		"a Go function, a type with its methods, and a parameter": {
			files{"a.go": "package a\nfunc A() {}\ntype T int\nfunc (T) M() {}\nfunc B(x int) {}\nfunc c() {}\n"},
			files{"a.go": "package a\nfunc B(x, y int) {}\n"}, "A: is gone; B: takes (x: int, y: int); T: is gone; ",
		},
		"moved, or internal": {
			files{"a.go": "package a\nfunc A() {}\n", "internal/b.go": "package b\nfunc B() {}\n"},
			files{"a.go": "", "c.go": "package a\nfunc A(rest ...int) {}\n", "internal/b.go": "package b\nvar x = 1\n"}, "",
		},
		"a Python parameter that is now required, and a re-export": {
			files{"p/__init__.py": "from .a import f, g\n", "p/a.py": "def f(x, y=1):\n    return x\ndef g():\n    return 1\ndef _h():\n    return 1\n"},
			files{"p/__init__.py": "from .a import f\n", "p/a.py": "def f(x, y):\n    return x\ndef g():\n    return 1\n"}, "g: is gone; f: takes (x, y); ",
		},
		"a re-export by the package's full name, and a plain import": {
			files{"p/__init__.py": "from p.a import f\nfrom os import sep\nx = 1\n"}, files{"p/__init__.py": "x = 2\n"}, "f: is gone; ",
		},
		"names that are now passed on whole": {
			files{"index.js": "exports.scan = require('./lib').scan;\n", "p/__init__.py": "from .a import f\n", "src/lib.rs": "pub fn a() { b(); }\n"},
			files{"index.js": "Object.assign(exports, require('./lib'));\n", "p/__init__.py": "from .a import *\n", "src/lib.rs": "pub use other::*;\n"}, "",
		},
		"a function of an example": {files{"examples/a.py": "def f():\n    return 1\n"}, files{"examples/a.py": "def g():\n    return 1\n"}, ""},
		"a helper that only the project used": {
			files{"a.js": "export function one() { return 1; }\n", "b.js": "import { one } from './a.js';\nconsole.log(one());\n"},
			files{"a.js": "export function two() { return 1; }\n", "b.js": "import { two } from './a.js';\nconsole.log(two());\n"}, "",
		},
		"an override, which leaves the inherited method": {
			files{"src/main/java/A.java": "public class A { @Override public int hashCode() { return 1; } }\n", "a.py": "class A(B):\n    def run(self):\n        return 1\n"},
			files{"src/main/java/A.java": "public class A { int x; }\n", "a.py": "class A(B):\n    x = 1\n"}, "",
		},
		"a class with a constructor, and a constructor's parameter": {
			files{"src/main/java/A.java": "public class A { public A() { m(); } }\n", "src/main/java/B.java": "public class B { public B(int x) { m(); } }\n"},
			files{"src/main/java/A.java": "", "src/main/java/B.java": "public class B { public B(int x, int y) { m(); } }\n"}, "A: is gone; new B: takes (x: int, y: int); ",
		},
		"types that no caller's can stand for": {
			files{
				"a.go": "package a\nfunc A(s string) {}\nfunc B() T { return 0 }\n", "src/lib.rs": "pub fn c(&self, n: u32) -> u32 { n }\n",
				"src/main/java/D.java": "public class D { public int d(int n) { return n; } }\n",
			},
			files{
				"a.go": "package a\nfunc A(s []byte) {}\nfunc B() (T, error) { return 0, nil }\n", "src/lib.rs": "pub fn c(&self, n: u32) -> Option<u32> { None }\n",
				"src/main/java/D.java": "public class D { public int d(String n) { return 1; } }\n",
			},
			"A: takes (s: []byte); B: takes () and returns (T, error); c: takes (n: u32) and returns Option<u32>; D.d: takes (n: String) and returns int; ",
		},
		"types that take all that they did": {
			files{
				"a.go": "package a\nfunc A(f *os.File, b byte, n int) {}\n", "src/lib.rs": "pub fn c(s: &String, v: &Vec<u8>) { d(); }\n",
				"src/main/java/D.java": "public class D { public void d(int n, String s, int[] all) { e(); } }\n",
			},
			files{
				"a.go": "package a\nfunc A(f io.Reader, b uint8, n ...int) error { return nil }\n", "src/lib.rs": "pub fn c(s: &str, v: &[u8]) { d(); }\n",
				"src/main/java/D.java": "public class D { public int d(long n, CharSequence s, int... all) { return 1; } }\n",
			}, "",
		},
		"fields and variants, but not those of a type that is gone or private": {
			files{
				"a.go":       "package a\ntype A struct {\n\tKept int\n\tSize int\n}\ntype B struct{ X int }\ntype c struct{ Y int }\n",
				"src/lib.rs": "pub enum E { #[default] One, Two(u8) }\npub struct S { pub open: u8, shut: u8 }\n",
			},
			files{"a.go": "package a\ntype A struct {\n\tKept int\n}\ntype c struct{}\n", "src/lib.rs": "pub enum E { #[default] One }\npub struct S {}\n"},
			"A.Size: is gone; B: is gone; E::Two: is gone; S::open: is gone; ",
		},
		"made private": {
			files{"src/lib.rs": "pub fn a() { b(); }\npub struct S;\n", "src/main/java/A.java": "public class A { public void m() { m(); } }\n"},
			files{"src/lib.rs": "pub(crate) fn a() { b(); }\npub struct S;\n", "src/main/java/A.java": "public class A { void m() { m(); } }\n"},
			"a: is not public; A.m: is not public; ",
		},
	} {
		t.Run(name, func(t *testing.T) {
			f, got := judgetest.Of(t, config.Config{Setup: "true", Test: config.Test{Run: "true"}}, c.before), ""
			verdict := f.Judge(f.Change(c.after), behaviour.Gate)
			for _, d := range behaviour.Differences.Of(&verdict) {
				got += d.Call + ": " + d.After + "; "
			}
			if got != c.want {
				t.Errorf("want %q, got %q", c.want, got)
			}
		})
	}
}

func TestARemovalThatAnApprovedCriterionNamesNeedsNobody(t *testing.T) {
	f := project(t, "exports.f = (n) => n;\nexports.old = () => 1;\n", "calc.f(1)")
	head := changed(f, "exports.f = (n) => n;\n")
	f.Want(behaviour.Gate, head, judge.Unverified, "old. Before: takes (). Now: is gone")
	f.Expect.Criteria[0].Text = "`old` is removed"
	f.Want(behaviour.Gate, head, judge.Passed)
}
