package role

import (
	"slices"
	"strings"
	"testing"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/record/run"
	"proofmill/internal/testkit/harness"
)

type fields = map[string]any

func TestWhichPlansGoBackToThePlanner(t *testing.T) {
	criteria := func(list ...judge.Criterion) fields { return fields{"summary": "Fix it", "criteria": list} }
	for _, tc := range []struct {
		name string
		plan fields
		want string
	}{
		{"a plain plan", fields{"summary": "Fix it", "writes": []string{"src/**"}}, ""},
		{"only questions", fields{"questions": []string{"Why?"}}, ""},
		{"a blank summary", fields{"summary": " \n"}, "summary is blank"},
		{"a version that is an option", fields{"summary": "Release", "version": "--force"}, "cannot name a tag"},
		{"a path outside the repository", fields{"summary": "Fix it", "writes": []string{"../x"}}, "../x"},
		{"a scope too long to show", fields{"summary": "Fix it", "writes": slices.Repeat([]string{"src/file.go"}, 2000)}, "use globs"},
		{"one id twice", criteria(judge.Criterion{ID: "C1"}, judge.Criterion{ID: "C1"}), "not a short name of its own"},
		{"the repository's gate", criteria(judge.Criterion{ID: "C1", Proof: "gate:lint"}), ""},
		{"a gate that it lacks", criteria(judge.Criterion{ID: "C1", Proof: "gate:types"}), `unknown proof "gate:types"`},
	} {
		s := playAt(t, "plan")
		s.Run.Setup.Config.Gates = map[string]config.Gate{"lint": {Run: "make lint"}}
		if err := s.checkPlan(t.Context(), tc.plan); !says(err, tc.want) {
			t.Errorf("%s: got %v, want %q", tc.name, err, tc.want)
		}
	}
}

func TestAnswersThatMakeNoPlan(t *testing.T) {
	for _, tc := range []struct {
		name   string
		plan   fields
		want   run.Outcome
		reason string // empty if planning starts again
	}{
		{"questions", fields{"questions": []string{"Why?"}, "writes": []string{"a.go"}}, run.Pause{For: run.ForAnswers, Resume: run.Prepare}, ""},
		{"large work moves to its pipeline", fields{"size": "large", "writes": []string{"a.go"}}, run.Goto{Node: run.Prepare}, ""},
		{"no change", fields{"no_change": "It already works."}, nil, "Nothing was changed: It already works."},
		{"only protected files", fields{"writes": []string{config.Path}}, nil, "needs only protected files"},
	} {
		s := playAt(t, "plan")
		s.Run.Setup.Config.Large = "strict"
		got, err := s.acceptPlan(t.Context(), tc.plan, "")
		harness.Must(t, err)
		right := got == tc.want
		if failure, failed := got.(*run.Failure); failed && tc.want == nil {
			right = failure.Final && strings.Contains(failure.Stop.Reason, tc.reason) && failure.Stop.Resume == run.Prepare
		}
		if !right || len(s.Run.Plans) > 0 {
			t.Errorf("%s: got %+v, plans %v", tc.name, got, s.Run.Plans)
		}
	}
}

func TestAPipelineThatAPersonChoseIsKeptForLargeWork(t *testing.T) {
	for name, choose := range map[string]func(*run.Run){
		"by a label":     func(r *run.Run) { r.Requested = "default" },
		"in the brief":   func(r *run.Run) { r.Brief.Pipeline = "default" },
		"for large work": func(r *run.Run) { r.Setup.Config.Large = "default" },
	} {
		s := playAt(t, "plan")
		s.Run.Setup.Config.Large = "strict"
		choose(&s.Run)
		if s.escalates(envelope.Plan{Size: "large"}) {
			t.Errorf("the pipeline chosen %s is left", name)
		}
	}
}

func TestAPlansScopeIsTidiedAndLosesWhatIsProtected(t *testing.T) {
	s := playAt(t, "plan")
	s.Run.Setup.Config.Protected = []string{"vendor/**"}
	s.Node().AddsWrites = []string{"CHANGELOG.md"}
	plan := envelope.Plan{Writes: []string{"./src/a.go", "/src/a.go", "vendor/x.go", "src/../.proofmill/config.yml", "."}}
	s.shape(&plan)
	if want := []string{"src/a.go", "**", "CHANGELOG.md"}; !slices.Equal(plan.Writes, want) {
		t.Errorf("writes = %q, want %q", plan.Writes, want)
	}
	if risks := strings.Join(plan.Risks, "\n"); !strings.Contains(risks, "`vendor/x.go`") || !strings.Contains(risks, "`.proofmill/config.yml`") {
		t.Errorf("the reader is not told: %q", risks)
	}
}

func TestTheBriefsCriteriaStandWordForWord(t *testing.T) {
	needed := func(id, text string) judge.Criterion {
		return judge.Criterion{ID: id, Text: text, Priority: judge.Must}
	}
	wished := func(id, text string) judge.Criterion {
		return judge.Criterion{ID: id, Text: text, Priority: judge.Should}
	}
	type list = []judge.Criterion
	own := []string{"It adds.", "It is fast."}
	for _, tc := range []struct {
		name          string
		planned, want list
	}{
		{"left out", nil, list{needed("C1", own[0]), needed("C2", own[1])}},
		{"weakened", list{wished("C1", "It mostly adds"), wished("C2", own[1])}, list{needed("C1", own[0]), needed("C2", own[1])}},
		{"reordered and respelt", list{needed("A", "it is FAST"), needed("B", "it adds")}, list{needed("A", own[1]), needed("B", own[0])}},
		{"one left out, and its id taken", list{needed("C2", own[1])}, list{needed("C2", own[1]), needed("C3", own[0])}},
		{"the planner's own follow", list{needed("C1", own[0]), needed("C2", own[1]), wished("C3", "It logs")}, list{needed("C1", own[0]), needed("C2", own[1]), wished("C3", "It logs")}},
	} {
		if got := withOwnCriteria(tc.planned, own); !slices.Equal(got, tc.want) {
			t.Errorf("%s: got %+v, want %+v", tc.name, got, tc.want)
		}
	}
}
