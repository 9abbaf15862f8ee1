package suite

import (
	"context"
	"slices"
	"time"

	"proofmill/internal/judge"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

// RestNotRun is why a gate that needs the whole suite is left out.
const RestNotRun = "The criteria's own tests failed, so the rest of the suite was not run."

// Quick reports whether the suite is so short that running some of it first would save nothing.
func (s *Suite) Quick() bool { return s.OnBase.Testing <= 2*time.Second }

// Comparison is the suite, with its run on the change.
type Comparison struct {
	*Suite
	OnHead *testrun.Run
	// Partial is set when the criteria's own tests failed, and OnHead holds only those tests.
	Partial bool
}

var (
	early      = judge.NewFact(runOwnTestsFirst)
	comparison = judge.NewFact(runOnHead)
)

// Run returns a pass's comparison.
func Run(ctx context.Context, pass *judge.Pass) (*Comparison, error) { return comparison.Of(ctx, pass) }

// WillRunWhole reports whether the whole suite is run on the change, without waiting for it.
func WillRunWhole(ctx context.Context, pass *judge.Pass) bool {
	failing, err := early.Of(ctx, pass)
	return err == nil && failing == nil
}

func runOnHead(ctx context.Context, pass *judge.Pass) (*Comparison, error) {
	s, err := Of(ctx, pass)
	if err != nil {
		return nil, err
	}
	failing, err := early.Of(ctx, pass)
	if err != nil {
		return nil, err
	}
	if failing != nil {
		return &Comparison{Suite: s, OnHead: failing, Partial: true}, s.ConfirmBase(ctx, failing, failing.Tests)
	}
	run, err := pass.Bench.Test(ctx, s.Judged, testcmd.Everything())
	if err != nil {
		return nil, err
	}
	return &Comparison{Suite: s, OnHead: run}, s.ConfirmBase(ctx, run, s.OnBase.Tests)
}

// runOwnTestsFirst returns a run of the criteria's tests in which they fail, or nil.
func runOwnTestsFirst(ctx context.Context, pass *judge.Pass) (*testrun.Run, error) {
	s, err := Of(ctx, pass)
	if err != nil {
		return nil, err
	}
	names := pass.Expect.Names(judge.Criterion.NeedsTests)
	if len(names) == 0 || pass.Expect.Inferred || s.Quick() {
		return nil, nil
	}
	var run *testrun.Run
	// A test may need an earlier test of its file.
	for selection := s.Select(names); !selection.All(); selection = selection.Wider() {
		run, err = pass.Bench.Test(ctx, s.Judged, selection)
		if err != nil || run.TimedOut || run.SetupFailed {
			return run, err
		}
		if slices.ContainsFunc(names, func(name string) bool { return s.OutcomeOf(run, name) == NotBuilt }) {
			return run, nil
		}
		if !slices.ContainsFunc(names, func(name string) bool { return s.failsAsWritten(run, name) }) {
			return nil, nil
		}
	}
	return run, nil
}

// failsAsWritten is false of an old test, which may need a test in another file.
func (s *Suite) failsAsWritten(run *testrun.Run, name string) bool {
	return slices.ContainsFunc(s.Resolve(run, name), func(test testresult.Test) bool { return test.Status == testresult.Failed && !s.Unchanged(test) })
}
