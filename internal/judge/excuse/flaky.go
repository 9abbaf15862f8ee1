package excuse

import (
	"context"
	"slices"
	"time"

	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

const (
	// FewReruns are for a test that has only ever failed on the change.
	FewReruns = 3
	// manyReruns are for a test that may be flaky.
	manyReruns = 25
	// maxSuspects is where failures stop looking like flakes.
	maxSuspects  = 20
	rerunsAtMost = time.Minute
)

// suspect is what reruns have shown of one failure.
//
// A test that needs an earlier test always fails by itself, and a test that trips
// over what it left behind fails ever after. So only a pass after a failure,
// under the same command, shows that a test is flaky.
type suspect struct {
	testresult.Test
	listed bool
	// passedOnChange rules out a flaky test that the change has also broken.
	passedOnChange  bool
	failedOnBase    bool
	recoveredOnBase bool
}

func (s *suspect) reason() string {
	switch {
	case !s.passedOnChange:
		return ""
	case s.listed:
		return listedFlaky
	case s.recoveredOnBase:
		return flakyOnBase
	}
	return ""
}

// flaky excuses the tests that are flaky on the base as they are on the change.
func (j *judgement) flaky(ctx context.Context, failures []testresult.Test) error {
	failures = testresult.Filter(failures, func(test testresult.Test) bool { return test.Real() && test.Status == testresult.Failed })
	if len(failures) == 0 || len(failures) > maxSuspects {
		return nil
	}
	suspects := j.suspects(failures)
	r := reruns{judgement: j, base: j.Checkout(), change: j.Checkout(), selection: testcmd.SelectionOf(failures)}
	deadline := time.Now().Add(max(rerunsAtMost, j.OnBase.Duration))
	for round := 0; round < manyReruns && len(suspects) > 0 && time.Now().Before(deadline); round++ {
		if err := r.round(ctx, suspects); err != nil {
			return err
		}
		suspects = slices.DeleteFunc(suspects, func(s *suspect) bool {
			if s.reason() != "" {
				j.excuses[s.ID()] = s.reason()
			}
			broken := round+1 >= FewReruns && !s.passedOnChange && !s.failedOnBase && !s.listed
			return broken || s.reason() != ""
		})
	}
	return nil
}

func (j *judgement) suspects(failures []testresult.Test) []*suspect {
	listed := j.ListedAsFlaky()
	suspects := make([]*suspect, len(failures))
	for i, test := range failures {
		suspects[i] = &suspect{Test: test, listed: listed[test.ID()]}
	}
	return suspects
}

// reruns runs one selection again and again, on the base and on the change.
type reruns struct {
	*judgement
	base, change *testrun.Checkout
	selection    testcmd.Selection
	settled      bool
}

func (r *reruns) round(ctx context.Context, suspects []*suspect) error {
	onBase, err := r.onBase(ctx, suspects)
	if err != nil {
		return err
	}
	for _, s := range suspects {
		seen, _ := onBase.Get(s.Test)
		s.recoveredOnBase = s.recoveredOnBase || s.failedOnBase && seen.Status == testresult.Passed
		s.failedOnBase = s.failedOnBase || seen.Status == testresult.Failed && r.samePlace(seen, s.Test)
	}
	if !slices.ContainsFunc(suspects, func(s *suspect) bool { return !s.passedOnChange }) {
		return nil
	}
	onChange, err := r.change.Retest(ctx, r.tree, r.selection)
	if err != nil {
		return err
	}
	for _, s := range suspects {
		s.passedOnChange = s.passedOnChange || onChange.Passed(s.Test)
	}
	return nil
}

// onBase takes whole files if the tests do not pass by themselves at first, or cannot be picked out by name.
func (r *reruns) onBase(ctx context.Context, suspects []*suspect) (*testrun.Run, error) {
	run, err := r.base.Retest(ctx, r.Base, r.selection)
	if err != nil || r.settled || r.selection.Names == nil {
		return run, err
	}
	r.settled = true
	if !slices.ContainsFunc(suspects, func(s *suspect) bool { return !run.Passed(s.Test) }) {
		return run, nil
	}
	r.selection = r.selection.Wider()
	return r.base.Retest(ctx, r.Base, r.selection)
}
