// Package redgreen is the gate that each criterion has a test which failed before the change and passes now.
package redgreen

import (
	"context"
	"slices"
	"sync"

	"proofmill/internal/judge"
	"proofmill/internal/judge/proof"
	"proofmill/internal/judge/strength"
	"proofmill/internal/judge/suite"
)

const (
	name       = "red-green"
	noCriteria = "No criterion is proved by a test that fails first."
)

// Gate runs the criteria's tests before and after the change.
var Gate = judge.Gate{Name: name, Stage: judge.Running, Needs: []judge.Need{canFail}, Run: run}

// BeforeBuilding sees the tests fail before anyone is paid to make them pass.
var BeforeBuilding = judge.Gate{Name: name, Stage: judge.Running, Run: seeFailing}

func run(ctx context.Context, pass *judge.Pass) (judge.Result, error) {
	if pass.Expect.Inferred {
		return judgeClaims(ctx, pass)
	}
	criteria := pass.Expect.Musts(judge.ProvedBy(judge.RedGreen))
	switch {
	case len(criteria) == 0:
		return judge.LeftOut(noCriteria), nil
	case pass.DocsOnly():
		return judge.LeftOut(proof.DocsNeedNoTest), nil
	}
	var r judge.Result
	prover, err := proof.New(ctx, pass, &r)
	if err != nil {
		return r, err
	}
	unverified := ""
	for _, criterion := range criteria {
		p, err := prover.RedGreen(ctx, criterion)
		if err != nil {
			return r, err
		}
		prover.Report(p)
		if p.Status == judge.Unverified {
			unverified = p.Note
		}
	}
	r.RestsOn("the suite on the change", prover.OnHead)
	r = r.Conclude("Each criterion has a test that failed before and passes now.", "A criterion has no test that failed before and passes now.")
	return r.Unless(unverified), nil
}

// canFail runs the red tests in the same way on the change, and on altered copies of it, unless the gate will not ask for that.
var canFail = judge.NewFact(func(ctx context.Context, pass *judge.Pass) (none strength.Examined, err error) {
	s, err := suite.Of(ctx, pass)
	if err != nil || pass.DocsOnly() || keepsAll(pass) || !suite.WillRunWhole(ctx, pass) {
		return none, err
	}
	var green sync.WaitGroup
	defer green.Wait()
	// A check's claims are known to pass, so their run on the change need not wait for the one on the base.
	if names := pass.Expect.Names(judge.ProvedBy(judge.RedGreen)); pass.Expect.Inferred && len(names) > 0 && len(s.TestChanges) > 0 {
		green.Go(func() { _, _ = s.See(ctx, s.Judged, s.Select(names)) }) // whoever needs it meets any error again
	}
	red, err := suite.Red.Of(ctx, pass)
	if err != nil || red.Selection.All() {
		return none, err
	}
	if _, err := s.See(ctx, s.Judged, red.Selection); err != nil {
		return none, err
	}
	return strength.OfRed.Of(ctx, pass)
})

func keepsAll(pass *judge.Pass) bool {
	return pass.Earlier != nil && !slices.ContainsFunc(pass.Expect.Criteria, func(criterion judge.Criterion) bool {
		_, kept := proof.Kept(pass, criterion)
		return !kept && criterion.ProvedBy() == judge.RedGreen
	})
}

func seeFailing(ctx context.Context, pass *judge.Pass) (judge.Result, error) {
	var r judge.Result
	s, err := suite.Of(ctx, pass)
	if err != nil {
		return r, err
	}
	if reason := proof.NothingToSeeYet(s); reason != "" {
		return judge.LeftOut(reason), nil
	}
	criteria := pass.Expect.Musts(judge.ProvedBy(judge.RedGreen))
	if len(criteria) == 0 {
		return judge.LeftOut(noCriteria), nil
	}
	red, err := suite.Red.Of(ctx, pass)
	if err != nil {
		return r, err
	}
	for _, criterion := range criteria {
		names := pass.Expect.Tests[criterion.ID]
		r.RestsOn("the new tests on the base", red.Runs(names)...)
		unnamed := red.Opaque() && len(s.TestsOf(red.Run, criterion)) == 0
		wasRed := func(name string) bool { return s.WasRed(red.Of(name).Run, name) }
		if !unnamed && !slices.ContainsFunc(names, wasRed) {
			r.Add(judge.Failure, judge.Place{}, criterion.ID+" has no test that fails before the change."+proof.Account(s, red, names))
		}
	}
	return r.Conclude("Each criterion has a test that fails before the change.", "A criterion has no test that fails before the change."), nil
}
