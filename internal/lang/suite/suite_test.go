package suite

import (
	"bytes"
	"io/fs"
	"slices"
	"strings"
	"testing"
)

// read gives a unit's job some output and a report, as a run would.
func read(u Unit, output, report string, exitCode int) Report {
	file := func(string) ([]byte, error) {
		if report == "" {
			return nil, fs.ErrNotExist
		}
		return []byte(report), nil
	}
	u.Dir = "."
	job, _ := u.Prepare(Selection{}, Site{
		Root: "/checkout", Files: []string{"a_test.go", "src/lib.rs", "src/maths.rs"}, Read: file, ReadScratch: file,
		Reports: func(glob string) []string { return []string{glob} },
	})
	for line := range bytes.Lines([]byte(output)) {
		if job.Watch != nil {
			job.Watch(line)
		}
	}
	return job.Report(exitCode)
}

func goEvents(events ...string) string {
	var text strings.Builder
	for _, event := range events {
		action, test, _ := strings.Cut(event, " ")
		text.WriteString(`{"Action":"` + action + `","Package":"m","Test":"` + test + `"}` + "\n")
	}
	return text.String()
}

const cargoHead = "     Running unittests src/lib.rs (target/debug/deps/x-1)\nrunning 2 tests\ntest maths::tests::adds ... ok\n"

var runs = []struct {
	name, kind, output, report string
	exitCode                   int
	// want is passed, failed and skipped.
	want       [3]int
	incomplete bool
}{
	{"Go subtests count once", Go, goEvents("start", "run TestA", "run TestA/x", "fail TestA/x", "pass TestA/y", "fail TestA", "fail"), "", 1, [3]int{1, 1, 0}, false},
	{"a forged pass does not undo a failure", Go, goEvents("start", "fail TestA", "pass TestA", "pass"), "", 0, [3]int{0, 1, 0}, false},
	{"a Go test that never ends", Go, goEvents("start", "run TestA"), "", 0, [3]int{0, 1, 0}, true},
	{"a Go package that does not build", Go, goEvents("start", "fail"), "", 1, [3]int{0, 1, 0}, false},
	{"a bad exit with no failure", Go, goEvents("start", "pass TestA", "pass"), "", 2, [3]int{1, 0, 0}, true},
	{"Node's report has an end", Node, "", `{"file":"/checkout/a.js","path":["a"]}` + "\n" + `{"end":true}`, 0, [3]int{1, 0, 0}, false},
	{"Node's report is cut short", Node, "", `{"file":"/checkout/a.js","path":["a"]}`, 0, [3]int{}, true},
	{"a Jest file that does not load", Jest, "", `{"testResults":[{"name":"a","status":"failed"},{"name":"b","assertionResults":[{"title":"t","status":"pending"}]}]}`, 1, [3]int{0, 1, 1}, false},
	{"pytest leaves no report", Pytest, "", "", 0, [3]int{}, true},
	{"pytest is stopped", Pytest, "", `<testsuite><testcase name="a"/><testcase/></testsuite>`, 0, [3]int{1, 0, 0}, true},
	{"cargo ends", Cargo, cargoHead + "test b ... ignored, slow\ntest result: ok.\n", "", 0, [3]int{1, 0, 1}, false},
	{"cargo exits midway", Cargo, cargoHead, "", 0, [3]int{1, 0, 0}, true},
	{"a report with colour codes", Custom, "", "<testsuite><testcase name=\"a\"><failure>\x1b[31m</failure></testcase></testsuite>", 1, [3]int{0, 1, 0}, false},
}

func counts(r Report) [3]int { return [3]int{r.Count(Passed), r.Count(Failed), r.Count(Skipped)} }

func TestReports(t *testing.T) {
	for _, tc := range runs {
		got := read(Unit{Kind: tc.kind, Module: "m", JUnit: "out.xml"}, tc.output, tc.report, tc.exitCode)
		if counts(got) != tc.want || (got.Incomplete != "") != tc.incomplete {
			t.Errorf("%s: %+v", tc.name, got)
		}
	}
}

func FuzzReports(f *testing.F) {
	for _, tc := range runs {
		f.Add(tc.output + tc.report)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for kind := range runners {
			got := read(Unit{Kind: kind, JUnit: "out.xml"}, text, text, 1)
			if got.Incomplete == "" && len(got.Failures()) == 0 {
				t.Errorf("%s: a failed command reads as a success: %+v", kind, got)
			}
			NewIndex(got.Tests).Find(text)
		}
	})
}

func TestRustTestsHaveAFileAndNoLineNumber(t *testing.T) {
	got := read(Unit{Kind: Cargo}, cargoHead+"   Doc-tests x\ntest src/lib.rs - add (line 12) ... ok\n", "", 0).Tests
	if got[0].File != "src/maths.rs" || got[1].ID() != "src/lib.rs::doctest add" {
		t.Errorf("%+v", got)
	}
}

func TestFind(t *testing.T) {
	index := NewIndex([]Test{
		{Suite: "example.com/m/calc", File: "calc/a_test.go", Path: []string{"TestSum", "one_to_three"}},
		{Suite: "tests/test_a.py", File: "tests/test_a.py", Path: []string{"TestA", "test_b[1-2]"}},
		{Suite: "test/a.test.js", File: "test/a.test.js", Path: []string{"range", "includes the bound"}},
	})
	for file, names := range map[string][]string{
		"calc/a_test.go":  {"TestSum", "TestSum/one to three", "one_to_three", "calc.TestSum", "example.com/m/calc::TestSum/one_to_three"},
		"tests/test_a.py": {"test_b", "test_b[1-2]", "TestA", "TestA.test_b", "tests/test_a.py::TestA::test_b", "tests.test_a.TestA.test_b[1-2]"},
		"test/a.test.js":  {"includes the bound", "range > includes the bound", "range includes the bound", "a.test.js > range"},
		"":                {"TestSu", "the bound", "test_b[1-3]", "other > includes the bound", ""},
	} {
		for _, name := range names {
			if found := index.Find(name); file == "" && found != nil || file != "" && (len(found) != 1 || found[0].File != file) {
				t.Errorf("%q finds %+v", name, found)
			}
		}
	}
}

