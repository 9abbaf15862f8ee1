package judge

import (
	"context"
	"slices"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/git"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/suite"
)

// How a test fared, as people read it.
const (
	didPass      = "passed"
	didFail      = "failed by assertion"
	notBuilt     = "did not build"
	wasSkipped   = "was skipped"
	didTimeOut   = "timed out"
	didNotFinish = "did not finish"
	notFound     = "was not found"
)

func provedBy(proof string) func(envelope.Criterion) bool {
	return func(c envelope.Criterion) bool { return c.ProvedBy() == proof }
}

func (t *trial) redGreen(ctx context.Context) Result {
	criteria := slices.DeleteFunc(slices.Clone(t.Plan.Criteria), func(c envelope.Criterion) bool {
		return c.Priority != envelope.Must || c.ProvedBy() != envelope.RedGreen
	})
	switch {
	case len(criteria) == 0:
		return leftOut("No criterion is proved by a test that fails first.")
	case t.docsOnly():
		return leftOut("A change of docs alone needs no red test.")
	}
	var r Result
	unverified := ""
	for _, criterion := range criteria {
		proof := t.proveRedGreen(ctx, criterion)
		t.report(ctx, &r, proof)
		if proof.Status == Unverified {
			unverified = proof.Note
		}
	}
	r.restsOn("the new tests on the base", t.redRun(ctx).Run)
	r.restsOn("the suite on the change", t.outcome(ctx).Run)
	return r.conclude("Each criterion has a test that failed before and passes now.", "A criterion has no test that failed before and passes now.").unless(unverified)
}

func (t *trial) proveRedGreen(ctx context.Context, criterion envelope.Criterion) Proof {
	proof := t.proveGreen(ctx, criterion)
	red := false
	for i, test := range proof.Tests {
		proof.Tests[i].Before = t.fared(ctx, t.redRun(ctx), test.Name)
		red = red || t.wasRed(ctx, test.Name) && t.turnedGreen(ctx, test.Name)
	}
	if proof.Status == Passed && !red {
		proof.Status, proof.Note = Failed, "None of its tests fails on the base with only the test changes applied, so none shows that the change does anything."
	}
	return proof
}

// wasRed reports whether a test failed with only the test changes applied.
func (t *trial) wasRed(ctx context.Context, name string) bool {
	switch t.fared(ctx, t.redRun(ctx), name) {
	case didFail:
		return true
	case notBuilt, didTimeOut, didNotFinish:
		// An old test that passes is not made red by a neighbour that does not build.
		base := t.baseline(ctx)
		old := base.find(name)
		return len(old) == 0 || slices.ContainsFunc(old, func(test suite.Test) bool { return !base.passed(test) || !t.unchanged(ctx, test) })
	}
	return false
}

// turnedGreen reports whether the very case that failed before passes now, and not just a sibling.
func (t *trial) turnedGreen(ctx context.Context, name string) bool {
	failed := suite.Filter(t.resolve(t.redRun(ctx), name), func(test suite.Test) bool { return test.Status == suite.Failed && !test.Parent })
	return len(failed) == 0 || slices.ContainsFunc(failed, t.outcome(ctx).passed)
}

// fared says how the tests of one name did in a run.
func (t *trial) fared(ctx context.Context, run *observed, name string) string {
	found := t.resolve(run, name)
	written := func() bool { return len(t.homes(ctx, name)) > 0 }
	switch {
	case run.TimedOut && (len(found) == 0 && written() || slices.ContainsFunc(found, hasStatus(suite.Failed))):
		return didTimeOut
	case slices.ContainsFunc(found, hasStatus(suite.Failed)):
		return didFail
	case slices.ContainsFunc(found, hasStatus(suite.Passed)):
		return didPass
	case len(found) > 0:
		return wasSkipped
	case t.didNotBuild(ctx, run, name):
		return notBuilt
	case run.Incomplete != "" && written():
		return didNotFinish
	case t.wb.Config.Test.Run != "" && len(run.Failures()) > 0 && written():
		return notBuilt // a custom report does not say which failures are of that kind
	}
	return notFound
}

// redRun is the criteria's tests on the base, with only the test changes applied.
func (t *trial) redRun(ctx context.Context) *observed {
	if t.red != nil {
		return t.red
	}
	names := t.names(provedBy(envelope.RedGreen))
	for _, name := range t.names(provedBy(envelope.Preserved)) {
		if len(t.baseline(ctx).find(name)) == 0 {
			names = append(names, name)
		}
	}
	if t.red = t.baseline(ctx); len(t.testChanges(ctx)) == 0 || len(names) == 0 || t.exitStatusOnly(ctx) {
		return t.red
	}
	t.red = t.runNamed(ctx, t.rig("red", t.redTree(ctx)), names)
	return t.red
}

func (t *trial) redTree(ctx context.Context) string {
	var entries []git.Entry
	for _, change := range t.testChanges(ctx) {
		entries = append(entries, change.New)
	}
	return t.edit(ctx, t.Base, entries)
}

// exitStatusOnly reports whether no runner can be expected to name a test.
func (t *trial) exitStatusOnly(ctx context.Context) bool {
	base := t.baseline(ctx)
	return base.Opaque() && base.Unreported == "" && !slices.ContainsFunc(base.Tests, suite.Test.Real)
}

// runNamed runs as little as will show how each of the named tests fares.
func (t *trial) runNamed(ctx context.Context, rig *testrun.Rig, names []string) *observed {
	selection := t.selection(ctx, names)
	run := t.observe(rig.Test(ctx, selection))
	unseen := func(name string) bool {
		fared := t.fared(ctx, run, name)
		return fared == notFound || fared == wasSkipped
	}
	if selection.Names == nil || !slices.ContainsFunc(names, unseen) {
		return run
	}
	run = t.observe(rig.Test(ctx, suite.Selection{Files: selection.Files}))
	// One test that crashes hides those after it.
	for _, name := range names {
		if len(run.Failures()) > 0 && t.fared(ctx, run, name) == notFound {
			alone := t.observe(rig.Test(ctx, t.selection(ctx, []string{name})))
			joined := *run.Run
			joined.Tests, joined.Commands = slices.Concat(run.Tests, alone.find(name)), slices.Concat(run.Commands, alone.Commands)
			run = t.observe(&joined, nil)
		}
	}
	return run
}
