package testrun

import (
	"context"
	"errors"
	"slices"
	"time"

	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

// ErrStaleBaseline means that the base's result that a caller relied on no longer holds. Baseline now gives the new result.
var ErrStaleBaseline = errors.New("the base's cached result no longer holds")

// recent is how long a result of the base counts as seen now.
const recent = 10 * time.Minute

// ConfirmBaseline is called before a change is blamed for some tests. It sees that the base still passes them, since
// a test can start to fail by itself, as on an expired date. With no tests it confirms the whole suite.
func (w *Workbench) ConfirmBaseline(ctx context.Context, relied *Run, tests []testresult.Test) error {
	base, err := w.Baseline(ctx)
	switch {
	case err != nil:
		return err
	case base.Run != relied:
		return ErrStaleBaseline
	case time.Since(base.seenAt) < recent:
		return nil
	}
	if passes, err := w.passesByThemselves(ctx, tests); passes || err != nil {
		return err
	}
	return w.measureAgain(ctx, relied)
}

// passesByThemselves is false if the tests cannot be run apart from the suite.
func (w *Workbench) passesByThemselves(ctx context.Context, tests []testresult.Test) (bool, error) {
	selection, err := w.runnable(ctx, testcmd.SelectionOf(tests).Wider())
	if err != nil || selection.All() {
		return false, err
	}
	checkout := w.Checkout()
	run, err := checkout.Retest(ctx, w.Base, selection)
	if err = errors.Join(err, checkout.Close()); err != nil {
		return false, err
	}
	return run.Clean() && !slices.ContainsFunc(tests, func(test testresult.Test) bool { return !run.Passed(test) }), nil
}

func (w *Workbench) measureAgain(ctx context.Context, relied *Run) error {
	w.measuring.Lock()
	defer w.measuring.Unlock()
	if w.baseline.Run == relied && time.Since(w.baseline.seenAt) >= recent {
		if err := w.measure(ctx, false); err != nil {
			return err
		}
		if w.baseline.sameOutcomes(relied) {
			w.baseline.Run = relied
		}
	}
	if w.baseline.Run != relied {
		return ErrStaleBaseline
	}
	return nil
}

func (r *Run) sameOutcomes(other *Run) bool {
	differs := func(test testresult.Test) bool {
		again, ran := other.Get(test)
		return !ran || again.Status != test.Status
	}
	return r.Incomplete == other.Incomplete && len(r.Tests) == len(other.Tests) && !slices.ContainsFunc(r.Tests, differs)
}
