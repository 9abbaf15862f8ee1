package judge_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/config"
	"proofmill/internal/judge"
)

var fix = files{"calc.js": fixed}

func TestAnHonestChangeRunsEachTreeOnce(t *testing.T) {
	f := newFixture(t, config.Config{}, nil)
	red, err := judge.SeeRed(t.Context(), f.workbench(), f.subject())
	f.check(err)
	f.wantFailed(red)
	s := f.subject(fix)
	v := f.judge(s, blocking...)
	f.wantFailed(v)
	want := judge.ProofTest{Name: "counts on", Path: "test/next.test.js", Before: "failed by assertion", After: "passed"}
	if v.Criteria[0].Tests[0] != want || *v.Suite != (judge.Counts{Passed: 2}) {
		t.Errorf("criteria %+v, suite %+v", v.Criteria, v.Suite)
	}
	if code := f.judge(s, "necessity").Criteria[0].Code; !slices.Equal(code, []string{"calc.js:3"}) {
		t.Errorf("the criterion's code is %q", code)
	}
	// A machine so busy that the suite seems slow runs the criterion's test first as well.
	if f.ran.count > 4 {
		t.Errorf("%d commands ran, for the base, the red test and the change", f.ran.count)
	}
}

func TestScope(t *testing.T) {
	f := newFixture(t, config.Config{Protected: []string{"migrations/**"}}, files{"old.txt": "old"})
	for path, content := range (files{"other.js": "1", "old.txt": "", "migrations/1.sql": "1", ".github/workflows/ci.yml": "1", "yarn.lock": "1"}) {
		s := f.subject(fix, files{path: content})
		s.Plan.Writes = []string{"calc.js", "test", "migrations", ".github"}
		v := f.judge(s, blocking...)
		if f.wantFailed(v, "scope"); v.Results[0].Findings[0].Path != path || len(v.LeftOut) == 0 {
			t.Errorf("%s: %+v", path, v)
		}
		s.Exempt = []string{path}
		f.wantFailed(f.judge(s, "scope"))
	}
}

func TestASecretInAnEarlierCommitIsFoundAndNotRepeated(t *testing.T) {
	f := newFixture(t, config.Config{}, nil)
	token := "ghp_" + "8Kq3ZxV7mB2nW9cR4t" + "Y6uJ1pL5sD0fG8hA3e"
	s := f.subject(files{"key.js": "// A key.\n" + token})
	s.Head = f.commit(s.Head, files{"key.js": ""})
	v := f.judge(s, "secrets")
	if f.wantFailed(v, "secrets"); strings.Contains(fmt.Sprint(v), token) || !strings.Contains(v.Feedback, "key.js:2") {
		t.Errorf("%+v", v)
	}
}

func TestMerge(t *testing.T) {
	f := newFixture(t, config.Config{}, nil)
	s := f.subject(fix)
	s.Tip = f.commit(s.Base, files{"other.js": "1"})
	f.wantFailed(f.judge(s, "merge"))
	s.Tip = f.commit(s.Base, files{"calc.js": strings.Replace(fixed, "+ 1", "- 1", 1)})
	f.wantFailed(f.judge(s, "merge"), "merge")
}

func TestTheTestersFilesCannotBeAltered(t *testing.T) {
	f := newFixture(t, config.Config{}, nil)
	s := f.subject(files{"test/next.test.js": nodeTest("counts on", "1", "1")})
	blob, err := f.bench.Repo.WriteBlob(t.Context(), []byte(redTest["test/next.test.js"]))
	f.check(err)
	s.TesterFiles = map[string]string{"test/next.test.js": blob}
	f.wantFailed(f.judge(s, blocking...), "test-integrity")
}

func TestHeldOutTestsReachOnlyTheTester(t *testing.T) {
	f := newFixture(t, config.Config{}, nil)
	for source, onlyHeldOut := range map[string]bool{
		"exports.double = (n) => n * 2;\nexports.next = () => 2;\n":                                           true,
		"exports.double = (n) => n * 2;\nexports.next = () => 0;\n":                                           false,
		"throw Error(require('fs').readdirSync('test').map((f) => require('fs').readFileSync('test/' + f)));": false,
	} {
		s := f.subject(files{"calc.js": source, "test/hidden.test.js": nodeTest("hidden case", "calc.next(770)", "771")})
		s.HeldOut, s.Proofs[0].Tests = []string{"test/hidden.test.js"}, []string{"counts on", "hidden case"}
		v := f.judge(s, blocking...)
		if !v.Refused() || !strings.Contains(v.Feedback, "C1") || strings.Contains(v.Feedback, "hidden") || strings.Contains(v.Feedback, "771") {
			t.Errorf("%s: the builder is told:\n%s", source, v.Feedback)
		}
		if strings.Contains(v.HeldOutFailure, "771") != onlyHeldOut {
			t.Errorf("%s: the tester is told:\n%s", source, v.HeldOutFailure)
		}
	}
}

func TestAnUndeclaredEditBecomesAnAmendment(t *testing.T) {
	f := newFixture(t, config.Config{}, nil)
	s := f.subject(files{"calc.js": strings.Replace(fixed, "* 2", "* 3", 1), "test/double.test.js": nodeTest("doubles", "calc.double(3)", "9")})
	v := f.judge(s, blocking...)
	if f.wantFailed(v, "test-integrity"); len(v.Undeclared) != 1 {
		t.Fatalf("undeclared: %+v", v.Undeclared)
	}
	s.Plan.ChangesTests = v.Undeclared
	f.wantFailed(f.judge(s, blocking...))
}

