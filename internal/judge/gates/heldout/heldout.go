// Package heldout is the gate that the tests which the builder never saw pass too.
package heldout

import (
	"context"
	"slices"

	"proofmill/internal/judge"
	"proofmill/internal/judge/suite"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

const name = "held-out"

// Fails sums up the gate's failure.
const Fails = "A test that the builder never saw does not pass."

// Gate finds the held-out tests in the suite's run on the change.
var Gate = judge.Gate{Name: name, Stage: judge.Running, Breakable: true, Run: run}

// BeforeBuilding keeps a correction from emptying the held-out tests: one of them must still fail on the base.
var BeforeBuilding = judge.Gate{Name: name, Stage: judge.Running, Run: func(ctx context.Context, pass *judge.Pass) (judge.Result, error) {
	return seeCorrected(ctx, pass, false)
}}

func run(ctx context.Context, pass *judge.Pass) (judge.Result, error) {
	if len(pass.Expect.FilesWithHeldOut()) == 0 {
		return judge.LeftOut("No test was held out."), nil
	}
	o, err := suite.Run(ctx, pass)
	if err != nil {
		return judge.Result{}, err
	}
	r, err := seeCorrected(ctx, pass, !o.Partial)
	if err != nil {
		return r, err
	}
	r.RestsOn("the suite on the change", o.OnHead)
	passed := 0
	for _, file := range pass.Expect.FilesWithHeldOut() {
		tests := testsIn(o.Suite, o.OnHead, file)
		passed += testresult.Report{Tests: tests}.Count(testresult.Passed)
		judgeFile(o, &r, file, tests)
	}
	r = r.Conclude(judge.Plural(passed, "test")+" that the builder never saw passed.", Fails)
	switch {
	case r.Status != judge.Failed && o.Partial:
		return judge.LeftOut(suite.RestNotRun), nil
	case passed == 0 && o.OnHead.Opaque():
		return r.Unless(suite.ExitStatusOnly), nil
	case passed == 0:
		return r.Unless("The held-out files hold no test that ran."), nil
	}
	return r, nil
}

// seeCorrected compares with the change once that is built.
func seeCorrected(ctx context.Context, pass *judge.Pass, built bool) (judge.Result, error) {
	s, err := suite.Of(ctx, pass)
	if err != nil {
		return judge.Result{}, err
	}
	expect := pass.Expect
	if !expect.Corrected || len(expect.FilesWithHeldOut()) == 0 || len(expect.Musts(judge.ProvedBy(judge.RedGreen))) == 0 || s.NamesNoTests() {
		return judge.LeftOut("No held-out test was corrected."), nil
	}
	selection := testcmd.Selection{Files: slices.DeleteFunc(expect.FilesWithHeldOut(), func(file string) bool { return !holdsTests(pass, file) })}.OrEverything()
	if built {
		// A test that fails whenever its file runs alone is not red.
		alone, err := pass.Bench.Test(ctx, s.Judged, selection)
		if err != nil {
			return judge.Result{}, err
		}
		if anyFails(s, alone) {
			selection = testcmd.Everything()
		}
	}
	tree, err := s.RedTree(ctx)
	if err != nil {
		return judge.Result{}, err
	}
	red, err := pass.Bench.Test(ctx, tree, selection)
	if err != nil {
		return judge.Result{}, err
	}
	var r judge.Result
	r.RestsOn("the corrected tests on the base", red)
	if red.Incomplete == "" && !red.Opaque() && !anyFails(s, red) {
		r.Add(judge.Failure, judge.Place{}, "As corrected, no held-out test fails on the base.")
	}
	return r.Conclude("A corrected test still fails on the base.", "The corrected tests no longer fail on the base."), nil
}

func anyFails(s *suite.Suite, run *testrun.Run) bool {
	return slices.ContainsFunc(s.Expect.FilesWithHeldOut(), func(file string) bool {
		return slices.ContainsFunc(testsIn(s, run, file), testresult.Is(testresult.Failed))
	})
}

// holdsTests tells a file of tests from a helper or a fixture that is held out with them.
func holdsTests(pass *judge.Pass, file string) bool {
	return !pass.Paths.IsSupport(file) && pass.Outline(pass.After[file]).HoldsTests
}

// testsIn lists a file's held-out tests.
func testsIn(s *suite.Suite, run *testrun.Run, file string) []testresult.Test {
	return testresult.Filter(run.Tests, func(test testresult.Test) bool {
		switch {
		case test.Kind == testresult.Broken:
			return s.BuiltWith(test, file)
		case !s.Expect.IsHeldOutTest(file, test.Path):
			return false
		case test.File == "" && test.Real():
			return s.Outline(s.After[file]).Names(test)
		}
		return test.File == file
	})
}

func judgeFile(o *suite.Comparison, r *judge.Result, file string, tests []testresult.Test) {
	failures := testresult.Report{Tests: tests}.Failures()
	for _, test := range failures {
		r.Add(judge.Failure, o.Locate(test), o.FailureOf(test, o.OnHead))
	}
	_, present := o.After[file]
	unknowable := o.Partial || o.OnHead.Opaque() || o.Bench.Config.Test.Run != "" && len(tests) == 0
	switch {
	case !present:
		r.Add(judge.Failure, judge.Place{Path: file}, "This held-out file is missing from the commit.")
	case len(failures) > 0 || unknowable:
	case !slices.ContainsFunc(tests, testresult.Is(testresult.Passed)) && holdsTests(o.Pass, file):
		r.Add(judge.Failure, judge.Place{Path: file}, "No held-out test of this file ran and passed.")
	}
}
