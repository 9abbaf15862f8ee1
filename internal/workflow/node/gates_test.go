package node

import (
	"reflect"
	"strings"
	"testing"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/record/run"
)

// building has an approved plan, and the tester's work with one file held out.
func building(t *testing.T, node string) *Session {
	s := sessionAt(t, node)
	body := envelope.Plan{Summary: "Fix it", Criteria: []judge.Criterion{{ID: "C1", Priority: judge.Must}}}
	s.r.Plans = []run.Plan{{Number: 1, Body: body, Posted: "digest", Approval: &run.Approval{}}}
	round := s.r.Round()
	round.TesterFiles = []git.Entry{{Path: "seen_test.go", Blob: "1"}, {Path: "hidden_test.go", Blob: "2"}}
	round.HeldOut = []string{"hidden_test.go"}
	round.Proofs = []envelope.CriterionTests{{ID: "C1", Tests: []string{"TestHidden"}}}
	return s
}

func TestTheSameFailureIsSaidTwiceAndThenLeftToAPerson(t *testing.T) {
	s := building(t, "gates")
	s.step.RefusedBy = []string{"tests"}
	for i, step := range []struct {
		tree        string
		rule, final bool
	}{{"a", false, false}, {"a", true, false}, {"b", false, false}, {"b", true, false}, {"b", true, true}} {
		got, err := s.refuse(t.Context(), judge.Verdict{Tree: step.tree, Feedback: "TestSeen fails with " + secret})
		must(t, err)
		told := s.r.Tell[""]
		if !got.Refused || got.Final != step.final || strings.Contains(told, "same failure as last time") != step.rule {
			t.Errorf("refusal %d: got %+v, and the builder is told:\n%s", i+1, got, told)
		}
		if !strings.Contains(told, "TestSeen fails") || strings.Contains(told, secret) {
			t.Errorf("refusal %d: the builder is told:\n%s", i+1, told)
		}
	}
}

func TestOnlyTheTesterHearsOfAHeldOutFailure(t *testing.T) {
	s := building(t, "gates")
	_, err := s.refuse(t.Context(), judge.Verdict{Feedback: "C1 is not met.", HeldOutFailure: "TestHidden: want 7"})
	must(t, err)
	if !s.r.Round().Rechecking || !strings.Contains(s.r.Tell[envelope.Tester], "want 7") {
		t.Errorf("the tester is not asked to look: %q", s.r.Tell)
	}
	for role, told := range s.r.Tell {
		if role != envelope.Tester && strings.Contains(told, "TestHidden") {
			t.Errorf("the role %q is told:\n%s", role, told)
		}
	}
}

func TestAConflictGoesToNoAgent(t *testing.T) {
	s := building(t, "gates")
	s.step.RefusedBy = []string{"merge"}
	got, err := s.refuse(t.Context(), judge.Verdict{})
	if err != nil || !got.Final || got.Stop.Resume != run.Rebase {
		t.Errorf("got %+v, stop %+v, %v", got, got.Stop, err)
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
		s.step.RefusedBy = []string{tc.gate}
		if !tc.named {
			s.r.Round().Proofs[0].Tests = nil
		}
		if got := s.untested(); got != tc.want {
			t.Errorf("%s: got %t", tc.name, got)
		}
	}
}

func TestWhichTestersAnswersGoBack(t *testing.T) {
	proves := func(id string) []envelope.CriterionTests { return []envelope.CriterionTests{{ID: id}} }
	for _, tc := range []struct {
		name   string
		answer fields
		want   string
	}{
		{"the plan's criterion", fields{"criteria": proves("C1")}, ""},
		{"an unknown criterion", fields{"criteria": proves("C2")}, `the plan has no criterion "C2"`},
		{"one that it proposes", fields{"criteria": proves("C2"), "new_criteria": []judge.Criterion{{ID: "C2"}}}, ""},
		{"a held-out file outside the repository", fields{"held_out": []string{"../x_test.go"}}, "../x_test.go"},
	} {
		if err := building(t, "test").checkTests(t.Context(), tc.answer); !says(err, tc.want) {
			t.Errorf("%s: got %v, want %q", tc.name, err, tc.want)
		}
	}
}

func TestAReviewIsOfThePlanUntilThatIsPosted(t *testing.T) {
	for _, posted := range []string{"", "digest"} {
		s := building(t, "review")
		s.r.Plan().Posted = posted
		_, err := s.acceptReview(t.Context(), fields{"verdict": "revise", "summary": "An edge is open."}, "")
		must(t, err)
		critique, opinion := s.r.Plan().Critique != nil, s.r.Round().Opinion != nil
		if critique != (posted == "") || opinion == critique || !strings.Contains(s.r.Tell[envelope.Builder], "An edge is open.") {
			t.Errorf("posted %q: critique %t, opinion %t, told %q", posted, critique, opinion, s.r.Tell)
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
		combine(&got, tc.later)
		if !reflect.DeepEqual(got, tc.want) {
			t.Errorf("%s:\n got %+v\nwant %+v", tc.name, got, tc.want)
		}
	}
}
