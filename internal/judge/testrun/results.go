package testrun

import (
	"context"
	"encoding/json"
	"errors"

	"proofmill/internal/lang/testcmd"
)

// Test returns what a selection comes to in a fresh checkout of a commit or tree. It runs each once.
func (w *Workbench) Test(ctx context.Context, rev string, selection testcmd.Selection) (*Run, error) {
	key, err := w.keyOf(ctx, rev, selection)
	if err != nil {
		return nil, err
	}
	for {
		result, err, shared := w.running.Do(key, func() (any, error) { return w.testOnce(ctx, key, rev, selection) })
		// Whoever started it may have given up, which is no answer to this caller.
		if shared && errors.Is(err, context.Canceled) && ctx.Err() == nil {
			continue
		}
		run, _ := result.(*Run)
		return run, err
	}
}

// Known returns Test's result if that needs no run, and otherwise nil.
func (w *Workbench) Known(ctx context.Context, rev string, selection testcmd.Selection) (*Run, error) {
	key, err := w.keyOf(ctx, rev, selection)
	if err != nil {
		return nil, err
	}
	return w.cached(ctx, key)
}

func (w *Workbench) testOnce(ctx context.Context, key, rev string, selection testcmd.Selection) (*Run, error) {
	run, err := w.cached(ctx, key)
	if run != nil || err != nil {
		return run, err
	}
	checkout := w.Checkout()
	run, err = checkout.test(ctx, rev, selection, runOptions{skips: true})
	if err = errors.Join(err, checkout.Close()); err != nil {
		return nil, err
	}
	return run, w.keep(ctx, key, run)
}

// keep caches a result of any tree but the base.
func (w *Workbench) keep(ctx context.Context, key string, run *Run) error {
	if w.Untrusted {
		w.remember(key, run)
		return nil
	}
	return w.cache(ctx, key, run)
}

func (w *Workbench) cached(ctx context.Context, key string) (*Run, error) {
	w.mu.Lock()
	run := w.runs[key]
	w.mu.Unlock()
	if run != nil {
		return run, nil
	}
	data, err := w.Store.Result(ctx, key)
	if len(data) == 0 || err != nil {
		return nil, err
	}
	run = &Run{}
	if err := json.Unmarshal(data, run); err != nil {
		return nil, err
	}
	w.remember(key, run)
	return run, nil
}

func (w *Workbench) remember(key string, run *Run) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.runs[key] = run
}

// forget drops a result that no longer holds.
func (w *Workbench) forget(ctx context.Context, key string) error {
	w.remember(key, nil)
	return w.Store.CacheResult(ctx, key, nil)
}

func (w *Workbench) cache(ctx context.Context, key string, run *Run) error {
	// The next attempt at the same tree deserves another try at the registry.
	if run.SetupFailed {
		return nil
	}
	w.remember(key, run)
	// A refused host may be transient too, and a test may have skipped itself for it.
	if !run.Clean() || len(run.Refused) > 0 {
		return nil
	}
	data, err := json.Marshal(run)
	if err != nil {
		return err
	}
	return w.Store.CacheResult(ctx, key, data)
}

func (w *Workbench) keyOf(ctx context.Context, rev string, selection testcmd.Selection) (string, error) {
	v, err := w.View(ctx, rev)
	if err != nil {
		return "", err
	}
	selection, err = w.runnable(ctx, selection)
	if err != nil {
		return "", err
	}
	return w.Key(ctx, v, selection)
}
