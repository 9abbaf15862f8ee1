package strength

import (
	"context"

	"proofmill/internal/judge"
	"proofmill/internal/judge/lab"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/alter"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

// OfCovering examines tests that were written for code that was there already. They must kill one of some mutants of that code.
func OfCovering(ctx context.Context, pass *judge.Pass, tests []testresult.Test, mutants []Mutant) (Finding, error) {
	l, err := lab.New(ctx, pass)
	if err != nil {
		return Finding{}, err
	}
	e := examiner{Lab: l, tests: tests, all: tests, sources: map[string]*alter.Source{}}
	e.control, err = l.Control(ctx, testcmd.SelectionOf(tests).Wider(), func(run *testrun.Run) bool { return allPass(run, tests) })
	if err != nil {
		return Finding{}, err
	}
	if !e.control.Holds {
		return unverified("Its tests do not pass when their file is run again by itself, so their failing shows nothing."), nil
	}
	return e.examine(ctx, func(ctx context.Context) (Finding, error) {
		// Without this, a test of the file's hash would catch every mutant.
		commented, err := e.try(ctx, "with comments added to the source", lab.Altered(mutants[0].Source, nil))
		if err != nil {
			return Finding{}, err
		}
		if len(e.failures(commented.Run)) > 0 {
			return hollow(readsText), nil
		}
		return e.killsOne(ctx, mutants)
	})
}
