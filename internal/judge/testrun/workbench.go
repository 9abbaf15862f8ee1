// Package testrun runs one repository's tests on its commits, in the sandbox.
//
// A result is cached under all that can change it, and beyond the life of a Workbench only if it holds no
// failure, which may be transient. A cached result of the base is confirmed before a change is blamed.
package testrun

import (
	"context"
	"sync"
	"sync/atomic"

	"proofmill/internal/config"
	"proofmill/internal/judge/lintrun"
	"proofmill/internal/workspace"

	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"
)

// Workbench is one repository at one base. It is safe for concurrent use.
type Workbench struct {
	*workspace.Pool
	// Lint runs the linters.
	Lint *lintrun.Runner
	// Servers is set only by WithBestRecipe. They are among the config's services too.
	Servers config.Servers

	mu      sync.Mutex
	runs    map[string]*Run
	running singleflight.Group
	slots   *semaphore.Weighted
	// suites counts the runs of the whole suite that have slots, or wait for them.
	suites atomic.Int32
	// passedIn has, by the git.Entry of a changed file, how long a run took in which its tests passed.
	passedIn sync.Map

	measuring sync.Mutex
	baseline  *Baseline
}

// New reads the base's manifests, and runs nothing.
func New(ctx context.Context, options workspace.Options) (*Workbench, error) {
	pool, err := workspace.NewPool(ctx, options)
	if err != nil {
		return nil, err
	}
	return &Workbench{Pool: pool, Lint: lintrun.New(pool), runs: map[string]*Run{}, slots: semaphore.NewWeighted(slots)}, nil
}

// Survey is Baseline, and also runs each of the base's linters on it. The results are in the order of Linters.
func (w *Workbench) Survey(ctx context.Context) (base Baseline, linted []lintrun.Result, err error) {
	if base, err = w.Baseline(ctx); err == nil && base.Problem == nil {
		linted, err = w.Lint.Survey(ctx)
	}
	return base, linted, err
}
