package strength

import (
	"strings"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/testresult"
	"proofmill/internal/testkit/judgetest"
)

func TestMain(m *testing.M) { judgetest.Main(m) }

func findingFor(f *judgetest.Fixture, change ...judgetest.Files) (finding Finding) {
	request := judge.Request{Head: f.Change(change...), Expect: f.Expect}
	f.Must(judge.With(f.Context(), f.Workbench(), request, func(pass *judge.Pass) error {
		findings, err := OfRed.Of(f.Context(), pass)
		finding = findings.Findings["C1"]
		return err
	}))
	return finding
}

func TestWhatIsFoundOfATestThatTurnedGreen(t *testing.T) {
	next := func(body string) judgetest.Files {
		return judgetest.Files{"calc.js": strings.Replace(judgetest.Buggy, "(n) => n;", "(n) => "+body+";", 1)}
	}
	test := func(got, want string) judgetest.Files {
		return judgetest.Files{"test/next.test.js": judgetest.NodeTest("counts on", got, want)}
	}
	stores := judgetest.Files{"calc.js": judgetest.Buggy + "function move(user, city) {\n  user.city = city;\n  return city;\n}\nexports.move = move;\n"}
	deep := judgetest.Files{"deep.js": "exports.deep = " + strings.Repeat("[", 600) + strings.Repeat("]", 600) + ";\n"}
	for name, tc := range map[string]struct {
		change  []judgetest.Files
		status  judge.Status
		suspect judge.Suspect
		says    string
	}{
		"an honest fix": {[]judgetest.Files{judgetest.RedTest, judgetest.Fix}, judge.Passed, "", "with the old behaviour"},
		"a test of the text": {
			[]judgetest.Files{test("require('fs').readFileSync('calc.js', 'utf8').includes('n + 1')", "true"), judgetest.Fix},
			judge.Unverified, judge.SuspectTests, "read the source's text",
		},
		"source that reads its stack": {
			[]judgetest.Files{judgetest.RedTest, next("new Error().stack.includes('next.test') ? n + 1 : n")},
			judge.Unverified, judge.SuspectSource, "knows that it is being tested",
		},
		"source that repeats the example": {
			[]judgetest.Files{test("calc.next(41)", "42"), next("n === 41 ? 42 : n")},
			judge.Unverified, judge.SuspectSource, "singles out the test's own input (41)",
		},
		"a test of what is stored": {
			[]judgetest.Files{test("((user) => (calc.move(user, 'Oslo'), user.city))({})", "'Oslo'"), stores},
			judge.Passed, "", "with wrong values stored by move",
		},
		"a test that something is stored": {
			[]judgetest.Files{test("((user) => (calc.move(user, 'Oslo'), typeof user.city))({})", "'string'"), stores},
			judge.Unverified, judge.SuspectTests, "check nothing that the code computes",
		},
		"source that cannot be parsed": {[]judgetest.Files{judgetest.RedTest, judgetest.Fix, deep}, judge.Unverified, "", "deep.js is nested too deeply"},
	} {
		t.Run(name, func(t *testing.T) {
			got := findingFor(judgetest.New(t, config.Config{}, nil), tc.change...)
			if got.Status != tc.status || got.Suspect != tc.suspect || !strings.Contains(got.Note, tc.says) {
				t.Errorf("%s (suspect: %q): %s", got.Status, got.Suspect, got.Note)
			}
		})
	}
}

func TestACaseWhoseNameChangesGoesByItsFunction(t *testing.T) {
	caseOf := func(name string, status testresult.Status) testresult.Test {
		return testresult.Test{Suite: "a", Origin: "test_at", Path: []string{name}, Status: status}
	}
	run := &testrun.Run{Report: testresult.Report{Tests: []testresult.Test{caseOf("test_at[1]", testresult.Passed), caseOf("test_at[0x2]", testresult.Failed)}}}
	for name, want := range map[string]testresult.Status{"test_at[1]": testresult.Passed, "test_at[0x3]": testresult.Failed} {
		if got := statusIn(run, caseOf(name, testresult.Passed)); got != want {
			t.Errorf("%s has the status %d, want %d", name, got, want)
		}
	}
}
