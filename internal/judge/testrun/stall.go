package testrun

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"proofmill/internal/lang/testcmd"
	"proofmill/internal/workspace"
)

const (
	// patience is how long one test of the base may run, or its runner stay silent between tests.
	patience = 3 * time.Minute
	// patienceWithBuilds allows for a compiler, which prints nothing while it works, and for a command that may hold one.
	patienceWithBuilds = 8 * time.Minute
	stallChecks        = 5 * time.Second
	// maxNamed bounds the tests that a message names.
	maxNamed = 3
)

// stalled is why a watchdog ended a command.
type stalled struct{ error }

// watchdog follows a job's progress. The base has no earlier run to take a timeout from, and a long suite is no fault.
type watchdog struct {
	job testcmd.Job
	// mu keeps the job's reader to one goroutine at a time.
	mu      sync.Mutex
	printed atomic.Int64
}

func (w *watchdog) watch(line []byte) []byte {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.job.Watch == nil {
		return line
	}
	return w.job.Watch(line)
}

func (w *watchdog) progress() (running []string, printed int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.job.Running != nil {
		running = w.job.Running()
	}
	return running, w.printed.Load()
}

// await returns a stalled once the job has stopped getting anywhere, or nil when ctx ends.
func (w *watchdog) await(ctx context.Context, compiles bool) error {
	ticker := time.NewTicker(stallChecks)
	defer ticker.Stop()
	var before []string
	printed, since := int64(0), time.Now()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
		running, now := w.progress()
		// A test that waits in a loop may print all the while.
		if !slices.Equal(running, before) || len(running) == 0 && now != printed {
			before, printed, since = running, now, time.Now()
		}
		limit := patience
		if (compiles || w.job.Running == nil) && len(running) == 0 {
			limit = patienceWithBuilds
		}
		if time.Since(since) >= limit {
			return stalled{fmt.Errorf("it made no progress for %.0f minutes", limit.Minutes())}
		}
	}
}

// awaitNew is await for a tree with new tests. The base's time bounds an old test, and anything else gets patience on top.
func (w *watchdog) awaitNew(ctx context.Context, limits timeouts) error {
	ticker := time.NewTicker(stallChecks)
	defer ticker.Stop()
	// The empty name stands for the time outside any test.
	since := map[string]time.Time{"": time.Now()}
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
		running, _ := w.progress()
		if len(running) == 0 {
			running = []string{""}
		}
		still := make(map[string]time.Time, len(running))
		for _, name := range running {
			still[name] = cmp.Or(since[name], time.Now())
			limit := limits.tests + patience
			if name == "" {
				limit = limits.forOneRun()
			} else if limits.old[name] {
				limit = limits.tests
			}
			if time.Since(still[name]) >= limit {
				return stalled{fmt.Errorf("it timed out after %s", limit.Round(time.Second))}
			}
		}
		since = still
	}
}

// inTest names the tests that had started and not ended, as the end of a sentence.
func (w *watchdog) inTest() string {
	running, _ := w.progress()
	if len(running) == 0 {
		return ""
	}
	text := ", in " + strings.Join(running[:min(len(running), maxNamed)], " and ")
	if len(running) > maxNamed {
		text += fmt.Sprintf(" and %d more", len(running)-maxNamed)
	}
	return text
}

// runJob runs a unit's job, and says in which test it was stopped, if it was.
func (c *Checkout) runJob(ctx context.Context, job testcmd.Job, limits timeouts, options runOptions) (workspace.Outcome, error) {
	dog := &watchdog{job: job}
	watched, stop := context.WithCancelCause(ctx)
	var waiting sync.WaitGroup
	script := workspace.Script{Run: job.Script, Env: workspace.Unattended, Memory: options.memory, Watched: options.watches}
	switch {
	case limits.whole == 0:
		waiting.Go(func() { stop(dog.await(watched, limits.compiles)) })
	case limits.old != nil:
		waiting.Go(func() { stop(dog.awaitNew(watched, limits)) })
	default:
		script.Timeout = limits.whole
	}
	outcome, err := c.ws.Run(watched, script, c.ws.Services, &workspace.Log{Watch: dog.watch, Written: &dog.printed})
	stop(nil)
	waiting.Wait()
	if stall, is := errors.AsType[stalled](context.Cause(watched)); is && err != nil && ctx.Err() == nil {
		outcome.ExitCode, outcome.TimedOut = max(outcome.ExitCode, 1), true
		outcome.Stopped = stall.Error() + dog.inTest() + " (`test.timeout` allows longer)"
		return outcome, nil
	}
	if outcome.TimedOut {
		outcome.Stopped += dog.inTest()
	}
	return outcome, err
}
