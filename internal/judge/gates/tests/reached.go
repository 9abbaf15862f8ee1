package tests

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"proofmill/internal/judge"
	"proofmill/internal/judge/excuse"
	"proofmill/internal/judge/suite"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

// A sample is taken only if it is at most one test in this many, since an honest change waits for it.
const sampleShare = 4

// FailFast runs the old tests of the changed packages before the rest of the suite.
var FailFast = judge.Gate{Name: name, Stage: judge.Sampling, FailFast: true, Run: runReached}

// runReached fails if the change plainly breaks an old test of a package that it touches. All that is less plain is left to the whole suite.
func runReached(ctx context.Context, pass *judge.Pass) (judge.Result, error) {
	var r judge.Result
	s, err := suite.Of(ctx, pass)
	if err != nil || s.Quick() || !s.Selects() {
		return r, err
	}
	selection := testcmd.SelectionOf(withDependents(s, reached(s)))
	if selection.Names = nil; selection.None() || selection.All() {
		return r, nil
	}
	run, err := pass.Bench.Test(ctx, s.Judged, selection)
	if err != nil || run.Incomplete != "" {
		return r, err
	}
	flaky := s.ListedAsFlaky()
	broken, err := confirm(ctx, s, testresult.Filter(run.Failures(), func(test testresult.Test) bool {
		return test.Real() && test.File != "" && s.OnBase.Passed(test) && s.Unchanged(test) && !flaky[test.ID()]
	}))
	if err != nil || len(broken) == 0 {
		return r, err
	}
	r.RestsOn("the tests of the changed packages", run)
	r.RestsOn("the suite on the base", s.OnBase)
	Environment.Set(&r, s.OnBase.Environment)
	for _, test := range broken {
		r.Add(judge.Failure, s.Locate(test), s.FailureOf(test, run))
	}
	return r.Conclude("", "A test of a changed package fails, so the rest of the suite was not run."), nil
}

// reached returns the base's tests in the packages whose source changed, or none if they are much of the suite.
func reached(s *suite.Suite) []testresult.Test {
	packages := map[string]bool{}
	for _, test := range s.OnBase.Tests {
		if test.Built {
			return nil
		}
		packages[test.Package] = false
	}
	for _, dir := range changedPackages(s, packages) {
		packages[dir] = true
	}
	tests := testresult.Filter(s.OnBase.Tests, func(test testresult.Test) bool {
		return test.Real() && packages[test.Package] && s.After[test.File].Blob != ""
	})
	if len(tests)*sampleShare > len(s.OnBase.Tests) {
		return nil
	}
	return tests
}

// withDependents adds the tests of the projects that depend on a changed project, if the sample stays small with them.
func withDependents(s *suite.Suite, tests []testresult.Test) []testresult.Test {
	var changed []string
	for _, change := range s.Changed(s.Paths.IsSource) {
		changed = append(changed, change.Path)
	}
	wider := slices.Clone(tests)
	for _, project := range s.Bench.BaseTree().Dependents(changed) {
		wider = append(wider, testresult.Filter(s.OnBase.Of(project), func(test testresult.Test) bool {
			return test.Real() && s.After[test.File].Blob != ""
		})...)
	}
	if len(tests) == 0 || len(wider)*sampleShare > len(s.OnBase.Tests) {
		return tests
	}
	return wider
}

// confirm keeps the failures that, by themselves, pass every time on the base and fail every time on the change.
func confirm(ctx context.Context, s *suite.Suite, failures []testresult.Test) ([]testresult.Test, error) {
	if len(failures) == 0 {
		return nil, nil
	}
	var onBase, onChange []*testrun.Run
	var both errgroup.Group
	for rev, runs := range map[string]*[]*testrun.Run{s.Base: &onBase, s.Judged: &onChange} {
		both.Go(func() error {
			checkout := s.Checkout()
			for range excuse.FewReruns {
				run, err := checkout.Retest(ctx, rev, testcmd.SelectionOf(failures))
				if err != nil {
					return err
				}
				*runs = append(*runs, run)
			}
			return checkout.Close()
		})
	}
	if err := both.Wait(); err != nil {
		return nil, err
	}
	for i := range excuse.FewReruns {
		failures = testresult.Filter(failures, func(test testresult.Test) bool { return onBase[i].Passed(test) && onChange[i].Failed(test) })
	}
	return failures, nil
}
