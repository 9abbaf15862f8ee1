// Package necessity is the advisory gate that some test notices each change to the source.
package necessity

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/judge/suite"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang"
)

// Gate is the gate.
var Gate = judge.Gate{Name: "necessity", Stage: judge.Probing, Advisory: true, Run: run}

// search takes hunks back one at a time, in one checkout.
type search struct {
	*suite.Suite
	checkout *testrun.Checkout
	// own selects the criteria's tests, in a way in which they pass.
	own    lang.Selection
	result judge.Result
}

func run(ctx context.Context, pass *judge.Pass) (judge.Result, error) {
	paths, tooLarge, err := changedSource(ctx, pass)
	if err != nil {
		return judge.Result{}, err
	}
	hunks, err := hunksOf(ctx, pass, paths)
	if err != nil || len(hunks)+len(tooLarge) == 0 {
		return judge.LeftOut("No source code changed."), err
	}
	r, err := tryEach(ctx, pass, hunks)
	for _, file := range tooLarge {
		r.Add(judge.Notice, judge.Place{Path: file}, "This file was not tried: it is larger than 1 MiB, or smaller ones already came to 4 MiB.")
		r = r.Unless(judge.Plural(len(tooLarge), "file") + " too large to try.")
	}
	return r, err
}

func tryEach(ctx context.Context, pass *judge.Pass, hunks []hunk) (judge.Result, error) {
	tests, err := suite.Of(ctx, pass)
	if err != nil {
		return judge.Result{}, err
	}
	s := &search{Suite: tests, checkout: pass.Checkout()}
	names := pass.Expect.Names(judge.Criterion.NeedsTests)
	s.own, err = tests.Passing(ctx, tests.Select(names), names)
	if err != nil {
		return judge.Result{}, err
	}
	for _, criterion := range pass.Expect.Criteria {
		s.result.Saw.Criteria = append(s.result.Saw.Criteria, judge.Proof{Criterion: criterion, Status: judge.Unverified})
	}

	budget := cmp.Or(pass.Bench.Config.Necessity.Budget, min(5*time.Minute, 20*time.Second+2*tests.OnBase.Duration))
	limited, stop := context.WithTimeout(ctx, budget)
	defer stop()
	for i, h := range hunks {
		noticed, err := s.revert(limited, h)
		switch {
		case limited.Err() != nil && ctx.Err() == nil:
			s.result.Add(judge.Notice, judge.Place{}, fmt.Sprintf("The time budget ran out with %d of %d hunks untried.", len(hunks)-i, len(hunks)))
			return conclude(s.result).Unless("The time budget ran out before every hunk was tried."), nil
		case err != nil:
			return judge.Result{}, err
		case !noticed:
			s.result.Add(judge.Warning, judge.Place{Path: h.file, Line: h.line}, "No test notices when this change is reverted.")
		}
	}
	return conclude(s.result), nil
}

func conclude(r judge.Result) judge.Result {
	r.Status, r.Summary = judge.Passed, "Some test notices each change to the source."
	if missed := r.Count(judge.Warning); missed > 0 {
		r.Status, r.Summary = judge.Failed, "No test notices "+judge.Plural(missed, "change")+" to the source."
	}
	return r
}

// revert reports whether any test notices a hunk being taken back.
func (s *search) revert(ctx context.Context, h hunk) (bool, error) {
	entry, err := h.reverted(ctx, s.Pass)
	if err != nil {
		return false, err
	}
	tree, err := s.Bench.Edit(ctx, s.Judged, []git.Entry{entry})
	if err != nil {
		return false, err
	}
	place := fmt.Sprintf("%s:%d", h.file, h.line)
	run, err := s.checkout.Test(ctx, tree, s.own)
	if err != nil {
		return false, err
	}
	s.result.RestsOn("tests with "+place+" reverted", run)
	if s.creditCriteria(run, place) {
		return true, nil
	}
	if !s.own.All() {
		run, err = s.checkout.Test(ctx, tree, lang.Selection{})
		if err != nil {
			return false, err
		}
		s.result.RestsOn("tests with "+place+" reverted", run)
	}
	cutShort := run.Incomplete != "" && run.Incomplete != s.OnBase.Incomplete
	return cutShort || slices.ContainsFunc(run.Failures(), func(test lang.Test) bool { return !s.OnBase.Failed(test) }), nil
}

// creditCriteria gives a place to the criteria whose tests no longer pass, and reports whether there are any.
func (s *search) creditCriteria(run *testrun.Run, place string) bool {
	fails := func(name string) bool {
		return !slices.Contains([]suite.Fate{suite.DidPass, suite.WasSkipped, suite.NotFound}, s.Fate(run, name))
	}
	noticed := false
	for i, proof := range s.result.Saw.Criteria {
		if !s.NamesNoTests() && slices.ContainsFunc(s.Expect.Tests[proof.ID], fails) {
			s.result.Saw.Criteria[i].Code = append(proof.Code, place)
			noticed = true
		}
	}
	return noticed
}
