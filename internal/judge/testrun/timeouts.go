package testrun

import (
	"context"
	"strings"
	"time"

	"proofmill/internal/lang/testcmd"
	"proofmill/internal/trees"
)

// timeouts bound the tests alone, and the whole command. Zero leaves it to the watchdog and the sandbox's limit.
type timeouts struct {
	tests, whole time.Duration
	compiles     bool
	// old is set when the tree has tests that the base's time says nothing of. The watchdog then bounds each test by itself.
	// It has the base's tests in unchanged files, and those files.
	old map[string]bool
}

// timeouts follow the base's measured time.
func (c *Checkout) timeouts(ctx context.Context, unit testcmd.Unit) (timeouts, error) {
	if configured := c.bench.Config.Test.Timeout; configured > 0 || c.measuresBase {
		return timeouts{whole: configured, compiles: unit.Compiles}, nil
	}
	baseline, err := c.bench.Baseline(ctx)
	if err != nil {
		return timeouts{}, err
	}
	slack := 30 * time.Second
	limits := timeouts{tests: (slack + 4*baseline.Testing).Round(time.Second), whole: slack + 4*baseline.Duration}
	// A change may import packages that the cache has never compiled.
	if unit.Compiles {
		limits.whole += 3 * time.Minute
	}
	limits.old = c.oldTests(baseline.Run)
	return limits, nil
}

// oldTests is nil unless the checkout's tests differ from the base's.
func (c *Checkout) oldTests(base *Run) map[string]bool {
	paths, changed, hasNew := c.bench.Paths(), map[string]bool{}, len(base.Tests) == 0
	for _, change := range trees.Differences(c.bench.BaseTree().Entries, c.shown.Entries) {
		changed[change.Path] = true
		hasNew = hasNew || change.New.Blob != "" && (paths.IsTest(change.Path) || paths.MayInline(change.Path))
	}
	if !hasNew {
		return nil
	}
	old := map[string]bool{}
	for _, test := range base.Tests {
		if test.File != "" && !changed[test.File] {
			old[test.ID()], old[test.File], old[test.Suite+"::"+strings.Join(test.Path, "::")] = true, true, true
		}
	}
	return old
}

// forRunner is the bound that a runner is to keep by itself.
func (t timeouts) forRunner() time.Duration {
	if t.old != nil {
		return 0
	}
	return t.tests
}

// forOneRun is the bound on a run that the watchdog does not follow.
func (t timeouts) forOneRun() time.Duration {
	if t.old != nil {
		return t.whole + patience
	}
	return t.whole
}
