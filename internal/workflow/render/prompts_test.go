package render

import (
	"proofmill/forge"
	"proofmill/internal/agent/envelope"
	"proofmill/internal/config"
	"proofmill/internal/judge"
	"proofmill/internal/record/brief"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/ruleset"
)

// taskAt is what every role is told at a node.
func taskAt(r run.Run, name string) Task {
	flow := r.Setup.Pipeline
	node := flow.Nodes[name]
	return Task{
		Role: node.Role, Method: flow.Prompts[node.PromptName()], Instructions: node.Instructions, Writes: node.Writes,
		Setup: r.Setup, Brief: r.Brief, Feedback: r.Feedback, Plan: r.Plan(),
		Tools: Tools{Tests: []string{r.Setup.Baseline.Command}, Registries: []string{"go MODULE"}},
	}
}

func (s *sheet) prompt(title string, task Task) {
	s.Helper()
	text, err := Prompt(task)
	s.add(title, text, err)
}

func rolePrompts(s *sheet) {
	const change = "--- a/range.go\n+++ b/range.go\n-\tfor n := first; n < last; n++ {\n+\tfor n := first; n <= last; n++ {"
	noBrief := func(r *run.Run) { r.Brief = brief.Brief{} }
	work := runOf(s.T, "strict", built)

	s.prompt("planner", taskAt(runOf(s.T, "default"), "plan"))
	s.prompt("planner, a second time, in a repository with a config", secondPlanner(s))
	s.prompt("tester", taskAt(runOf(s.T, "default", approved), "test"))

	recheck := taskAt(work, "recheck")
	recheck.TestFiles = []string{"range_test.go", "range_edges_test.go"}
	recheck.HeldOut, recheck.Proofs = work.Round().HeldOut, work.Round().Proofs
	s.prompt("tester, after a held-out test failed", recheck)
	mend := taskAt(work, "mend")
	checked := *mend.Setup
	checked.Linters, mend.Setup = foundLinters, &checked
	s.prompt("tester, with findings of the repository's checks", mend)

	s.prompt("tester, after mutants were missed", taskAt(work, "catch-faults"))

	builder := taskAt(work, "build")
	builder.TestFiles = []string{"range_test.go"}
	builder.TesterSaid, builder.Proofs = "The tests call `Range(first, last)`.", []envelope.CriterionTests{{ID: "C1", Tests: []string{"TestIncludesLast"}}}
	builder.Standing = work.StandingNotes()
	s.prompt("builder", builder)
	builder.Base, builder.Published = "1111111111111111", "2222222222222222"
	builder.Request = "maintainer: Guard against overflow."
	builder.Hints = []string{"Break out of the loop."}
	builder.News = []string{"A person approved what you asked for.", "The gates refused the work."}
	s.prompt("builder, after a review", builder)

	accustomed := taskAt(runOf(s.T, "default", built, customary), "build")
	accustomed.Tools.AppURL, accustomed.Tools.Unusable = "http://127.0.0.1:3000", []Unusable{{Command: "make lint", Why: "`make` is not installed"}}
	accustomed.Setup.Config.Generate = []config.Generator{{Run: "go generate ./...", Writes: []string{"*_string.go"}}}
	accustomed.Issue, accustomed.LocalGuidance = 7, "## From `pager/AGENTS.md`\n\nKeep functions short."
	s.prompt("builder, in a repository with customs", accustomed)

	answering := taskAt(runOf(s.T, "strict", planned), "research")
	answering.Question = &Question{Thread: forge.Thread{Path: "range.go", Line: 7}, Talk: []brief.Remark{{Author: "maintainer", Text: "Who calls this?"}}}
	s.prompt("scout, answering a question", answering)

	reviewer := taskAt(work, "review")
	reviewer.Diff = change
	judged := runOf(s.T, "default", withNewCrash, differing)
	reviewer.BuilderSaid, reviewer.Standing, reviewer.Verdict = work.Round().Summary, work.StandingNotes(), judged.Round().Verdict
	reviewer.HeldOut, reviewer.Proofs = work.Round().HeldOut, work.Round().Proofs
	s.prompt("reviewer", reviewer)
	followUp := taskAt(work, "test")
	followUp.Request, followUp.Base, followUp.Published = builder.Request, builder.Base, builder.Published
	s.prompt("tester, in a follow-up", followUp)
	again := taskAt(work, "review")
	again.Request, again.Base, again.Published = builder.Request, builder.Base, builder.Published
	again.LastReview, again.Again = new(envelope.Review{Summary: "An edge is open.", Objections: []envelope.Remark{{Path: "range.go", Text: "It overflows."}}}), "The builder worked."
	s.prompt("reviewer, in a follow-up and called again", again)
	s.prompt("reviewer, of a plan", taskAt(runOf(s.T, "strict", planned, weighed), "critique"))

	documenter := taskAt(work, "document")
	documenter.Diff, documenter.Writes = change, []string{"docs/**"}
	s.prompt("documenter", documenter)

	scout := taskAt(runOf(s.T, "strict"), "research")
	s.prompt("scout, researching", scout)
	s.prompt("scout, mapping", taskAt(runOf(s.T, "codemap", noBrief), "map"))
	s.prompt("scout, greeting", taskAt(runOf(s.T, "hello", noBrief), "greet"))
	s.prompt("scout, in a repository's own pipeline", ownScout(s))
	text, err := RecipePrompt(failedRecipe)
	s.add("scout, asked for a recipe", text, err)
}

