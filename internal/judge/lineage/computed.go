package lineage

import (
	"context"

	"proofmill/internal/judge/suite"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

// takeAlike returns a new test whose name differs only in its numbers.
func (t *tracer) takeAlike(test testresult.Test) (testresult.Test, bool) {
	return take(t, t.byShape, suite.ShapeOf(test))
}

// traceUnsteadyNames follows the tests whose names hold a time or a port, and so differ in every run, the base's too.
func (t *tracer) traceUnsteadyNames(ctx context.Context, l *Lineage) error {
	computed := testresult.Filter(l.Vanished, t.IsComputed)
	if len(computed) == 0 || t.OnHead.Incomplete != "" {
		return nil
	}
	again, err := t.Checkout().Retest(ctx, t.Base, testcmd.SelectionOf(computed).Wider())
	if err != nil || again.Incomplete != "" || len(again.Tests) == 0 {
		return err
	}
	l.Vanished = testresult.Filter(l.Vanished, func(test testresult.Test) bool {
		if _, steady := again.Get(test); steady || !t.IsComputed(test) {
			return true
		}
		alike, found := t.takeAlike(test)
		if found {
			l.Successors[test.ID()] = alike
		}
		// In a file that changed, it may really have been taken out.
		return !found && t.Touches(test.File)
	})
	return nil
}
