package feedback

import (
	"fmt"
	"strings"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates"
	"proofmill/internal/testkit/judgetest"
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
