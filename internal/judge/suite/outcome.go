package suite

import (
	"slices"
	"strings"

	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/testresult"
)

// Outcome is how a test ended, as people read it.
type Outcome string

// The outcomes. A failure's outcome may go on to give its cause.
const (
	DidPass      Outcome = "passed"
	DidFail      Outcome = "failed"
	Flaky        Outcome = "passed only when it was retried"
	NotBuilt     Outcome = "did not build"
	WasSkipped   Outcome = "was skipped"
	DidTimeOut   Outcome = "timed out"
	DidNotFinish Outcome = "did not finish"
	NotFound     Outcome = "was not found"
)

// Failed reports whether the test ran and failed, whatever the cause.
func (f Outcome) Failed() bool { return strings.HasPrefix(string(f), string(DidFail)) }

// OutcomeOf says how the tests of one name did in a run.
func (s *Suite) OutcomeOf(run *testrun.Run, name string) Outcome {
	found := s.Resolve(run, name)
	failed := testresult.Filter(found, testresult.Is(testresult.Failed))
	written := func() bool { return len(Homes(s.Pass, name)) > 0 }
	switch {
	case run.TimedOut && (len(failed) > 0 || len(found) == 0 && written()):
		return DidTimeOut
	case len(failed) > 0:
		return outcomeOfFailed(failed)
	case slices.ContainsFunc(found, func(test testresult.Test) bool { return test.Flaky }):
		return Flaky
	case slices.ContainsFunc(found, testresult.Is(testresult.Passed)):
		return DidPass
	case len(found) > 0:
		return WasSkipped
	case s.didNotBuild(run, name):
		return NotBuilt
	case run.Incomplete != "" && written():
		return DidNotFinish
	case s.Bench.Config.Test.Run != "" && len(run.Failures()) > 0 && written():
		return NotBuilt // a custom report does not say which failures are of that kind
	}
	return NotFound
}

// outcomeOfFailed names a cause only where the runner gave one.
func outcomeOfFailed(tests []testresult.Test) Outcome {
	outcome := DidFail
	for _, test := range tests {
		switch {
		case test.Parent || test.Cause == "":
		case test.Cause == testresult.Assertion:
			return DidFail + " by assertion"
		case outcome == DidFail:
			outcome += Outcome(" with " + test.Cause)
		}
	}
	return outcome
}

// didNotBuild reports whether a test is absent from a run because its file or package was broken.
func (s *Suite) didNotBuild(run *testrun.Run, name string) bool {
	files := Homes(s.Pass, name)
	for _, test := range s.OnBase.Find(name) {
		files = append(files, test.File)
	}
	return slices.ContainsFunc(run.Tests, func(test testresult.Test) bool {
		return test.Kind == testresult.Broken && slices.ContainsFunc(files, func(file string) bool { return s.BuiltWith(test, file) })
	})
}
