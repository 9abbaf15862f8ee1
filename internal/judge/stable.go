package judge

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/lang/suite"
)

const (
	defaultRuns = 10
	maxRuns     = 200
)

func (t *trial) proveStable(ctx context.Context, criterion envelope.Criterion, r *Result) Proof {
	proof := t.proveGreen(ctx, criterion)
	if proof.Status != Passed {
		return proof
	}
	runs := min(cmp.Or(max(criterion.Runs, 0), defaultRuns), maxRuns)
	tests := suite.Filter(t.testsOf(t.outcome(ctx), criterion), hasStatus(suite.Passed))
	after := fmt.Sprintf("passed %d times", runs)
	again := t.rerunner(t.rig("head", t.runnerSettings(ctx).judged), tests)
	for n := 1; n <= runs && proof.Status == Passed && t.err == nil; n++ {
		run := again(ctx)
		if slices.ContainsFunc(tests, func(test suite.Test) bool { return !run.passed(test) }) {
			after = fmt.Sprintf("failed in run %d of %d", n, runs)
			proof.Status, proof.Note = Failed, "Its tests are still flaky."
		}
		r.restsOn("a repeat of "+criterion.ID+"'s tests", run.Run)
	}
	before := ""
	if proof.Status == Passed {
		if before = t.seenToFail(ctx, criterion, 2*runs); before == "" {
			before = "never failed"
			proof.Status, proof.Note = Unverified, "Its tests never failed on the base, so passing now shows little."
		}
	}
	for i := range proof.Tests {
		proof.Tests[i].Before, proof.Tests[i].After = before, after
	}
	return proof
}

func (t *trial) testsOf(run *observed, criterion envelope.Criterion) []suite.Test {
	var tests []suite.Test
	for _, name := range t.namesOf(criterion) {
		tests = append(tests, t.resolve(run, name)...)
	}
	return tests
}

// seenToFail says in which run on the base one of a criterion's tests failed, or is empty if none did.
func (t *trial) seenToFail(ctx context.Context, criterion envelope.Criterion, runs int) string {
	run := t.baseline(ctx)
	tests := t.testsOf(run, criterion)
	again := t.rerunner(t.rig("base", t.Base), tests)
	for n := 1; len(tests) > 0 && t.err == nil; n++ {
		if slices.ContainsFunc(t.testsOf(run, criterion), hasStatus(suite.Failed)) {
			return fmt.Sprintf("failed in run %d", n)
		}
		if n > runs {
			break
		}
		run = again(ctx)
	}
	return ""
}
