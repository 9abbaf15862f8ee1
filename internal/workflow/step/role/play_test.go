package role

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/judge"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/judgetest"
	"proofmill/internal/testkit/steptest"
	"proofmill/internal/workflow/amend"
	"proofmill/internal/workflow/survey"
)

func TestMain(m *testing.M) { judgetest.Main(m) }

func playAt(t *testing.T, node string) *Play { return &Play{Visit: steptest.At(t, node)} }

func building(t *testing.T, node string) *Play { return &Play{Visit: steptest.Building(t, node)} }

func onProject(t *testing.T) (*Play, *judgetest.Fixture) {
	visit, dir, project := steptest.OnProject(t)
	return &Play{Visit: visit, Dir: dir, Base: survey.Base{Visit: visit, Dir: dir}, Amender: amend.Amender{Visit: visit, Dir: dir}}, project
}

// says reports whether an error holds some words, or is nil if there are none.
func says(err error, want string) bool {
	if err == nil {
		return want == ""
	}
	return want != "" && strings.Contains(err.Error(), want)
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
		s.Run.Plan().Posted = posted
		_, err := s.acceptReview(t.Context(), fields{"verdict": "revise", "summary": "An edge is open."}, "")
		harness.Must(t, err)
		critique, opinion := s.Run.Plan().Critique != nil, s.Run.Round().Opinion != nil
		if critique != (posted == "") || opinion == critique || !strings.Contains(s.Run.Tell[envelope.Builder], "An edge is open.") {
			t.Errorf("posted %q: critique %t, opinion %t, told %q", posted, critique, opinion, s.Run.Tell)
		}
	}
}

func TestHeldOutTestsReachNeitherTheBuildersFilesNorItsPrompt(t *testing.T) {
	s, f := onProject(t)
	part, err := s.tester(t.Context())
	harness.Must(t, err)
	tree, err := s.Dir.Repo.Tree(t.Context(), f.Change(judgetest.Files{
		"seen_test.go":   "package pager // seen\n",
		"hidden_test.go": "package pager // hidden\n",
		"old_test.go":    "package pager // edited\n",
	}))
	harness.Must(t, err)
	answer := fields{
		"criteria": []envelope.CriterionTests{{ID: "C1", Tests: []string{"TestHidden"}}},
		// A file that the base has cannot be hidden.
		"held_out": []string{"./hidden_test.go", "old_test.go"},
	}
	_, err = part.accept(t.Context(), answer, tree)
	harness.Must(t, err)

	round := s.Run.Round()
	files, err := s.Dir.Bench.Files(t.Context(), round.Work)
	harness.Must(t, err)
	visible := slices.Sorted(maps.Keys(files))
	if !slices.Equal(visible, []string{"go.mod", "old_test.go", "range.go", "seen_test.go"}) || !slices.Equal(round.HeldOut, []string{"hidden_test.go"}) {
		t.Errorf("the work holds %q, and %q are held out", visible, round.HeldOut)
	}
	for node, knows := range map[string]bool{"test": true, "build": false, "review": false} {
		prompt, err := s.prompt(t.Context(), s.Run.Setup.Pipeline.Nodes[node], nil)
		harness.Must(t, err)
		if strings.Contains(prompt, "hidden_test.go") != knows || strings.Contains(prompt, "TestHidden") != knows || !strings.Contains(prompt, "seen_test.go") {
			t.Errorf("the prompt at %s:\n%s", node, prompt)
		}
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
