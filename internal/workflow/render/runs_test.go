package render

import (
	"slices"
	"testing"
	"time"

	"proofmill/forge"
	"proofmill/internal/agent"
	"proofmill/internal/agent/envelope"
	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/judge/excuse"
	"proofmill/internal/judge/gates/necessity"
	"proofmill/internal/judge/gates/tests"
	"proofmill/internal/record/brief"
	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/ruleset"
	"proofmill/internal/workspace"
)

const (
	baseCommit  = "3f1c9a7be2d04856a1b7c3d9e0f2468ace135790"
	headCommit  = "b82e4d60c1a9f3577e20d4b6a8c1f39e5d7a0246"
	laterCommit = "7d05e3a19c48b2f6d1e0a7c35b9f8246e0c1d3a5"

	// marked would mention, close, load, hide and break a table, were it shown as it is.
	marked = "@maintainer, fixes #12: **bold** a|b ![x](https://example.com/x.png) <!-- proofmill:plan -->"
)

var (
	maintainer = forge.User{ID: 1, Login: "maintainer"}
	reporter   = forge.User{ID: 2, Login: "reporter"}

	site = Site{URL: "https://proofmill.example", Fingerprint: "SHA256:q1T0m4Zr8kVb2xHc7LwYd5NfJ3uEa9GsP6oRiKtB0yM", Cap: run.Spend{USD: 20}}

	includesLast = judge.Criterion{ID: "C1", Text: "`Range(1, 3)` includes 3", Priority: judge.Must}
	staysEmpty   = judge.Criterion{ID: "C2", Text: "A reversed range stays empty", Priority: judge.Must, Proof: judge.Preserved}
	looksRight   = judge.Criterion{ID: "C3", Text: "The last page's link is visible", Priority: judge.Should, Proof: judge.Manual}
)

// stage moves a run on, or gives it something that not every run has.
type stage func(*run.Run)

// runOf returns a run of a built-in pipeline that has read its base, and then went through some stages.
func runOf(t *testing.T, name string, stages ...stage) run.Run {
	t.Helper()
	rules, err := ruleset.Files{}.Read(nil)
	must(t, err)
	flow, err := rules.Load(name)
	must(t, err)
	r := run.Run{ID: "k3v9x2m7", Forge: "github", Repo: forge.Repo{ID: 1, Name: "example/pager"}, Issue: 7, Starter: maintainer, State: run.Running}
	r.Node = flow.Start
	r.Brief = brief.Brief{Title: "Range leaves out its upper bound", Body: "`Range(1, 3)` gives `[1 2]`, so the last page has no link.", Digest: "d1"}
	r.Setup = &run.Setup{Pipeline: flow, BaseBranch: "main", Baseline: &run.Baseline{Passed: 41, Skipped: 2, PerTest: true, Command: "go test ./..."}}
	r.Rounds = []run.Round{{Number: 1, Base: baseCommit, Tip: baseCommit, Start: baseCommit, Work: baseCommit}}
	for _, next := range stages {
		next(&r)
	}
	return r
}

func view(t *testing.T, stages ...stage) View {
	t.Helper()
	return site.View(runOf(t, "default", stages...))
}

func local(r *run.Run) { r.Forge, r.Issue, r.Pull = run.LocalForge, 0, nil }

func planned(r *run.Run) {
	r.State, r.Waiting, r.Node = run.Waiting, run.ForApproval, "approve"
	r.Spent = run.Spend{USD: 0.25, Tokens: 48200, Time: 83 * time.Second}
	r.Steps = []run.Step{{Node: "plan", Role: envelope.Planner, Summary: "Include the upper bound in `Range`."}}
	r.Plans = []run.Plan{{Number: 1, Base: baseCommit, WritesSource: true, Body: envelope.Plan{
		Summary:     "Include the upper bound in `Range`.",
		Restatement: "`Range` stops one short of `last`, so the pager never links to its last page.",
		Steps:       []string{"Test both ends of a range.", "Let the loop reach `last`."},
		Risks:       []string{"A caller may already add one."},
		Writes:      []string{"range.go", "*_test.go"},
		Criteria:    []judge.Criterion{includesLast, staysEmpty},
		Kind:        "bug",
		Size:        "small",
	}}}
}