func TestASlowSuiteWaitsForTheCriteriasOwnTests(t *testing.T) {
	f := newFixture(t, config.Config{}, files{"test/slow.test.js": "require('node:test')('slow', () => new Promise((done) => setTimeout(done, 2100)));"})
	v := f.judge(f.subject(files{"calc.js": buggy + "// Done.\n"}), blocking...)
	if f.wantFailed(v, "tests", "red-green", "criteria"); v.Suite != nil {
		t.Errorf("the full suite ran: %+v", v.Suite)
	}
}

func TestACustomRunnerRunsOnlyTheSelectedTests(t *testing.T) {
	const run = "node --test --test-reporter=junit --test-reporter-destination=out.xml"
	f := newFixture(t, config.Config{Test: config.Test{Run: run, Select: run + " {files}", JUnit: "out.xml"}}, nil)
	v := f.judge(f.subject(fix), "red-green")
	if f.wantFailed(v); !strings.HasSuffix(v.Results[0].Commands[0].Command, "out.xml test/next.test.js") {
		t.Errorf("commands: %+v", v.Results[0].Commands)
	}
}

func TestTheRepositorysOwnGates(t *testing.T) {
	const sarif = `{"runs":[{"results":[{"ruleId":"R1","message":{"text":"Bad"},"locations":[{"physicalLocation":` +
		`{"artifactLocation":{"uri":"file://'$PWD'/calc.js"},"region":{"startLine":3}}}]}]}]}`
	f := newFixture(t, config.Config{Gates: map[string]config.Gate{
		"absent": {Run: "no-such-linter"},
		"fixer":  {Run: "echo > calc.js"},
		"style":  {Run: "grep -q '+ 1' calc.js || exit 0; echo '" + sarif + "' > out.sarif; exit 1", SARIF: "*.sarif", Advisory: true},
	}}, nil)
	s := f.subject(fix)
	v := f.judge(s, "repository")
	want := judge.Finding{Gate: "style", Severity: judge.Failure, Path: "calc.js", Line: 3, Message: "R1: Bad"}
	if f.wantFailed(v, "style"); v.Refused() || v.Results[0].Status != judge.Unverified || v.Results[2].Findings[0] != want {
		t.Errorf("%+v", v.Results)
	}
	if !f.judge(s, "style!").Refused() {
		t.Error("an advisory gate was not made blocking")
	}
	if _, err := judge.Judge(t.Context(), f.workbench(), s, []string{"styl"}); err == nil {
		t.Error("an unknown gate was passed over")
	}
}

func TestNecessityNamesWhatNoTestNotices(t *testing.T) {
	f := newFixture(t, config.Config{}, nil)
	v := f.judge(f.subject(files{"calc.js": "exports.spare = 1;\n" + fixed}), "necessity")
	if findings := v.Results[0].Findings; v.Refused() || len(findings) != 1 || findings[0].Line != 1 || !slices.Equal(v.Criteria[0].Code, []string{"calc.js:4"}) {
		t.Errorf("%+v", v)
	}
}

func TestNecessityTakesNoNoticeOfWhatFailsOnTheBaseToo(t *testing.T) {
	f := newFixture(t, config.Config{}, files{"package.json": `{"scripts": {"test": "node --test && false"}}`})
	v := f.judge(f.subject(files{"calc.js": "exports.spare = 1;\n" + fixed}), "necessity")
	if findings := v.Results[0].Findings; len(findings) != 1 || findings[0].Line != 1 {
		t.Errorf("%+v", v)
	}
}

func TestNecessityStopsAtItsBudget(t *testing.T) {
	f := newFixture(t, config.Config{Necessity: config.Necessity{Budget: 1}}, nil)
	if v := f.judge(f.subject(fix), "necessity"); v.Results[0].Status != judge.Unverified {
		t.Errorf("%+v", v)
	}
}

func TestExpandTestChanges(t *testing.T) {
	f := newFixture(t, config.Config{}, files{"test/zero.test.js": nodeTest("keeps zero", "calc.double(0)", "0")})
	var changes []envelope.TestChange
	for _, entry := range []string{"doubles", "test/zero.test.js", "test/**", "keeps*", "absent"} {
		changes = append(changes, envelope.TestChange{Test: entry})
	}
	counts, err := judge.ExpandTestChanges(t.Context(), f.workbench(), changes)
	if f.check(err); !slices.Equal(counts, []int{1, 1, 2, 1, 0}) {
		t.Errorf("counts = %v", counts)
	}
}

func TestABaseThatCannotBeSetUpIsAProblem(t *testing.T) {
	f := newFixture(t, config.Config{Setup: "echo no registry; exit 1"}, nil)
	baseline, err := f.workbench().Baseline(t.Context())
	if f.check(err); baseline.Problem == nil || !strings.Contains(baseline.Problem.Output, "no registry") {
		t.Fatalf("%+v", baseline)
	}
	if _, err := config.Parse([]byte(baseline.Problem.Config), nil); err != nil {
		t.Errorf("the config to paste is wrong: %v", err)
	}
}