var definitions = []struct{ name, before, text, after string }{
	{"TestA", "package a\n\n", "func TestA(t *testing.T) {\n\tif x {\n\t}\n}\n", "\nfunc TestB() {}\n"},
	{"test_a[1]", "x = 1\n", "@mark([\n    1,\n])\ndef test_a(n):\n\n    assert n\n", "\n\ndef test_b(): pass\n"},
	{"it's on", "describe('a', () => {\n", "  it('it\\'s on', () => {\n    ok();\n  });\n", "});\n"},
	{"adds", "mod tests {\n", "    #[test]\n    fn adds() {\n    }\n", "}\n"},
}

func TestDefine(t *testing.T) {
	for _, tc := range definitions {
		if got, _ := NewSource(tc.before + tc.text + tc.after).Define(Test{Path: []string{tc.name}}); got != tc.text {
			t.Errorf("%s: %q", tc.name, got)
		}
	}
}

func FuzzDefine(f *testing.F) {
	for _, tc := range definitions {
		f.Add(tc.before+tc.text+tc.after, tc.name)
	}
	f.Fuzz(func(t *testing.T, text, name string) {
		got, line := NewSource(text).Define(Test{Path: PathOf(name)})
		if (got == "") != (line == 0) || line > strings.Count(text, "\n")+1 {
			t.Errorf("%q at line %d", got, line)
		}
		MayDefine(text, name)
		Inert("a_test.go", "", text)
	})
}

func TestInert(t *testing.T) {
	const old = "package a\nimport \"testing\"\nfunc TestA(t *testing.T) {}\n"
	for after, want := range map[string]bool{
		old + "func TestB(t *testing.T) { n := 1; n = 2 }": true,
		old + "func TestB(t *testing.T) { limit = 2 }":     false,
		old + "func init() {}":                             false,
		old + "var _ = patch()":                            false,
		"//go:build never\n" + old:                         false,
		strings.Replace(old, "{}", "{ return }", 1):        false,
	} {
		if Inert("a_test.go", old, after) != want {
			t.Errorf("want %v for:\n%s", want, after)
		}
	}
}

func TestRunnerOf(t *testing.T) {
	for kind, scripts := range map[string][]string{
		Node:   {"node --test", "tsc && node --import tsx --test test/*.ts", "c8 --100 -r text node --test && tsc", "nyc --reporter node cross-env A=1 tsx --test"},
		Vitest: {"vitest", "TZ=UTC vitest run --coverage"},
		Jest:   {"cross-env A=1 jest", "node --experimental-vm-modules node_modules/jest/bin/jest.js", "tsc && jest && eslint ."},
		Custom: {"mocha", "jest || true", "node test.js", "jest && node --test", "jest && c8 mocha", "node test/e2e.js && vitest", "c8 mocha jest", `sh -c "a && jest -i && b"`, "(cd a && jest -i) && b", ""},
	} {
		if i := slices.IndexFunc(scripts, func(script string) bool { return RunnerOf(script) != kind }); i >= 0 {
			t.Errorf("%q is not taken for %s", scripts[i], kind)
		}
	}
}

func TestWhatFollowsTheRunnerRunsOnlyWithTheWholeSuite(t *testing.T) {
	for _, script := range []string{"tsc && c8 --100 node --test && eslint .", "tsc && jest && eslint .", "tsc && jest -- src && eslint ."} {
		u := Unit{Kind: RunnerOf(script), Dir: ".", Script: script}
		whole, _ := u.Prepare(Selection{}, Site{})
		some, _ := u.Prepare(Selection{Files: []string{"a.test.js"}}, Site{})
		if !strings.HasSuffix(whole.Script, " && eslint .") || !strings.HasSuffix(some.Script, " ./a.test.js") || !strings.Contains(some.Script, "tsc && ") ||
			strings.Contains(whole.Script, " -- ") {
			t.Errorf("%s\nwhole: %s\nsome: %s", script, whole.Script, some.Script)
		}
	}
}

func TestABuiltTestIsTracedToItsSource(t *testing.T) {
	files := []string{"a/src/x.test.ts", "b/src/x.test.ts", "test/y.test.mts", "test/z.test.js"}
	for ran, want := range map[string]string{
		"b/dist/x.test.js": "b/src/x.test.ts", "out/y.test.mjs": "test/y.test.mts", "test/z.test.js": "test/z.test.js",
		"dist/x.test.js": "dist/x.test.js", "dist/bundle.js": "dist/bundle.js",
	} {
		report := Report{Tests: []Test{{File: ran}}}
		if report.traceBuilt(files); report.Tests[0].File != want || report.Tests[0].Built == slices.Contains(files, ran) {
			t.Errorf("%s: got %+v, want %s", ran, report.Tests[0], want)
		}
	}
}

func FuzzPackageScript(f *testing.F) {
	for _, seed := range []string{"tsc && c8 -r text node --test a && b", "A=1 jest -- a; b", "vitest"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, script string) {
		cut := cutScript(script)
		job, _ := Unit{Kind: cut.kind, Dir: ".", Script: script}.Prepare(Selection{}, Site{})
		if !strings.Contains(job.Script, strings.TrimSpace(cut.before)) || !strings.HasSuffix(job.Script, strings.TrimSpace(cut.after)) {
			t.Errorf("%q lost a command: %q", script, job.Script)
		}
	})
}