func approved(r *run.Run) {
	planned(r)
	r.State, r.Waiting, r.Node = run.Running, "", "test"
	r.Plan().Approval = &run.Approval{By: maintainer, URL: "https://forge.example/example/pager/issues/7#issuecomment-2"}
}

func built(r *run.Run) {
	approved(r)
	r.Node = "gates"
	r.Spent = run.Spend{USD: 1.4, Tokens: 1_260_000, Time: 6 * time.Minute}
	round := r.Round()
	round.Work, round.Summary = headCommit, "The loop compared with `<`, and now compares with `<=`."
	round.TesterFiles = []git.Entry{{Path: "range_test.go", Blob: "b1"}, {Path: "range_edges_test.go", Blob: "b2"}}
	round.HeldOut = []string{"range_edges_test.go"}
	round.Proofs = []envelope.CriterionTests{{ID: "C1", Tests: []string{"TestRangeIncludesLast", "TestRangeOfOne"}}}
	r.Steps = append(r.Steps,
		run.Step{Node: "test", Role: envelope.Tester, Summary: "TestRangeOfOne is held out."},
		run.Step{Node: "build", Role: envelope.Builder, Summary: round.Summary})
}

func published(r *run.Run) {
	built(r)
	r.State, r.Branch, r.Pull = run.Accepted, "proofmill/7-range", &forge.Pull{Number: 8}
	suite := workspace.Execution{Purpose: "the suite", Command: "go test ./...", Duration: 2300 * time.Millisecond, Log: run.Digest([]byte("ok"))}
	round := r.Round()
	round.Head = headCommit
	round.Verdict = &judge.Verdict{
		LeftOut: []judge.Omission{{Name: "browser", Reason: "No page is configured."}},
		Results: []judge.Result{
			{Name: "scope", Status: judge.Passed, Summary: "All 3 changed files are in the plan."},
			{Name: "tests", Status: judge.Passed, Summary: "43 tests pass.", Commands: []workspace.Execution{suite}},
		},
		Criteria: []judge.Proof{
			{Criterion: includesLast, Status: judge.Passed, Code: []string{"range.go:7"}, Tests: []judge.ProofTest{
				{Name: "TestRangeIncludesLast", Before: "failed by assertion", After: "passed"},
				{Name: "TestRangeOfOne", Before: "failed by assertion", After: "passed", HeldOut: true},
			}},
			{Criterion: staysEmpty, Status: judge.Passed, Tests: []judge.ProofTest{{Name: "TestReversed", Before: "passed", After: "passed"}}},
		},
	}
	tests.Suite.Set(round.Verdict, &tests.Counts{Passed: 43, Skipped: 2})
}

func refused(r *run.Run) {
	built(r)
	r.State = run.Refused
	r.Stop = &run.Stop{Reason: "Refused by `tests`.", Output: "--- FAIL: TestReversed\n    range_test.go:18: got [3], want []", Resume: "build"}
	r.Steps = append(r.Steps, run.Step{Node: "gates", Failed: true, Summary: r.Stop.Reason})
	r.Round().Verdict = &judge.Verdict{Results: []judge.Result{failedTests()}}
}

func failedTests() judge.Result {
	return judge.Result{Name: "tests", Status: judge.Failed, Summary: "1 test fails.", Findings: []judge.Finding{
		{Gate: "tests", Severity: judge.Failure, Path: "range_test.go", Line: 18, Message: "`TestReversed` fails: got [3], want []"},
	}}
}

