package testrun

import (
	"context"
	"slices"
	"strings"
	"time"

	"proofmill/internal/git"
	"proofmill/internal/lang/testcmd"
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
	if configured := c.bench.Config.Test.Timeout; configured > 0 || !c.hasBaseline() {
		return timeouts{whole: configured, compiles: unit.Compiles}, nil
	}
	baseline, err := c.bench.Baseline(ctx)
	if err != nil {
		return timeouts{}, err
	}
	const slack = 30 * time.Second
	more, measured := c.timeOfNewTests()
	limits := timeouts{tests: (slack + 4*(baseline.Testing+more)).Round(time.Second), whole: slack + 4*(baseline.Duration+more)}
	// A change may import packages that the cache has never compiled.
	if unit.Compiles {
		limits.whole += 3 * time.Minute
	}
	if !measured || len(baseline.Tests) == 0 && more == 0 {
		limits.old = oldTests(baseline.Run, c.changes)
	}
	return limits, nil
}

// timeOfNewTests returns the longest run in which one of the changed files of tests passed, and whether each of them has.
func (c *Checkout) timeOfNewTests() (longest time.Duration, measured bool) {
	paths := c.bench.Paths()
	measured = true
	for _, change := range c.changes {
		if change.New.Blob != "" && (paths.IsTest(change.Path) || paths.MayInline(change.Path)) {
			took, known := c.bench.passedIn.Load(change.New)
			if measured = measured && known; known {
				longest = max(longest, took.(time.Duration))
			}
		}
	}
	return longest, measured
}

// noteTime remembers a run in which whole files passed. A test that hangs without the change is then stopped soon.
func (c *Checkout) noteTime(selection testcmd.Selection, run *Run) {
	if c.measuresBase || selection.Names != nil || !run.Clean() {
		return
	}
	for _, change := range c.changes {
		if selection.All() || slices.Contains(selection.Files, change.Path) {
			c.bench.passedIn.LoadOrStore(change.New, run.Duration)
		}
	}
}

// oldTests has the names by which a runner may report the base's tests in unchanged files.
func oldTests(base *Run, changes []git.Change) map[string]bool {
	changed, old := map[string]bool{}, map[string]bool{}
	for _, change := range changes {
		changed[change.Path] = true
	}
	for _, test := range base.Tests {
		if test.File == "" || changed[test.File] {
			continue
		}
		for _, name := range []string{test.ID(), test.File, test.Suite + "::" + strings.Join(test.Path, "::"), test.File + "::" + test.Path[len(test.Path)-1]} {
			old[name] = true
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
