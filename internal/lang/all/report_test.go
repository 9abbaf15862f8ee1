package all_test

import (
	"bytes"
	"io/fs"
	"strings"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/lang"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

var projects = map[string]files{
	"go":       {"go.mod": "module m", "a_test.go": ""},
	"node":     {"a.test.js": ""},
	"jest":     {"package.json": withJest, "a.test.js": ""},
	"vitest":   {"package.json": `{"scripts": {"test": "vitest"}}`, "a.test.js": ""},
	"pytest":   {"test_a.py": ""},
	"mocha":    {"package.json": `{"scripts": {"test": "mocha"}}`},
	"tap":      {"package.json": `{"scripts": {"test": "tap"}}`},
	"unittest": {"tests.py": ""},
	"cargo":    {"Cargo.toml": "[package]", "src/lib.rs": ""},
	"custom":   {},
}

// read gives a runner's job some output and a report, as a run would.
func read(kind, output, report string, exitCode int) testresult.Report {
	tree := &lang.Tree{}
	if kind == "custom" {
		tree.Config.Test = config.Test{Run: "runner", JUnit: "out.xml"}
	}
	file := func(string) ([]byte, error) {
		if report == "" {
			return nil, fs.ErrNotExist
		}
		return []byte(report), nil
	}
	job, _ := projects[kind].detect(tree).Projects[0].Prepare(testcmd.Everything(), testcmd.Site{
		Root: "/checkout", Files: []string{"a_test.go", "src/lib.rs", "src/maths.rs"}, Read: file, ReadScratch: file,
		Glob: func(pattern string) []string { return []string{pattern} },
	})
	for line := range bytes.Lines([]byte(output)) {
		if job.Watch != nil {
			job.Watch(line)
		}
	}
	return job.Read(exitCode)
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
	{"Go subtests count once", "go", goEvents("start", "run TestA", "run TestA/x", "fail TestA/x", "pass TestA/y", "fail TestA", "fail"), "", 1, [3]int{1, 1, 0}, false},
	{"a forged pass does not undo a failure", "go", goEvents("start", "fail TestA", "pass TestA", "pass"), "", 0, [3]int{0, 1, 0}, false},
	{"a Go test that never ends", "go", goEvents("start", "run TestA"), "", 0, [3]int{0, 1, 0}, true},
	{"a Go package that does not build", "go", goEvents("start", "fail"), "", 1, [3]int{0, 1, 0}, false},
	{"a bad exit with no failure", "go", goEvents("start", "pass TestA", "pass"), "", 2, [3]int{1, 0, 0}, true},
	{"Node's report has an end", "node", "", `{"file":"/checkout/a.js","path":["a"]}` + "\n" + `{"end":true}`, 0, [3]int{1, 0, 0}, false},
	{"Node's report is cut short", "node", "", `{"file":"/checkout/a.js","path":["a"]}`, 0, [3]int{}, true},
	{"a Jest file that does not load", "jest", "", `{"testResults":[{"name":"a","status":"failed"},{"name":"b","assertionResults":[{"title":"t","status":"pending"}]}]}`, 1, [3]int{0, 1, 1}, false},
	{"pytest leaves no report", "pytest", "", "", 0, [3]int{}, true},
	{"pytest is stopped", "pytest", "", `<testsuite><testcase name="a"/><testcase/></testsuite>`, 0, [3]int{1, 0, 0}, true},
	{"cargo ends", "cargo", cargoHead + "test b ... ignored, slow\ntest result: ok.\n", "", 0, [3]int{1, 0, 1}, false},
	{"cargo exits midway", "cargo", cargoHead, "", 0, [3]int{1, 0, 0}, true},
	{"a retried test counts once", "custom", "", `<testsuite><testcase name="a"><failure/></testcase><testcase name="a"/></testsuite>`, 0, [3]int{1, 0, 0}, false},
	{"a namesake does not undo a failure", "custom", "", `<testsuite><testcase name="a"><failure/></testcase><testcase name="a"/></testsuite>`, 1, [3]int{1, 1, 0}, false},
	{"a test that fails each try counts once", "custom", "", strings.Repeat(`<testcase name="a"><failure/></testcase>`, 2), 1, [3]int{0, 1, 0}, false},
	{"pytest lists a try with no failure", "pytest", "", `<testsuite><testcase name="a"/><testcase name="a"><failure/></testcase></testsuite>`, 1, [3]int{0, 1, 0}, false},
	{"a failure with no name", "custom", "", `<testsuite><testcase name="a"/><testcase><failure/></testcase></testsuite>`, 0, [3]int{1, 1, 0}, false},
	{"a suite's own error", "custom", "", `<testsuite><testcase name="a"/><error message="tear-down"/></testsuite>`, 0, [3]int{1, 1, 0}, false},
	{"no unknown word is a pass", "custom", "", `<testsuite><testcase name="a" status="Ignored"/><testcase name="b" result="suppressed"/></testsuite>`, 0, [3]int{0, 0, 2}, false},
	{"a report with colour codes", "custom", "", "<testsuite><testcase name=\"a\"><failure>\x1b[31m</failure></testcase></testsuite>", 1, [3]int{0, 1, 0}, false},
}

func counts(r testresult.Report) [3]int {
	return [3]int{r.Count(testresult.Passed), r.Count(testresult.Failed), r.Count(testresult.Skipped)}
}

func TestReports(t *testing.T) {
	for _, tc := range runs {
		got := read(tc.kind, tc.output, tc.report, tc.exitCode)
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
		for kind := range projects {
			got := read(kind, text, text, 1)
			if got.Clean() {
				t.Errorf("%s: a failed command reads as a success: %+v", kind, got)
			}
			testcmd.Site{ReadScratch: func(string) ([]byte, error) { return []byte(text), nil }}.Running()
			testresult.NewIndex(got.Tests).Find(text)
		}
	})
}

func TestRustTestsHaveAFileAndNoLineNumber(t *testing.T) {
	got := read("cargo", cargoHead+"   Doc-tests x\ntest src/lib.rs - add (line 12) ... ok\n", "", 0).Tests
	if got[0].File != "src/maths.rs" || got[1].ID() != "src/lib.rs::doctest add" {
		t.Errorf("%+v", got)
	}
}

func TestACauseIsNamedOnlyWhereTheReportGivesOne(t *testing.T) {
	for failure, want := range map[string]string{
		`<failure/>`:                    "",
		`<failure>expected 3</failure>`: "",
		`<failure type="org.opentest4j.AssertionFailedError"/>`: testresult.Assertion,
		`<failure message="TypeError: x is not a function"/>`:   "TypeError",
		`<error type="java.lang.NullPointerException"/>`:        "NullPointerException",
	} {
		if got := read("custom", "", `<testcase name="a">`+failure+`</testcase>`, 1).Tests[0].Cause; got != want {
			t.Errorf("%s: %q", failure, got)
		}
	}
}
