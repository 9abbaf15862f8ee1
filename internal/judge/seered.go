package judge

import (
	"context"
	"fmt"
	"slices"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/suite"
	"proofmill/internal/text/usertext"
)

// SeeRed judges the tester's work before anything is built: the named tests
// exist, and fail or pass as their proofs ask. The feedback is for the tester.
func SeeRed(ctx context.Context, wb *testrun.Workbench, s Subject) (Verdict, error) {
	t := newTrial(ctx, wb, s)
	t.run(ctx, []definition{
		{name: "secrets", stage: reading, judge: (*trial).secretsInTests},
		{name: integrityGate, stage: reading, judge: (*trial).tamperingInTests},
		{name: redGreenGate, stage: running, judge: (*trial).seeFailing},
		{name: criteriaGate, stage: running, judge: (*trial).seeNamed},
		{name: heldOutGate, stage: running, judge: (*trial).seeCorrected},
	})
	t.verdict.Feedback = failures(t.verdict, nil)
	return t.finish()
}

func (t *trial) secretsInTests(ctx context.Context) Result { return onlyIfFailed(t.secrets(ctx)) }

func (t *trial) tamperingInTests(ctx context.Context) Result { return onlyIfFailed(t.tampering(ctx)) }

func onlyIfFailed(r Result) Result {
	if r.Status != Failed {
		return leftOut("It is judged once the change is built.")
	}
	return r
}

// nothingToSee says why no test is expected yet. Judge decides from the real diff whether that was right.
func (t *trial) nothingToSee(ctx context.Context) string {
	docs := func(pattern string) bool { return t.paths.IsDoc(pattern) || t.paths.IsDoc(pattern+".md") }
	switch {
	case t.exitStatusOnly(ctx):
		return exitStatusOnly
	case len(t.changes) == 0 && slices.ContainsFunc(t.Plan.Writes, docs) && !slices.ContainsFunc(t.Plan.Writes, t.isPlainlySource):
		return "A change of docs alone needs no red test."
	}
	return ""
}

func (t *trial) isPlainlySource(pattern string) bool {
	last := pattern[max(0, len(pattern)-1):]
	return t.paths.IsSource(pattern) && last != "*" && last != "/" && pattern != "docs"
}

func (t *trial) musts(of func(envelope.Criterion) bool) []envelope.Criterion {
	return slices.DeleteFunc(slices.Clone(t.Plan.Criteria), func(c envelope.Criterion) bool { return c.Priority != envelope.Must || !of(c) })
}

func (t *trial) seeFailing(ctx context.Context) Result {
	criteria := t.musts(provedBy(envelope.RedGreen))
	if reason := t.nothingToSee(ctx); reason != "" {
		return leftOut(reason)
	} else if len(criteria) == 0 {
		return leftOut("No criterion is proved by a test that fails first.")
	}
	var r Result
	run := t.redRun(ctx)
	r.restsOn("the new tests on the base", run.Run)
	for _, criterion := range criteria {
		names := t.namesOf(criterion)
		unnamed := run.Opaque() && !slices.ContainsFunc(names, func(name string) bool { return len(run.find(name)) > 0 })
		if !unnamed && !slices.ContainsFunc(names, func(name string) bool { return t.wasRed(ctx, name) }) {
			r.add(Failure, place{}, criterion.ID+" has no test that fails before the change."+t.account(ctx, run, names))
		}
	}
	return r.conclude("Each criterion has a test that fails before the change.", "A criterion has no test that fails before the change.")
}

func (t *trial) account(ctx context.Context, run *observed, names []string) string {
	text := ""
	for _, name := range names {
		text += fmt.Sprintf(" %q %s.", name, t.fared(ctx, run, name))
	}
	return text
}

func (t *trial) seeNamed(ctx context.Context) Result {
	criteria := t.musts(envelope.Criterion.NeedsTests)
	if reason := t.nothingToSee(ctx); reason != "" {
		return leftOut(reason)
	} else if len(criteria) == 0 {
		return leftOut("No criterion is proved by tests.")
	}
	var r Result
	for _, criterion := range criteria {
		if problem := t.problemWithTests(ctx, criterion, &r); problem != "" && !t.redRun(ctx).Opaque() {
			r.add(Failure, place{}, criterion.ID+": "+problem)
		}
	}
	return r.conclude("Each criterion has tests that can prove it.", "A criterion has no tests that can prove it.")
}

func (t *trial) problemWithTests(ctx context.Context, criterion envelope.Criterion, r *Result) string {
	names := t.namesOf(criterion)
	switch kind := criterion.ProvedBy(); {
	case len(names) == 0:
		return "No test is named for it."
	case kind == envelope.Covers:
		return t.problemWithCover(ctx, criterion, r)
	case kind == envelope.RedGreen && t.onlySnapshots(ctx, t.testsOf(t.redRun(ctx), criterion)):
		return snapshotsAlone
	}
	for _, name := range names {
		if problem := t.problemWithTest(ctx, criterion.ProvedBy(), name); problem != "" {
			return problem
		}
	}
	return ""
}

func (t *trial) problemWithTest(ctx context.Context, proof, name string) string {
	const missing = "%q %s. Name each test as its runner reports it, and put new tests in test files."
	switch proof {
	case envelope.Preserved:
		if fared := t.faredBefore(ctx, name); fared != didPass {
			return fmt.Sprintf("%q %s on the base, where a preserved test must pass.", name, fared)
		}
	case envelope.Stable:
		if len(t.baseline(ctx).find(name)) == 0 && len(t.homes(ctx, name)) == 0 {
			return fmt.Sprintf(missing, name, notFound)
		}
	default:
		if fared := t.fared(ctx, t.redRun(ctx), name); fared == notFound || fared == wasSkipped {
			return fmt.Sprintf(missing, name, fared)
		}
	}
	return ""
}

// problemWithCover is judged now, because only the tester can mend it.
func (t *trial) problemWithCover(ctx context.Context, criterion envelope.Criterion, r *Result) string {
	if t.after == nil {
		t.after = t.runNamed(ctx, t.rig("head", t.runnerSettings(ctx).judged), t.names(provedBy(envelope.Covers)))
	}
	r.restsOn("the new tests", t.after.Run)
	// In a plan that also builds something, the test may be waiting for it.
	waiting := len(t.musts(provedBy(envelope.RedGreen))) > 0 && slices.ContainsFunc(t.after.Tests, func(test suite.Test) bool { return test.Broken })
	proof := t.proveCovers(ctx, t.proveGreen(ctx, criterion), r)
	if proof.Status != Failed || waiting {
		return ""
	}
	return proof.Note + t.account(ctx, t.after, t.namesOf(criterion)) + "\n" + usertext.Tail(t.after.Output, maxMessage/2)
}
