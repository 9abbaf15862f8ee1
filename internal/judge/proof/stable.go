package proof

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"proofmill/internal/judge"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

const (
	defaultRuns = 10
	maxRuns     = 200
)

// Stable holds when tests that were seen to fail on the base pass many times in a row.
func (p Prover) Stable(ctx context.Context, criterion judge.Criterion) (judge.Proof, error) {
	proof := p.Green(criterion)
	if proof.Status != judge.Passed {
		return proof, nil
	}
	tests := testresult.Filter(p.TestsOf(p.OnHead, criterion), testresult.Is(testresult.Passed))
	selection, err := p.WidenUntilPassing(ctx, testcmd.SelectionOf(tests).OrEverything(), p.Expect.Tests[criterion.ID])
	if err != nil {
		return proof, err
	}
	runs := min(cmp.Or(max(criterion.Runs, 0), defaultRuns), maxRuns)
	checkout := p.Checkout()
	for n := 1; n <= runs; n++ {
		run, err := checkout.Retest(ctx, p.Judged, selection)
		if err != nil {
			return proof, err
		}
		p.Result.RestsOn("a repeat of "+criterion.ID+"'s tests", run)
		if slices.ContainsFunc(tests, func(test testresult.Test) bool { return !run.Passed(test) }) {
			proof = with(proof, judge.Failed, "Its tests are still flaky.")
			return withOutcomes(proof, "", fmt.Sprintf("failed in run %d of %d", n, runs)), nil
		}
	}
	after := fmt.Sprintf("passed %d times", runs)
	n, err := p.firstFailureOnBase(ctx, criterion, selection, 2*runs)
	if n == 0 {
		proof = with(proof, judge.Unverified, "Its tests never failed on the base, so passing now shows little.")
		return withOutcomes(proof, "never failed", after), err
	}
	return withOutcomes(proof, fmt.Sprintf("failed in run %d", n), after), err
}

func withOutcomes(proof judge.Proof, before, after string) judge.Proof {
	for i := range proof.Tests {
		proof.Tests[i].Before, proof.Tests[i].After = before, after
	}
	return proof
}

// firstFailureOnBase counts the base's whole run as the first, and returns 0 if the criterion's tests never fail.
func (p Prover) firstFailureOnBase(ctx context.Context, criterion judge.Criterion, selection testcmd.Selection, reruns int) (int, error) {
	run := p.OnBase
	if len(p.TestsOf(run, criterion)) == 0 {
		return 0, nil
	}
	checkout := p.Checkout()
	for n := 1; ; n++ {
		if slices.ContainsFunc(p.TestsOf(run, criterion), testresult.Is(testresult.Failed)) {
			return n, nil
		}
		if n > reruns {
			return 0, nil
		}
		var err error
		run, err = checkout.Retest(ctx, p.Base, selection)
		if err != nil {
			return 0, err
		}
	}
}