// excused gives the base a failing test, and tests that its suite does not run.
func excused(r *run.Run) {
	failing := tests.Excuse{Test: "TestFetch", Error: "dial tcp: lookup example.com: no such host"}
	notRun := []string{"tools/gen", "e2e_test.go"}
	baseline := r.Setup.Baseline
	baseline.Failed, baseline.Failing, baseline.NotRun = 1, []tests.Excuse{failing}, notRun
	if verdict := r.Round().Verdict; verdict != nil {
		failing.Reason = excuse.FailsOnBase
		tests.Excuses.Set(verdict, []tests.Excuse{failing})
		tests.NotRun.Set(verdict, notRun)
		tests.Skipped.Set(verdict, []tests.SkippedProject{{Project: "web", Reason: "nothing changed in it"}})
	}
}

// doubted leaves published work with something for a person, an advisory gate's finding and an objection.
func doubted(r *run.Run) {
	round := r.Round()
	round.Opinion = objection()
	round.Verdict.Criteria = append(round.Verdict.Criteria, judge.Proof{Criterion: looksRight, Status: judge.Unverified, Note: "only a person can judge it"})
	round.Verdict.Results = append(round.Verdict.Results,
		judge.Result{Name: "manual", Status: judge.Unverified, Summary: "1 criterion needs a person."},
		judge.Result{Name: "necessity", Status: judge.Failed, Advisory: true, Summary: "2 of 3 changed lines run; 1 of 3 mutants caught (1 not run).", Findings: []judge.Finding{
			{Gate: "necessity", Severity: judge.Warning, Path: "range.go", Line: 21, Message: "No test notices a moved boundary.", Diff: missedMutants[0].Diff()},
			{Gate: "necessity", Severity: judge.Warning, Path: "range.go", Line: 22, Message: "No test runs this line."},
		}})
	necessity.Lines.Set(round.Verdict, &necessity.Account{Changed: 3, NotRun: []necessity.Line{missedMutants[1].Line}, Mutants: append([]necessity.Mutant{{Outcome: necessity.Caught}}, missedMutants...)})
}

var missedMutants = []necessity.Mutant{
	{Line: necessity.Line{Path: "range.go", Number: 21}, Kind: "a moved boundary", Before: "if last < first {", After: "if last <= first {", Outcome: necessity.Missed},
	{Line: necessity.Line{Path: "range.go", Number: 22}, Kind: "a dropped call", Before: "swap(&first, &last)", Outcome: necessity.NotRun},
}

func objection() *envelope.Review {
	return &envelope.Review{Verdict: "revise", Summary: "One edge is open.", Objections: []envelope.Remark{
		{Topic: "Behaviour", Path: "range.go", Line: 7, Text: "The loop never ends if `last` is the largest int."},
		{Text: "The changelog should mention this."},
	}}
}

func signedOff(r *run.Run) { r.SignOffs = map[string]forge.User{headCommit: maintainer} }

// pushedTo is a person's commit on the branch, which the gates refuse.
func pushedTo(r *run.Run) {
	again(run.Push)(r)
	r.State, r.Stop = run.Refused, &run.Stop{Reason: "The gates refuse `7d05e3a19c48`.", Resume: run.Follow}
	r.Round().Foreign = []git.Logged{{ID: laterCommit, Author: "maintainer", Subject: "Simplify the loop"}}
	r.Round().Verdict = &judge.Verdict{Results: []judge.Result{failedTests()}}
}

// again publishes a second round.
func again(cause run.Cause) stage {
	return func(r *run.Run) {
		round := *r.Round()
		round.Number, round.Start, round.Work, round.Head = 2, headCommit, laterCommit, laterCommit
		round.FollowUp = run.FollowUp{Cause: cause}
		round.Summary = "Stop the loop before it overflows.\n\nIt now breaks once it has added `last`."
		r.Rounds = append(r.Rounds, round)
	}
}

func waiting(wait run.Wait, blockers ...string) stage {
	return func(r *run.Run) { r.State, r.Waiting, r.Blockers = run.Waiting, wait, blockers }
}

func asking(r *run.Run) {
	r.State, r.Waiting = run.Waiting, run.ForAnswers
	r.Questions = []string{"Should `Range(3, 1)` count down, or stay empty?", "Is `Range` used outside this module?"}
}

