package feedback

import (
	"fmt"
	"strings"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates"
	"proofmill/internal/judge/gates/behaviour"
	"proofmill/internal/sandbox"
	"proofmill/internal/testkit/judgetest"
	"proofmill/internal/testkit/testenv"
)

func TestMain(m *testing.M) { judgetest.Main(m) }

func judged(f *judgetest.Fixture, head string, names ...string) (judge.Verdict, Feedback) {
	bench := f.Workbench()
	chosen, err := gates.Choose(bench.Config, gates.Expand(names))
	f.Must(err)
	verdict, told, err := Judge(f.Context(), bench, gates.Request{Head: head, Expect: f.Expect}, chosen)
	f.Must(err)
	return verdict, told
}

var hidden = judgetest.Files{"test/hidden.test.js": judgetest.NodeTest("hidden case", "calc.next(770)", "771")}

func TestTheBuilderHearsWhatStandsAgainstTheChange(t *testing.T) {
	f := judgetest.New(t, config.Config{}, nil)
	f.Expect.Writes = []string{"test/**"}
	if _, told := judged(f, f.Change(judgetest.RedTest, judgetest.Fix), "$standard"); !strings.Contains(told.Builder, "calc.js") || told.Blame != NotTheTester {
		t.Errorf("%+v", told)
	}
}

func TestHeldOutTestsReachOnlyTheTester(t *testing.T) {
	f := judgetest.New(t, config.Config{}, nil)
	f.Expect.HeldOut, f.Expect.Tests["C1"] = []string{"test/hidden.test.js"}, []string{"counts on", "hidden case"}
	for source, onlyHeldOut := range map[string]bool{
		"exports.double = (n) => n * 2;\nexports.next = () => 2;\n":                                           true,
		"exports.double = (n) => n * 2;\nexports.next = () => 0;\n":                                           false,
		"throw Error(require('fs').readdirSync('test').map((f) => require('fs').readFileSync('test/' + f)));": false,
	} {
		verdict, told := judged(f, f.Change(judgetest.RedTest, hidden, judgetest.Files{"calc.js": source}), "$standard")
		if !verdict.Refused() || !strings.Contains(told.Builder, "C1") || strings.Contains(told.Builder, "hidden") || strings.Contains(told.Builder, "771") {
			t.Errorf("%s: the builder is told:\n%s", source, told.Builder)
		}
		if strings.Contains(told.Tester, "771") != onlyHeldOut || (told.Blame == HeldOutFails) != onlyHeldOut {
			t.Errorf("%s: the tester is told:\n%s", source, told.Tester)
		}
	}
}

func TestAnAdvisoryGateTellsTheBuilderNothingOfHeldOutTests(t *testing.T) {
	f := judgetest.New(t, config.Config{Gates: map[string]config.Gate{
		"quotes-all":  {Run: "cat test/*; exit 1", Advisory: true},
		"quotes-some": {Run: "! grep -h 770 test/*", Advisory: true},
	}}, nil)
	f.Expect.HeldOut = []string{"test/hidden.test.js"}
	verdict, told := judged(f, f.Change(judgetest.RedTest, judgetest.Fix, hidden), gates.Own)
	if seen := fmt.Sprint(verdict.Results); !strings.Contains(seen, "771") {
		t.Errorf("the verdict lacks the gates' output: %s", seen)
	}
	if said := fmt.Sprint(told); !strings.Contains(said, "counts on") || strings.Contains(said, "771") || strings.Contains(said, "quotes-some") {
		t.Errorf("the builder is told: %s", said)
	}
}

func TestLintInTheTestersFilesGoesToTheTesterOnceTheTestsPass(t *testing.T) {
	f := judgetest.New(t, config.Config{Gates: map[string]config.Gate{"lint": {Run: "! grep -Hn 'counts on' test/*"}}}, nil)
	files, err := f.Workbench().Files(t.Context(), f.Change(judgetest.RedTest))
	f.Must(err)
	f.Expect.TesterFiles = map[string]string{"test/next.test.js": files["test/next.test.js"].Blob}
	if _, told := judged(f, f.Change(judgetest.RedTest, judgetest.Fix), "tests", "lint"); told.Blame != LintInTests || !strings.Contains(told.Tester, "test/next.test.js:2") {
		t.Errorf("with the fix: %+v", told)
	}
	if _, told := judged(f, f.Change(judgetest.RedTest), "tests", "lint"); told.Blame != NotTheTester || !strings.Contains(told.Builder, "Gate tests failed") {
		t.Errorf("without the fix: %+v", told)
	}
}

func TestOnlyAFindingThatTheCodeCannotResolveGoesBackEarly(t *testing.T) {
	for message, early := range map[string]bool{
		"F401 `sys` imported but unused":                                           false,
		"E501 line too long (99 > 88 characters)":                                  false,
		"F821 undefined name 'pytest'":                                             false,
		"error: Function is missing a type annotation  [no-untyped-def]":           false,
		"errcheck: Error return value is not checked\nTo see it: not found.":       false,
		`error: Module "calc" has no attribute "total"  [attr-defined]`:            true,
		"typecheck: undefined: Total":                                              true,
		"too many arguments in call to Sum":                                        true,
		"E0425: cannot find function `total`":                                      true,
		"error TS2554: Expected 1 arguments, but got 2.":                           true,
		"Unsafe call of an error typed value. (@typescript-eslint/no-unsafe-call)": true,
	} {
		if waitsForCode(message) != early {
			t.Errorf("%q: want %t", message, early)
		}
	}
}

func TestASentenceThatNamesAHeldOutTestIsDropped(t *testing.T) {
	names := HeldOutNames{"edges.test.js", "is 0. Or less"}
	const said = "Call sum. See edges.test.js for 7!\n- One is 0. Or less, it says.\n- Keep v1.2"
	if got := names.Scrub(said); got != "Call sum. \n\n- Keep v1.2" {
		t.Errorf("got %q", got)
	}
}

func TestTheBuilderHearsOfDifferencesButNotOfHeldOutInputs(t *testing.T) {
	if testenv.SandboxKind(t) == sandbox.None {
		t.Skip("the gate calls nothing without a sandbox")
	}
	f := judgetest.New(t, config.Config{}, nil)
	f.Expect.HeldOut = []string{"test/hidden.test.js"}
	source := "exports.double = (n) => n * 2;\nexports.next = (n) => { if (n === 0) null.zero; if (n > 1 && n % 7 === 1 && n % 11 === 1 && n % 10 === 1) null.high; return n + 1; };\n"
	verdict, told := judged(f, f.Change(judgetest.RedTest, hidden, judgetest.Files{"calc.js": source}), "tests", "behaviour-diff")
	if seen, said := fmt.Sprint(behaviour.Differences.Of(&verdict), verdict.LeftOut), fmt.Sprint(told); !strings.Contains(seen, "next(771)") || !strings.Contains(said, "next(0)") || strings.Contains(said, "771") {
		t.Errorf("the verdict is %s, and the builder is told %s", seen, said)
	}
}
