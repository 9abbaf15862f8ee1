package suite

import (
	"context"

	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/testresult"
)

// ConfirmBase is called with a run that may count against the change, and the base's tests that it was to run.
// Whatever went worse in that run than in the base's cached one is run on the base again now.
func (s *Suite) ConfirmBase(ctx context.Context, run *testrun.Run, expected []testresult.Test) error {
	cutShort := run.Incomplete != s.OnBase.Incomplete && run.Incomplete != ""
	worse := testresult.Filter(expected, func(test testresult.Test) bool { return s.OnBase.Passed(test) && !run.Passed(test) })
	for _, failure := range run.Failures() {
		// A hook or a build that fails takes no test of the base's run with it, but its file shows where to look.
		if _, known := s.OnBase.Get(failure); !known && !failure.Real() {
			worse = append(worse, testresult.Filter(s.OnBase.Tests, func(test testresult.Test) bool {
				return test.Status == testresult.Passed && (failure.File == "" || test.File == failure.File)
			})...)
		}
	}
	if len(worse) == 0 && !cutShort {
		return nil
	}
	return s.Bench.ConfirmBaseline(ctx, s.OnBase, worse)
}
