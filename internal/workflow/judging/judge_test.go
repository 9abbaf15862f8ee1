package judging

import (
	"strings"
	"testing"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/judge"
	"proofmill/internal/record/run"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/steptest"
	"proofmill/internal/workflow/feedback"
)

func building(t *testing.T, node string) Judge { return Judge{Visit: steptest.Building(t, node)} }

func TestTheSameFailureOnTheSameTreeIsLeftToAPerson(t *testing.T) {
	s := building(t, "gates")
	s.Record.RefusedBy = []string{"tests"}
	for i, step := range []struct {
		tree  string
		final bool
	}{{"a", false}, {"a", false}, {"b", false}, {"b", false}, {"b", true}} {
		outcome, err := s.Refuse(t.Context(), judge.Verdict{Tree: step.tree}, feedback.Feedback{Builder: "TestSeen fails with " + steptest.Secret})
		harness.Must(t, err)
		got, told := outcome.(*run.Failure), s.Run.Tell[""]
		if !got.Refused || got.Final != step.final {
			t.Errorf("refusal %d: got %+v, and the builder is told:\n%s", i+1, got, told)
		}
		if !strings.Contains(told, "TestSeen fails") || strings.Contains(told, steptest.Secret) {
			t.Errorf("refusal %d: the builder is told:\n%s", i+1, told)
		}
	}
}

func TestOnlyTheTesterHearsOfAHeldOutFailure(t *testing.T) {
	s := building(t, "gates")
	_, err := s.Refuse(t.Context(), judge.Verdict{}, feedback.Feedback{Builder: "C1 is not met.", Blame: feedback.HeldOutFails, Tester: "TestHidden: want 7"})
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
	outcome, err := s.Refuse(t.Context(), judge.Verdict{}, feedback.Feedback{})
	harness.Must(t, err)
	if got := outcome.(*run.Failure); !got.Final || got.Stop.Resume != run.Rebase {
		t.Errorf("got %+v", got)
	}
}

func TestWhenARefusalGoesToTheTester(t *testing.T) {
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
