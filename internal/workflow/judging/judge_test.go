package judging

import (
	"reflect"
	"strings"
	"testing"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/judge"
	"proofmill/internal/record/run"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/steptest"
)

func building(t *testing.T, node string) Judge { return Judge{Visit: steptest.Building(t, node)} }

func TestTheSameFailureIsSaidTwiceAndThenLeftToAPerson(t *testing.T) {
	s := building(t, "gates")
	s.Record.RefusedBy = []string{"tests"}
	for i, step := range []struct {
		tree        string
		rule, final bool
	}{{"a", false, false}, {"a", true, false}, {"b", false, false}, {"b", true, false}, {"b", true, true}} {
		outcome, err := s.Refuse(t.Context(), judge.Verdict{Tree: step.tree, Feedback: "TestSeen fails with " + steptest.Secret})
		harness.Must(t, err)
		got, told := outcome.(*run.Failure), s.Run.Tell[""]
		if !got.Refused || got.Final != step.final || strings.Contains(told, "same failure as last time") != step.rule {
			t.Errorf("refusal %d: got %+v, and the builder is told:\n%s", i+1, got, told)
		}
		if !strings.Contains(told, "TestSeen fails") || strings.Contains(told, steptest.Secret) {
			t.Errorf("refusal %d: the builder is told:\n%s", i+1, told)
		}
	}
}

func TestOnlyTheTesterHearsOfAHeldOutFailure(t *testing.T) {
	s := building(t, "gates")
	_, err := s.Refuse(t.Context(), judge.Verdict{Feedback: "C1 is not met.", HeldOutFailure: "TestHidden: want 7"})
	harness.Must(t, err)
	if !s.Run.Round().Rechecking || !strings.Contains(s.Run.Tell[envelope.Tester], "want 7") {
		t.Errorf("the tester is not asked to look: %q", s.Run.Tell)
	}
	for role, told := range s.Run.Tell {
		if role != envelope.Tester && strings.Contains(told, "TestHidden") {
			t.Errorf("the role %q is told:\n%s", role, told)
		}
	}
}

func TestAConflictGoesToNoAgent(t *testing.T) {
	s := building(t, "gates")
	s.Record.RefusedBy = []string{"merge"}
	outcome, err := s.Refuse(t.Context(), judge.Verdict{})
	harness.Must(t, err)
	if got := outcome.(*run.Failure); !got.Final || got.Stop.Resume != run.Rebase {
		t.Errorf("got %+v", got)
	}
}

func TestWhenARefusalIsTheTestersFault(t *testing.T) {
	for _, tc := range []struct {
		name, gate  string
		named, want bool
	}{
		{"no test is named", "criteria", false, true},
		{"a named test fails", "criteria", true, false},
		{"another gate refuses", "scope", false, false},
	} {
		s := building(t, "gates")
		s.Record.RefusedBy = []string{tc.gate}
		if !tc.named {
			s.Run.Round().Proofs[0].Tests = nil
		}
		if got := s.untested(); got != tc.want {
			t.Errorf("%s: got %t", tc.name, got)
		}
	}
}

func TestALaterVerdictReplacesOnlyWhatItJudged(t *testing.T) {
	proof := func(status judge.Status, code ...string) []judge.Proof {
		return []judge.Proof{{Criterion: judge.Criterion{ID: "C1"}, Status: status, Code: code}}
	}
	tests, criteria := judge.Result{Name: "tests", Status: judge.Passed}, judge.Result{Name: "criteria", Status: judge.Passed}
	necessity, testsAgain := judge.Result{Name: "necessity", Status: judge.Failed}, judge.Result{Name: "tests", Status: judge.Unverified}
	leftOut := []judge.Omission{{Name: "necessity"}}
	for _, tc := range []struct {
		name        string
		later, want judge.Verdict
	}{
		{
			"another gate adds the code behind a criterion",
			judge.Verdict{Results: []judge.Result{necessity}, Criteria: proof(judge.Unverified, "a.go:7")},
			judge.Verdict{
				Results: []judge.Result{tests, criteria, necessity}, LeftOut: []judge.Omission{}, Criteria: proof(judge.Passed, "a.go:7"),
				Suite: &judge.Counts{Passed: 3}, Excused: []string{"TestOld"}, NotRun: []string{"tools"},
			},
		},
		{
			"the tests are judged again, and excuse nothing",
			judge.Verdict{Results: []judge.Result{testsAgain}, Suite: &judge.Counts{Passed: 4}},
			judge.Verdict{Results: []judge.Result{criteria, testsAgain}, LeftOut: leftOut, Criteria: proof(judge.Passed), Suite: &judge.Counts{Passed: 4}},
		},
	} {
		got := judge.Verdict{
			Results: []judge.Result{tests, criteria}, LeftOut: []judge.Omission{{Name: "necessity"}}, Criteria: proof(judge.Passed),
			Suite: &judge.Counts{Passed: 3}, Excused: []string{"TestOld"}, NotRun: []string{"tools"},
		}
		Combine(&got, tc.later)
		if !reflect.DeepEqual(got, tc.want) {
			t.Errorf("%s:\n got %+v\nwant %+v", tc.name, got, tc.want)
		}
	}
}
