package judge

import (
	"context"
	"slices"
	"time"

	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/suite"
)

const (
	// A test that has only ever failed on the change is rerun on the base a few times; one seen to waver, many.
	fewReruns, manyReruns = 3, 25
	// maxSuspects is where failures stop looking like flakes.
	maxSuspects = 20

	failsOnBase  = "it also fails on the untouched base"
	flakyOnBase  = "it also fails in reruns on the untouched base"
	listedFlaky  = "the base's config lists it as flaky"
	rerunsAtMost = time.Minute
)

// excuse says why a failure of the head's run does not count, or is empty if it does.
func (t *trial) excuse(ctx context.Context, test suite.Test) string {
	if t.excuses == nil {
		run := t.outcome(ctx)
		t.excuses = map[string]string{}
		unchanged := suite.Filter(run.Failures(), func(test suite.Test) bool { return !test.Opaque && t.unchanged(ctx, test) })
		suspects := t.excuseKnown(ctx, unchanged)
		if run.Incomplete == "" && !t.partial && len(unchanged) == len(run.Failures()) {
			t.excuseFlaky(ctx, suspects, t.rig("head", t.runnerSettings(ctx).judged))
		}
	}
	if !t.unchanged(ctx, test) {
		return ""
	}
	return t.excuses[test.ID()]
}

// excuseKnown excuses what the base's run and config already speak for, and returns the rest.
func (t *trial) excuseKnown(ctx context.Context, tests []suite.Test) (rest []suite.Test) {
	base, listed := t.baseline(ctx), map[string]bool{}
	for _, entry := range t.wb.Config.Test.Flaky {
		for _, test := range covered(base, entry) {
			listed[test.ID()] = true
		}
	}
	for _, test := range tests {
		switch {
		case base.byID[test.ID()].Status == suite.Failed:
			t.excuses[test.ID()] = failsOnBase
		case listed[test.ID()]:
			t.excuses[test.ID()] = listedFlaky
		default:
			rest = append(rest, test)
		}
	}
	return rest
}

// excuseFlaky excuses the tests that fail when they are run again on the base.
func (t *trial) excuseFlaky(ctx context.Context, suspects []suite.Test, failedIn *testrun.Rig) {
	if len(suspects) == 0 || len(suspects) > maxSuspects {
		return
	}
	onBase := t.rerunner(t.rig("base", t.Base), suspects)
	onHead := t.rerunner(failedIn, suspects)
	open := func(test suite.Test) bool { return t.excuses[test.ID()] == "" }
	deadline := time.Now().Add(max(rerunsAtMost, t.baseline(ctx).Duration))
	for round, rounds := 0, fewReruns; round < rounds && t.err == nil && time.Now().Before(deadline); round++ {
		run := onBase(ctx)
		for _, test := range suspects {
			if run.byID[test.ID()].Status == suite.Failed {
				t.excuses[test.ID()] = flakyOnBase
			}
		}
		if !slices.ContainsFunc(suspects, open) {
			return
		}
		if rounds == fewReruns && slices.ContainsFunc(suite.Filter(suspects, open), onHead(ctx).passed) {
			rounds = manyReruns
		}
	}
}
