package testrun

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"

	"proofmill/internal/lang/testcmd"
)

// Store keeps one repository's results and logs.
type Store interface {
	// Result returns nothing, and no error, for a key that was never kept.
	Result(ctx context.Context, key string) ([]byte, error)
	KeepResult(ctx context.Context, key string, value []byte) error
	KeepBlob(ctx context.Context, content []byte) (sha256hex string, err error)
}

// Forgetful is a Store that keeps nothing.
type Forgetful struct{}

// Result implements Store.
func (Forgetful) Result(context.Context, string) ([]byte, error) { return nil, nil }

// KeepResult implements Store.
func (Forgetful) KeepResult(context.Context, string, []byte) error { return nil }

// KeepBlob implements Store.
func (Forgetful) KeepBlob(_ context.Context, content []byte) (string, error) {
	return fmt.Sprintf("%x", sha256.Sum256(content)), nil
}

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

func (w *Workbench) testOnce(ctx context.Context, key, rev string, selection testcmd.Selection) (*Run, error) {
	run, err := w.kept(ctx, key)
	if run != nil || err != nil {
		return run, err
	}
	checkout := w.Checkout()
	run, err = checkout.Retest(ctx, rev, selection)
	if err = errors.Join(err, checkout.Close()); err != nil {
		return nil, err
	}
	if w.Untrusted {
		w.remember(key, run)
		return run, nil
	}
	return run, w.keep(ctx, key, run)
}

func (w *Workbench) kept(ctx context.Context, key string) (*Run, error) {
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
	return w.Store.KeepResult(ctx, key, nil)
}

func (w *Workbench) keep(ctx context.Context, key string, run *Run) error {
	// The next attempt at the same tree deserves another try at the registry.
	if run.SetupFailed {
		return nil
	}
	w.remember(key, run)
	// A test that skips itself when a host is refused is as passing a thing as one that fails.
	if !run.Clean() || len(run.Refused) > 0 {
		return nil
	}
	data, err := json.Marshal(run)
	if err != nil {
		return err
	}
	return w.Store.KeepResult(ctx, key, data)
}

func (w *Workbench) keyOf(ctx context.Context, rev string, selection testcmd.Selection) (string, error) {
	v, err := w.view(ctx, rev)
	if err != nil {
		return "", err
	}
	selection, err = w.runnable(ctx, selection)
	if err != nil {
		return "", err
	}
	return w.key(ctx, v, selection)
}

// resultFormat changes when stored results can no longer be read as they were meant.
const resultFormat = 3

// key names a result by all that it depends on.
func (w *Workbench) key(ctx context.Context, v *view, what any) (string, error) {
	c := w.Config
	digest := sha256.New()
	err := json.NewEncoder(digest).Encode([]any{
		resultFormat, v.tree, w.tags, v.Units, v.TestCommand(), v.Setup, w.base.Env(""), c.Test, c.Env, c.Services,
		w.Sandbox.Fingerprint(), versions(ctx, v.Toolchains), what,
	})
	if err != nil {
		return "", fmt.Errorf("make a cache key: %w", err)
	}
	return hex.EncodeToString(digest.Sum(nil)), nil
}
