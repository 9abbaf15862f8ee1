package criteria

import (
	"context"
	"fmt"
	"slices"

	"proofmill/internal/judge"
	"proofmill/internal/judge/proof"
	"proofmill/internal/judge/suite"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/testresult"
)

// BeforeBuilding finds what is wrong with the criteria's tests while the tester can still correct them.
var BeforeBuilding = judge.Gate{Name: name, Stage: judge.Running, Run: seeNamed}

type review struct {
	*suite.Suite
	red    suite.Named
	result *judge.Result
}

func seeNamed(ctx context.Context, pass *judge.Pass) (judge.Result, error) {
	var r judge.Result
	s, err := suite.Of(ctx, pass)
	if err != nil {
		return r, err
	}
	if reason := proof.NothingToSeeYet(s); reason != "" {
		return judge.LeftOut(reason), nil
	}
	criteria := pass.Expect.Musts(judge.Criterion.NeedsTests)
	if len(criteria) == 0 {
		return judge.LeftOut("No criterion is proved by tests."), nil
	}
	red, err := suite.Red.Of(ctx, pass)
	if err != nil {
		return r, err
	}
	for _, criterion := range criteria {
		problem, err := review{s, red, &r}.problemWith(ctx, criterion)
		if err != nil {
			return r, err
		}
		if problem != "" && !red.Opaque() {
			r.Add(judge.Failure, judge.Place{}, criterion.ID+": "+problem)
		}
	}
	return r.Conclude("Each criterion has tests that can prove it.", "A criterion has no tests that can prove it."), nil
}

func (r review) problemWith(ctx context.Context, criterion judge.Criterion) (string, error) {
	names := r.Expect.Tests[criterion.ID]
	switch kind := criterion.ProvedBy(); {
	case len(names) == 0:
		return "No test is named for it.", nil
	case kind == judge.Covers:
		return r.problemWithCover(ctx, criterion)
	case kind == judge.RedGreen && proof.OnlySnapshots(r.Suite, r.TestsOf(r.red.Run, criterion)):
		return proof.SnapshotsAlone, nil
	}
	for _, name := range names {
		if problem, err := r.problemWithTest(ctx, criterion.ProvedBy(), name); problem != "" || err != nil {
			return problem, err
		}
	}
	return "", nil
}

func (r review) problemWithTest(ctx context.Context, kind, name string) (string, error) {
	const missing = "%q %s. Name each test as its runner reports it, and put new tests in test files."
	switch kind {
	case judge.Preserved:
		outcome, err := proof.OutcomeBefore(ctx, r.Suite, name)
		if err != nil || outcome == suite.DidPass {
			return "", err
		}
		return fmt.Sprintf("%q %s on the base, where a preserved test must pass.", name, outcome), nil
	case judge.Stable:
		if len(r.OnBase.Find(name)) == 0 && len(suite.Homes(r.Pass, name)) == 0 {
			return fmt.Sprintf(missing, name, suite.NotFound) + nearest(r.OnBase, name), nil
		}
	default:
		if outcome := r.OutcomeOf(r.red.Of(name).Run, name); outcome == suite.NotFound || outcome == suite.WasSkipped {
			return fmt.Sprintf(missing, name, outcome) + nearest(r.red.Run, name), nil
		}
	}
	return "", nil
}

func nearest(run *testrun.Run, name string) string {
	const limit = 3
	names := testresult.Nearest(run.Tests, name, limit)
	if len(names) == 0 || len(run.Find(name)) > 0 {
		return ""
	}
	return fmt.Sprintf(" The nearest that it did report: %q.", names)
}

func (r review) problemWithCover(ctx context.Context, criterion judge.Criterion) (string, error) {
	names := r.Expect.Names(judge.ProvedBy(judge.Covers))
	seen, err := r.See(ctx, r.Judged, r.Select(names).Wider())
	if err != nil {
		return "", err
	}
	r.result.RestsOn("the new tests", seen.Run)
	// Where something is also to be built, the test may be waiting for it.
	unbuilt := slices.ContainsFunc(seen.Tests, func(test testresult.Test) bool { return test.Kind == testresult.Broken })
	if unbuilt && len(r.Expect.Musts(judge.ProvedBy(judge.RedGreen))) > 0 {
		return "", nil
	}
	p, err := proof.Prover{Suite: r.Suite, OnHead: seen.Run, Result: r.result}.Covers(ctx, criterion)
	if err != nil || p.Status != judge.Failed {
		return "", err
	}
	account := proof.Account(r.Suite, suite.Named{Seen: seen}, r.Expect.Tests[criterion.ID])
	return p.Note + account + "\n" + testresult.Excerpt(seen.Output, judge.MaxMessage/2), nil
}
