package node

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/record/run"
	"proofmill/internal/testkit/judgetest"
)

func TestMain(m *testing.M) { judgetest.Main(m) }

// onProject has an approved plan for a small Go project, on which nothing was written yet.
func onProject(t *testing.T) (*Session, *judgetest.Fixture) {
	f := judgetest.Of(t, config.Config{}, judgetest.Files{
		"go.mod":      "module pager\n",
		"range.go":    "package pager\n",
		"old_test.go": "package pager\n",
	})
	s, base := building(t, "test"), f.Options.Base
	s.repo, s.bench = f.Options.Repo, f.Workbench()
	s.r.Notes = map[string][]string{}
	s.r.Plan().Body.Writes = []string{"range.go", "*_test.go"}
	*s.r.Round() = run.Round{Number: 1, Base: base, Start: base, Work: base}
	return s, f
}

func TestHeldOutTestsReachNeitherTheBuildersFilesNorItsPrompt(t *testing.T) {
	s, f := onProject(t)
	part, err := s.tester(t.Context())
	must(t, err)
	tree, err := s.repo.Tree(t.Context(), f.Change(judgetest.Files{
		"seen_test.go":   "package pager // seen\n",
		"hidden_test.go": "package pager // hidden\n",
		"old_test.go":    "package pager // edited\n",
	}))
	must(t, err)
	answer := fields{
		"criteria": []envelope.CriterionTests{{ID: "C1", Tests: []string{"TestHidden"}}},
		// A file that the base has cannot be hidden.
		"held_out": []string{"./hidden_test.go", "old_test.go"},
	}
	_, err = part.accept(t.Context(), answer, tree)
	must(t, err)

	round := s.r.Round()
	files, err := s.bench.Files(t.Context(), round.Work)
	must(t, err)
	visible := slices.Sorted(maps.Keys(files))
	if !slices.Equal(visible, []string{"go.mod", "old_test.go", "range.go", "seen_test.go"}) || !slices.Equal(round.HeldOut, []string{"hidden_test.go"}) {
		t.Errorf("the work holds %q, and %q are held out", visible, round.HeldOut)
	}
	for node, knows := range map[string]bool{"test": true, "build": false, "review": false} {
		prompt, err := s.prompt(t.Context(), s.r.Setup.Pipeline.Nodes[node], nil)
		must(t, err)
		if strings.Contains(prompt, "hidden_test.go") != knows || strings.Contains(prompt, "TestHidden") != knows || !strings.Contains(prompt, "seen_test.go") {
			t.Errorf("the prompt at %s:\n%s", node, prompt)
		}
	}
}

func TestAnAmendmentAsksOnlyForWhatIsNewAndMayBeGranted(t *testing.T) {
	s, _ := onProject(t)
	nothingNew := []envelope.Need{{Path: "range.go"}, {Path: config.Path}}
	_, asked, err := s.amend(t.Context(), run.Amendment{Files: slices.Clone(nothingNew), Criteria: []judge.Criterion{{ID: "C1"}}})
	if err != nil || asked {
		t.Fatalf("a person is asked for what is approved or protected: %+v, %v", s.r.Plan().Amendment, err)
	}

	need := envelope.Need{Path: "pager.go"}
	got, asked, err := s.amend(t.Context(), run.Amendment{Files: append(nothingNew, need)})
	if err != nil || !asked || got.Wait != run.ForApproval {
		t.Fatalf("got %+v, %t, %v", got, asked, err)
	}
	plan := s.r.Plan()
	if !slices.Equal(plan.Amendment.Files, []envelope.Need{need}) || !slices.Equal(plan.Body.Writes, []string{"range.go", "*_test.go", "pager.go"}) {
		t.Errorf("it asks for %+v, and would write %q", plan.Amendment.Files, plan.Body.Writes)
	}
	if s.inScope(need.Path) {
		t.Error("the file may be written before anybody approved")
	}
}

func TestAScoutMayCiteOnlyPlacesThatExist(t *testing.T) {
	s, _ := onProject(t)
	for _, tc := range []struct {
		place envelope.Remark
		want  string
	}{
		{envelope.Remark{Path: "./range.go", Line: 1}, ""},
		{envelope.Remark{Path: "."}, ""},
		{envelope.Remark{Path: "range.go", Line: 2}, `"range.go" has no line 2`},
		{envelope.Remark{Path: "range"}, `"range" is not in the repository`},
	} {
		if err := s.checkReport(t.Context(), fields{"notes": []envelope.Remark{tc.place}}); !says(err, tc.want) {
			t.Errorf("%+v: got %v, want %q", tc.place, err, tc.want)
		}
	}
}
