package amend

import (
	"slices"
	"testing"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/record/run"
	"proofmill/internal/testkit/judgetest"
	"proofmill/internal/testkit/steptest"
)

func TestMain(m *testing.M) { judgetest.Main(m) }

func TestAnAmendmentAsksOnlyForWhatIsNewAndMayBeGranted(t *testing.T) {
	visit, dir, _ := steptest.OnProject(t)
	s := Amender{Visit: visit, Dir: dir}
	nothingNew := []envelope.Need{{Path: "range.go"}, {Path: config.Path}}
	_, asked, err := s.Amend(t.Context(), run.Amendment{Files: slices.Clone(nothingNew), Criteria: []judge.Criterion{{ID: "C1"}}})
	if err != nil || asked {
		t.Fatalf("a person is asked for what is approved or protected: %+v, %v", s.Run.Plan().Amendment, err)
	}

	need := envelope.Need{Path: "pager.go"}
	got, asked, err := s.Amend(t.Context(), run.Amendment{Files: append(nothingNew, need)})
	if err != nil || !asked || got != (run.Pause{For: run.ForApproval}) {
		t.Fatalf("got %+v, %t, %v", got, asked, err)
	}
	plan := s.Run.Plan()
	if !slices.Equal(plan.Amendment.Files, []envelope.Need{need}) || !slices.Equal(plan.Body.Writes, []string{"range.go", "*_test.go", "pager.go"}) {
		t.Errorf("it asks for %+v, and would write %q", plan.Amendment.Files, plan.Body.Writes)
	}
	if s.Dir.InScope(need.Path) {
		t.Error("the file may be written before anybody approved")
	}
}