var failedRecipe = Setback{Cause: "Set-up failed on the untouched base.", Output: "gen.go: no such file", Config: "setup: \"go mod download\"\n"}

func secondPlanner(s *sheet) Task {
	task := taskAt(runOf(s.T, "strict", planned, excused), "plan")
	task.Setup.Guidance = "Prefer table tests."
	task.Setup.Config = config.Config{
		Protected: []string{"vendor/**"},
		Gates:     map[string]config.Gate{"lint": {Run: "go vet ./..."}},
		Generate:  []config.Generator{{Run: "go generate ./...", Writes: []string{"*_string.go"}}},
	}
	task.Brief.Linked = []brief.Linked{{Number: 3, Title: "The last page is missing", Body: "Seen on the shop."}}
	task.Setback = &run.Stop{Reason: "Refused by `tests`.", Output: "TestReversed fails: got [3], want []"}
	task.Brief.Criteria = []string{includesLast.Text, staysEmpty.Text}
	task.Brief.Thread = []brief.Remark{{Author: "reporter", Text: marked}}
	task.Feedback = []brief.Remark{{Author: "maintainer", Text: "Keep the signature."}, {Author: "reporter", Text: "It is public."}}
	task.Research = []envelope.Report{{Summary: "One caller.", Notes: []envelope.Remark{
		{Topic: "Callers", Path: "pager.go", Line: 31, Text: "`Links` calls it."},
		{Text: "No test covers the bounds."},
	}}}
	return task
}

// ownScout has the role's plain prompt, which no built-in pipeline uses.
func ownScout(s *sheet) Task {
	rules, err := ruleset.Files{
		".proofmill/pipelines/ask.yml": []byte("description: Answer a question.\nnodes:\n  look: {role: scout, terminal: true}\n"),
	}.Read(nil)
	must(s.T, err)
	r := runOf(s.T, "default")
	r.Setup.Pipeline, err = rules.Load("ask")
	must(s.T, err)
	return taskAt(r, "look")
}

func notes(s *sheet) {
	note := func(name string, data any) {
		text, err := Note(name, data)
		s.add(name, text, err)
	}
	dispute := []envelope.Dispute{
		{Test: "TestReversed", Reason: "The request says nothing\nof reversed ranges."}, {Test: "TestEmpty", Reason: "It expects nil."},
	}
	note("correction", `the plan has no criterion "C9"`)
	note("too-large", "A changed file may be 20 MiB at most, and `debug.log` is 31 MiB.")
	note("refused", "tests: 1 test fails.\n```\nrange_test.go:18: got [3], want []")
	note("doubted", "C1: Its tests never run a changed function.")
	note("differences", "range.go:3: Range(1, 0). Before: []. Now: throws panic: out of range")
	note("command-failed", map[string]string{"Reason": "The command of the node `lint` exited with status 1.", "Command": "go vet ./...", "Output": "range.go:9: unreachable code"})
	note("advisories", []judge.Finding{
		{Gate: "health", Message: "1 function is too complex."},
		{Gate: "health", Path: "range.go", Line: 5, Message: "`Range` has a cognitive complexity of 23."},
	})
	note("missed", missedMutants)
	note("review", objection())
	for _, role := range []string{envelope.Tester, envelope.Builder, envelope.Documenter} {
		text, err := Note("rolled-back", run.Step{Role: role, RolledBack: []string{"pager.go", "go.mod"}})
		s.add("rolled-back, for the "+role, text, err)
	}
	note("dispute", dispute)
	note("disputed", dispute)
	note("amended", Amended{&run.Amendment{Files: []envelope.Need{{Path: "testdata/pages.json"}}, Criteria: []judge.Criterion{{ID: "C3"}}}, []string{"testdata/pages.json"}})
	note("linted", "Gate go-vet failed.\n- range_test.go:9: unreachable code")
	note("again", Again{Step: run.Step{Node: "build", Role: envelope.Builder, Summary: "Guard the bound"}})
	retried, err := Note("again", Again{Step: run.Step{Failed: true, Summary: "The builder exited with status 1."}, Own: true})
	s.add("again, after its own failure", retried, err)
	note("no-fragment", run.Fragments{Folder: "changelog.d"})
	note("relocked", []string{"go.mod", "go.sum"})
	note("regenerate-failed", "go: example.com/missing: no matching versions")
	note("recipe-failed", failedRecipe)
	note("setup-failed", "go: updates to go.mod needed")
	note("conflicts", []string{"range.go", "pager.go"})
	note("conflicts-remain", []string{"range.go", "pager.go"})
}
