package testrun

import (
	"context"
	"errors"
	"runtime"
	"time"

	"proofmill/internal/lang/testcmd"
	"proofmill/internal/sandbox"
)

// mayTestNextBeside is false where the change's run would gain by waiting: for what the base compiles, or to learn what it can skip.
func (w *Workbench) mayTestNextBeside() bool {
	projects := w.BaseTree().Projects
	return w.Next != "" && len(projects) == 1 && !projects[0].Compiles && runtime.GOMAXPROCS(0) > 1 && w.Sandbox.Kind() != sandbox.None
}

// testBesideNext runs the suite on the base and on the next commit at once. The next commit's result is cached, if it comes soon after the base's.
func (w *Workbench) testBesideNext(ctx context.Context, base *Checkout) (*Run, error) {
	if err := w.publishSetup(ctx, base); err != nil {
		return nil, err
	}
	next, stop := context.WithCancel(ctx)
	done := make(chan struct{})
	defer func() { <-done }()
	defer stop()
	go func() {
		defer close(done)
		_ = w.testNext(next) // whoever needs the result meets any error again
	}()
	run, err := base.Retest(ctx, w.Base, testcmd.Everything())
	if err == nil && w.problem(run) == nil {
		select {
		case <-done:
		case <-time.After(run.Duration + 5*time.Second):
		}
	}
	return run, err
}

// publishSetup lets other checkouts copy the base's packages, which they can only once the checkout that installed them is closed.
func (w *Workbench) publishSetup(ctx context.Context, base *Checkout) error {
	if warm, err := w.CacheIsWarm(ctx); warm || err != nil {
		return err
	}
	if _, err := base.Workspace(ctx, w.Base); err != nil {
		return nil //nolint:nilerr // the base's run reports it, and does not set up again
	}
	err := base.Close()
	base.Checkout = w.BaseCheckout()
	return err
}

func (w *Workbench) testNext(ctx context.Context) error {
	key, err := w.keyOf(ctx, w.Next, testcmd.Everything())
	if err != nil {
		return err
	}
	if run, err := w.cached(ctx, key); run != nil || err != nil {
		return err
	}
	checkout := &Checkout{Checkout: w.NewCheckout(), bench: w, besideBase: true}
	run, err := checkout.Retest(ctx, w.Next, testcmd.Everything())
	if err = errors.Join(err, checkout.Close()); err != nil || run.RanAway() {
		return err
	}
	return w.keep(ctx, key, run)
}