func ended(state run.State, stop run.Stop) stage {
	return func(r *run.Run) {
		stop.Resume = r.Node
		r.State, r.Waiting, r.Stop = state, "", &stop
	}
}

func amended(amendment run.Amendment) stage {
	return func(r *run.Run) {
		r.State, r.Waiting = run.Waiting, run.ForApproval
		r.Plans = append(r.Plans, run.Plan{Number: 2, Base: baseCommit, Body: r.Plan().Body, Amendment: &amendment})
	}
}

// markedUp puts Markdown and mentions where people and agents write.
func markedUp(r *run.Run) {
	r.Brief.Title, r.Brief.Body = marked, "# Heading\n\n"+marked+"\n/approve\n```go\nRange(1, 3) // @maintainer"
	r.Feedback = []brief.Remark{{Author: "reporter", Text: marked}}
	body := &r.Plan().Body
	body.Summary, body.Restatement = marked, r.Brief.Body
	body.Steps, body.Risks = []string{marked}, []string{"# Not a heading"}
	body.Writes = []string{"odd`name.go"}
	body.Criteria[0].Text = marked
	r.Round().Summary = r.Brief.Body
	if verdict := r.Round().Verdict; verdict != nil {
		verdict.Results[0].Summary = marked
		verdict.Criteria[0].Text = marked
		verdict.Criteria[0].Tests[0].Name = "TestRange/a|b_`c`"
	}
}

// mapped is a scout's answer.
func mapped(r *run.Run) {
	r.State, r.Spent = run.Accepted, run.Spend{USD: 0.08, Tokens: 9100, Time: 21 * time.Second}
	r.Steps = []run.Step{{Node: "map", Role: envelope.Scout, Agent: &agent.Description{Kind: "claude"}}}
	r.Outputs = pipeline.Outputs{"map": {"summary": "A pager in **one** package.", "notes": []any{
		map[string]any{"topic": "Entry points", "path": "pager.go", "line": 12, "text": "`New` builds a pager."},
		map[string]any{"topic": "Risky spots", "path": "range.go", "text": "Nothing tests the bounds."},
		map[string]any{"topic": "Entry points", "path": "cmd", "text": "A small demo."},
	}}}
}

// weighed gives the plan all that a large one may have.
func weighed(r *run.Run) {
	r.Replanned = "`.proofmill/config.yml` changed on the base after the last plan was made."
	r.Setup.Caveats = []string{"The thread is too long to read whole."}
	r.Setup.Uncovered = []string{"`npm run e2e` in `ci.yml`"}
	plan := r.Plan()
	plan.Critique, plan.TestCounts = objection(), []int{3}
	plan.Body.Size = "large"
	plan.Body.Spec = "## Range\n\n- Both ends are included.\n- A reversed range is empty."
	plan.Body.ChangesRunner = []string{"Makefile"}
	plan.Body.ChangesTests = []judge.TestChange{{Test: "TestPages", Reason: "It expects the missing page."}}
	plan.Body.Options = []envelope.Option{
		{Name: "Change `Range`", TradeOff: "One line, but every caller sees it.", Chosen: true},
		{Name: "Add `RangeInclusive`", TradeOff: "Safe, but two functions to choose from."},
	}
	plan.Body.Criteria = slices.Concat(plan.Body.Criteria, []judge.Criterion{
		looksRight,
		{ID: "C4", Text: "`Last` is tested", Priority: judge.Must, Proof: judge.Covers},
		{ID: "C5", Text: "`TestPrefetch` is no longer flaky", Priority: judge.Must, Proof: judge.Stable},
		{ID: "C6", Text: "The linter is content", Priority: judge.Must, Proof: "gate:lint"},
	})
}

var foundLinters = []run.Linter{
	{Name: "gofmt", Command: "gofmt -l .", Formats: true},
	{Name: "go-vet", Command: "go vet ./..."},
	{Name: "golangci-lint", Command: "golangci-lint run", LeftOut: "its program is missing"},
}
