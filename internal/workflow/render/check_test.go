package render

import (
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates/behaviour"
	"proofmill/internal/judge/gates/necessity"
	"proofmill/internal/judge/gates/tests"
	"proofmill/internal/record/run"
)

func checking(r *run.Run) {
	r.State, r.Check = run.Running, &run.Check{Head: headCommit, Against: "main", Binding: true}
	r.Rounds = []run.Round{{Number: 1, Base: baseCommit, Tip: baseCommit, Start: headCommit}}
}

func checked(results ...judge.Result) stage {
	return func(r *run.Run) {
		checking(r)
		r.State, r.Round().Head = run.Accepted, headCommit
		r.Round().Verdict = &judge.Verdict{Results: append([]judge.Result{{Name: "secrets", Status: judge.Passed, Summary: "No commit adds a secret."}}, results...)}
		tests.Suite.Set(r.Round().Verdict, &tests.Counts{Passed: 12})
	}
}

func claimed(r *run.Run) {
	verdict := r.Round().Verdict
	necessity.Lines.Set(verdict, &necessity.Account{Changed: 3, Mutants: missedMutants})
	verdict.Criteria = []judge.Proof{{
		Status: judge.Passed, Fails: "with wrong results from Range", Tests: []judge.ProofTest{{Name: "TestRangeIncludesLast", Before: "failed by assertion", After: "passed"}},
	}}
}

var newCrash = judge.Result{Name: "behaviour-diff", Status: judge.Unverified, Summary: "A person must look at 2 differences that no test shows.", Findings: []judge.Finding{{
	Gate: "behaviour-diff", Severity: judge.Warning, Path: "range.go", Line: 3, Message: "Range(1, 0). Before: []. Now: throws panic: out of range",
}}}

var withNewCrash = checked(newCrash)

func differing(r *run.Run) {
	behaviour.Differences.Set(r.Round().Verdict, []behaviour.Difference{
		{ID: "4be1c07a", Kind: behaviour.Crash, Call: "Range(1, 0)", Before: "[]", After: "panic: out of range", NeedsPerson: true},
		{Kind: behaviour.SameCrash, Call: "Step(0)", Before: "does not end", After: "does not end", NeedsPerson: true},
		{Kind: behaviour.Value, Call: "Name(\"`|@everyone\")", Before: `"<b>"`, After: `""`},
	})
	behaviour.Extent.Set(r.Round().Verdict, &behaviour.Coverage{Functions: 3, Inputs: 412, NotCompared: []behaviour.Uncompared{{Function: "New", Reason: "its parameters changed"}}})
}

func counted(counts *tests.Counts) stage {
	return func(r *run.Run) { tests.Suite.Set(r.Round().Verdict, counts) }
}

var (
	noTests    = judge.Result{Name: "tests", Status: judge.Unverified, Summary: "No tests were found."}
	editedTest = judge.Result{Name: "test-integrity", Status: judge.Unverified, Summary: "Existing tests, or the way they run, changed.", Findings: []judge.Finding{{
		Gate: "test-integrity", Severity: judge.Warning, Path: "a, b: 50%_test.go", Line: 4,
		Message: "Test[@everyone](x) was edited. Its old version still passes.", Diff: "- want(2)\n+ ::error::want(3)",
	}}}
	missedMutant = judge.Result{Name: "necessity", Advisory: true, Status: judge.Failed, Summary: "1 of 2 mutants caught.", Findings: []judge.Finding{{
		Gate: "necessity", Severity: judge.Warning, Path: "range.go", Line: 7, Message: "No test notices a moved boundary.", Diff: "- a <= b\n+ a < b",
	}}}
)

func checks(s *sheet) {
	add := func(title string, stages ...stage) {
		v := view(s.T, stages...)
		check, err := v.CheckRun()
		s.check(title, check, err)
		s.render(title+", in a terminal", "check-text", v.ForTerminal())
	}
	add("at work", checking)
	add("clean", checked(missedMutant), claimed)
	add("against a commit", checked(), func(r *run.Run) { r.Check.Against = r.Round().Tip })
	add("for review", checked(editedTest), func(r *run.Run) { r.Setup.Config.Approval.NotAuthor = true })
	add("for review, where nothing waits for it", checked(editedTest), func(r *run.Run) { r.Check.Binding = false })
	add("for review, with differences", withNewCrash, claimed, differing)
	add("clean, with no difference", checked(), func(r *run.Run) {
		behaviour.Extent.Set(r.Round().Verdict, &behaviour.Coverage{Functions: 1, Inputs: 150})
	})
	add("signed off", checked(editedTest), signedOff)
	add("refused", checked(editedTest, failedTests()))
	add("for review, where no test ran", checked(noTests), counted(nil))
	add("clean, where every test was skipped", checked(), counted(&tests.Counts{Skipped: 3}))
	add("waived", checked(failedTests()), waived)
	add("waived, and for review", checked(editedTest, failedTests()), waived, func(r *run.Run) { r.Setup.Config.Approval.ByReview = true })
	add("not judged", checking, func(r *run.Run) {
		r.State, r.Stop = run.Failed, &run.Stop{Reason: "The config cannot be used.", Remedy: "Correct it.", Output: "line 2: unknown key"}
	})

	v := view(s.T, checked(editedTest, missedMutant))
	sarif, err := v.SARIF("1.0", "first.go")
	s.add("SARIF", string(sarif), err)
	placeless := judge.Result{Name: "tests", Status: judge.Failed, Findings: []judge.Finding{{Gate: "tests", Severity: judge.Failure, Message: "The suite was cut short."}}}
	sarif, err = view(s.T, checked(placeless)).SARIF("1.0", "first.go")
	s.add("SARIF of a finding with no place", string(sarif), err)
	s.add("a workflow's commands", v.Annotations(), nil)
	check, err := Unasked(headCommit)
	s.check("a fork's commit", check, err)
	s.render("another commit than was asked for", "check-which", v.About(laterCommit))
	s.render("asked on an issue", "check-no-pull", v)
	s.render("how a check stands", "check-commands", v)
	s.render("a command that a check does not take", "check-declined", v.About("revise"))
	s.render("a sign-off of a refused commit", "check-declined", view(s.T, checked(failedTests())).About("sign-off"))
	s.render("a sign-off of another commit", "check-other-commit", v.About(laterCommit[:12]))
	s.render("a slip", "check-near-miss", v.About(map[string]any{"Text": "/proofmill sing-off", "InMarkup": false}))
	v.Setup.Config.Approval.NotAuthor = true
	s.render("the author signs off", "may-not-sign-off", v.About(maintainer))
}
