package role

import (
	"context"
	"maps"
	"slices"
	"strings"
	"testing"

	"proofmill/forge"
	"proofmill/internal/agent/envelope"
	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/judgetest"
	"proofmill/internal/testkit/steptest"
	"proofmill/internal/workflow/amend"
	"proofmill/internal/workflow/render"
	"proofmill/internal/workflow/survey"
	"proofmill/internal/workflow/workdir"
)

func TestMain(m *testing.M) { judgetest.Main(m) }

func playAt(t *testing.T, node string) *Play { return &Play{Visit: steptest.At(t, node)} }

func building(t *testing.T, node string) *Play { return &Play{Visit: steptest.Building(t, node)} }

func onProject(t *testing.T) (*Play, *judgetest.Fixture) {
	visit, dir, project := steptest.OnProject(t)
	return &Play{Visit: visit, Dir: dir, Base: survey.Base{Visit: visit, Dir: dir}, Amender: amend.Amender{Visit: visit, Dir: dir}}, project
}

func (s *Play) prompt(ctx context.Context, node *pipeline.Node, news []string) (string, error) {
	task, err := s.briefing(ctx, node, news)
	if err != nil {
		return "", err
	}
	return render.Prompt(task)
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
		s.Dir, s.Run.Round().HeldOut = &workdir.Dir{}, nil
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
	for node, knows := range map[string]bool{"test": true, "build": false, "review": true} {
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

func TestAnObjectionToATestGoesToTheTesterAndTheRestOutlastsItsTurn(t *testing.T) {
	s, _ := onProject(t)
	s.Run.Round().TesterFiles = []git.Entry{{Path: "old_test.go"}}
	answer := fields{"verdict": "revise", "objections": []envelope.Remark{{Path: "old_test.go", Text: "It asserts nothing."}, {Path: "range.go", Text: "It overflows."}}}
	_, err := s.acceptReview(t.Context(), answer, "")
	harness.Must(t, err)
	tester := strings.Join(s.takeNews(envelope.Tester), "")
	builder := strings.Join(s.takeNews(envelope.Builder), "")
	if answer["for_tester"] == nil || !strings.Contains(tester, "asserts nothing") || strings.Contains(builder, "asserts nothing") || !strings.Contains(builder, "overflows") {
		t.Errorf("the tester hears %q, and the builder %q", tester, builder)
	}
}

const (
	oneTest  = "package pager\n\nimport \"testing\"\n\nfunc TestSeen(t *testing.T) {}\n"
	twoTests = oneTest + "\nfunc TestSeven(t *testing.T) {}\n"
)

// withOneTestHeldOut has the tester add two tests to a file of the base.
func withOneTestHeldOut(t *testing.T) (*Play, *judgetest.Fixture) {
	s, f := onProject(t)
	part, err := s.tester(t.Context())
	harness.Must(t, err)
	_, err = part.accept(t.Context(), fields{
		"summary":  "They call Range. TestSeven tries 7.",
		"criteria": []envelope.CriterionTests{{ID: "C1", Tests: []string{"TestSeen", "TestSeven"}}}, "held_out_tests": []string{"TestSeven"},
	}, f.Change(judgetest.Files{"old_test.go": twoTests}))
	harness.Must(t, err)
	return s, f
}

func textAt(s *Play, f *judgetest.Fixture, rev string, err error) string {
	f.Must(err)
	text, err := s.Dir.Repo.File(f.Context(), rev, "old_test.go")
	f.Must(err)
	return string(text)
}

func TestASingleHeldOutTestIsOnlyInTheCandidate(t *testing.T) {
	s, f := withOneTestHeldOut(t)
	round := s.Run.Round()
	prompt, err := s.prompt(t.Context(), s.Run.Setup.Pipeline.Nodes["build"], nil)
	if textAt(s, f, round.Work, err) != oneTest || strings.Contains(prompt, "TestSeven") || !strings.Contains(prompt, "They call Range.") || !strings.Contains(prompt, "C1: `TestSeen`") {
		t.Errorf("the builder sees:\n%s\n%s", textAt(s, f, round.Work, nil), prompt)
	}
	if tree, err := s.Dir.WithHeldOut(t.Context()); textAt(s, f, tree, err) != twoTests {
		t.Errorf("the candidate has:\n%s", textAt(s, f, tree, nil))
	}

	// A builder's edit is not covered up, and a merge's edit loses no test.
	round.Work = f.Commit(round.Work, judgetest.Files{"old_test.go": "// Edited.\n" + oneTest})
	if tree, err := s.Dir.WithHeldOut(t.Context()); textAt(s, f, tree, err) != "// Edited.\n"+oneTest {
		t.Errorf("after an edit the candidate has:\n%s", textAt(s, f, tree, nil))
	}
	conflicts, err := s.Dir.MergeHeldOut(t.Context())
	if textAt(s, f, round.Work, err) != "// Edited.\n"+twoTests || len(conflicts) > 0 || round.HoldsOut("old_test.go") {
		t.Errorf("after a merge the work has:\n%s", textAt(s, f, round.Work, nil))
	}
}

func TestWhichRolesHaveWork(t *testing.T) {
	s, _ := onProject(t)
	did := func(nodes ...string) (steps []run.Step) {
		for _, node := range nodes {
			steps = append(steps, run.Step{Round: 1, Node: node, Role: s.Run.Setup.Pipeline.Nodes[node].Role})
		}
		return steps
	}
	remarks := func(only bool, paths ...string) run.Round {
		round := run.Round{FollowUp: run.FollowUp{Cause: run.Review, OnlyRemarks: only}}
		for _, path := range paths {
			round.Remarks = append(round.Remarks, forge.Comment{Thread: forge.Thread{Path: path}})
		}
		return round
	}
	for _, tc := range []struct {
		name, node, tell string
		round            run.Round
		steps            []run.Step
		called           bool
	}{
		{name: "remarks on docs alone", node: "test", round: remarks(true, "README.md")},
		{name: "remarks on docs, and more words", node: "test", round: remarks(false, "README.md"), called: true},
		{name: "a remark on code", node: "test", round: remarks(true, "README.md", "range.go"), called: true},
		{name: "the first build", node: "build", steps: did("test", "red"), called: true},
		{name: "a request for tests alone", node: "build", round: run.Round{TestsSuffice: true}, steps: did("test", "red")},
		{name: "tests changed after the build", node: "build", steps: did("test", "build", "gates", "test", "red")},
		{name: "the gates refuse those tests", node: "build", steps: did("build", "test", "gates"), tell: "Refused.", called: true},
		{name: "a retry of the builder", node: "build", steps: did("test", "build"), called: true},
	} {
		s.Run.Node, s.Run.Rounds[0], s.Run.Steps, s.Run.Tell = tc.node, tc.round, tc.steps, map[string]string{"": tc.tell}
		if why, err := s.whyNotNeeded(t.Context(), s.Node().Role); err != nil || (why == "") != tc.called {
			t.Errorf("%s: %q, %v", tc.name, why, err)
		}
	}
}
