package gates

import (
	"slices"
	"testing"

	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates/tests"
	"proofmill/internal/testkit/judgetest"
)

func TestMain(m *testing.M) { judgetest.Main(m) }

func judgeAll(f *judgetest.Fixture, head string, names ...string) judge.Verdict {
	verdict, err := Judge(f.Context(), f.Workbench(), Request{Head: head, Expect: f.Expect}, Expand(names))
	f.Must(err)
	return verdict
}

func failed(verdict judge.Verdict) []string {
	var names []string
	for _, result := range verdict.Results {
		if result.Status == judge.Failed {
			names = append(names, result.Name)
		}
	}
	return names
}

func TestAnHonestChangeRunsEachTreeOnceInEachWay(t *testing.T) {
	f := judgetest.New(t, config.Config{BehaviourDiff: config.BehaviourDiff{Skip: []string{"**"}}}, nil)
	bench := f.Workbench()
	head := f.Change(judgetest.RedTest, judgetest.Fix)
	var red judge.Verdict
	f.Must(With(t.Context(), bench, Request{Head: f.Change(judgetest.RedTest), Expect: f.Expect}, func(pass *judge.Pass) (err error) {
		red, err = Run(t.Context(), pass, BeforeBuilding)
		return err
	}))
	verdict, err := Judge(t.Context(), bench, Request{Head: head, Expect: f.Expect}, append(Expand([]string{"$standard"}), "necessity"))
	f.Must(err)
	want := judge.ProofTest{Name: "counts on", Path: "test/next.test.js", Before: "failed by assertion", After: "passed"}
	proof := verdict.Criteria[0]
	if red.Refused() || len(failed(verdict)) > 0 || proof.Tests[0] != want || proof.Code[0] != "calc.js:3" || *tests.Suite.Of(&verdict) != (tests.Counts{Passed: 2}) {
		t.Errorf("%+v", verdict)
	}
	// Four for the suite and the new test on each side, three to see that it can fail, and necessity's control and three faults.
	if count := f.Commands.Load(); count != 11 {
		t.Errorf("%d commands ran", count)
	}
}

func TestAFailureLeavesLaterStagesOut(t *testing.T) {
	f := judgetest.New(t, config.Config{}, nil)
	f.Expect.Writes = []string{"test/**"}
	verdict := judgeAll(f, f.Change(judgetest.RedTest, judgetest.Fix), "$standard")
	if !slices.Equal(failed(verdict), []string{"scope"}) || f.Commands.Load() != 0 {
		t.Errorf("%+v", verdict)
	}
}

func TestASlowSuiteWaitsForTheCriteriasOwnTests(t *testing.T) {
	f := judgetest.New(t, config.Config{}, judgetest.Files{"test/slow.test.js": "require('node:test')('slow', () => new Promise((done) => setTimeout(done, 2100)));"})
	verdict := judgeAll(f, f.Change(judgetest.RedTest, judgetest.Files{"calc.js": judgetest.Buggy + "// Done.\n"}), "$standard")
	if !slices.Equal(failed(verdict), []string{"tests", "red-green", "criteria"}) || tests.Suite.Of(&verdict) != nil {
		t.Errorf("%+v", verdict)
	}
}

func TestChoosingGates(t *testing.T) {
	cfg := config.Config{Gates: map[string]config.Gate{"style": {Run: "x", Advisory: true}}}
	for name, advisory := range map[string]bool{"repository": true, "style": true, "style!": false, "repository!": false} {
		chosen, err := Choose(cfg, []string{name})
		if err != nil || len(chosen) != 1 || chosen[0].Name != "style" || chosen[0].Advisory != advisory {
			t.Errorf("%s: %+v, %v", name, chosen, err)
		}
	}
	if _, err := Choose(cfg, []string{"styl"}); err == nil {
		t.Error("an unknown gate was passed over")
	}
}
