package judge

import (
	"context"
	"path"
	"regexp"
	"slices"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/lang/suite"
)

// holdsTest tells a file of tests from a helper or a fixture that is held out with them.
var holdsTest = regexp.MustCompile(`(?m)^func Test|^\s*(?:async )?def test|^\s*(?:await )?(?:test|it)[.(]|#\[test\]`)

func (t *trial) heldOut(ctx context.Context) Result {
	if len(t.HeldOut) == 0 {
		return leftOut("No test was held out.")
	}
	run, r := t.outcome(ctx), t.seeCorrected(ctx)
	r.restsOn("the suite on the change", run.Run)
	passed := 0
	for _, file := range t.HeldOut {
		tests := t.testsIn(ctx, run, file)
		passed += len(suite.Filter(tests, func(test suite.Test) bool { return test.Status == suite.Passed && !test.Parent }))
		t.judgeHeldOut(ctx, &r, file, tests)
	}
	switch {
	case r.count(Failure) == 0 && t.partial:
		return leftOut(restNotRun)
	case passed == 0 && run.Opaque():
		return r.conclude("", heldOutFails).unless(exitStatusOnly)
	case passed == 0:
		return r.conclude("", heldOutFails).unless("The held-out files hold no test that ran.")
	}
	return r.conclude(plural(passed, "test")+" that the builder never saw passed.", heldOutFails)
}

// seeCorrected keeps a correction from emptying the held-out tests: one must still fail on the base.
func (t *trial) seeCorrected(ctx context.Context) Result {
	if !t.Corrected || len(t.HeldOut) == 0 || len(t.musts(provedBy(envelope.RedGreen))) == 0 || t.exitStatusOnly(ctx) {
		return leftOut("No held-out test was corrected.")
	}
	files := slices.DeleteFunc(slices.Clone(t.HeldOut), func(file string) bool { return !holdsTest.MatchString(t.text(ctx, t.head[file])) })
	var r Result
	run := t.observe(t.rig("red", t.redTree(ctx)).Test(ctx, suite.Selection{Files: files}))
	r.restsOn("the corrected tests on the base", run.Run)
	red := func(file string) bool { return slices.ContainsFunc(t.testsIn(ctx, run, file), hasStatus(suite.Failed)) }
	if run.Incomplete == "" && !run.Opaque() && !slices.ContainsFunc(t.HeldOut, red) {
		r.add(Failure, place{}, "As corrected, no held-out test fails on the base.")
	}
	return r.conclude("A corrected test still fails on the base.", "The corrected tests no longer fail on the base.")
}

const heldOutFails = "A test that the builder never saw does not pass."

func (t *trial) testsIn(ctx context.Context, run *observed, file string) []suite.Test {
	return suite.Filter(run.Tests, func(test suite.Test) bool {
		switch {
		case test.Broken:
			return builtWith(test, file)
		case test.File == "" && test.Real():
			return isCode(file) && t.source(ctx, t.head[file]).Names(test)
		}
		return test.File == file
	})
}

func (t *trial) judgeHeldOut(ctx context.Context, r *Result, file string, tests []suite.Test) {
	run := t.outcome(ctx)
	failures := suite.Report{Tests: tests}.Failures()
	for _, test := range failures {
		r.add(Failure, t.locate(ctx, test), failureOf(test, run))
	}
	switch _, present := t.head[file]; {
	case !present:
		r.add(Failure, place{path: file}, "This held-out file is missing from the commit.")
	case len(failures) > 0 || t.partial || run.Opaque() || t.wb.Config.Test.Run != "" && len(tests) == 0:
	case !slices.ContainsFunc(tests, hasStatus(suite.Passed)) && path.Base(file) != "conftest.py" && holdsTest.MatchString(t.text(ctx, t.head[file])):
		r.add(Failure, place{path: file}, "No test of this held-out file ran and passed.")
	}
}
