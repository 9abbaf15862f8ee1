package runner

import (
	"context"
	"errors"
	"fmt"
	"time"

	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/store/database"
	"proofmill/internal/workflow/node"
	"proofmill/runner/decide"
)

// advance works on a leased run, node after node, until it waits, ends or is to stop.
func (rn *Runner) advance(ctx context.Context, lease store.Lease, stopping <-chan struct{}) (err error) {
	ctx, release := rn.keepLease(ctx,
		func(ctx context.Context) error { return rn.store.Renew(ctx, lease, rn.config.Lease) },
		func(ctx context.Context) error { return rn.store.Holds(ctx, lease) })
	defer func() {
		release()
		// Giving the lease up lets another worker go on at once. After an error, letting the lease
		// lapse paces the retries.
		if err == nil || errors.Is(err, context.Canceled) {
			_ = rn.store.Renew(context.WithoutCancel(ctx), lease, 0)
		}
	}()
	r, err := rn.takeUp(ctx, lease)
	if err != nil || !hasCome(r.NextLook()) {
		return err
	}
	code, err := rn.code(r)
	if err != nil {
		return err
	}
	session := rn.tools.Open(code, lease)
	defer func() { err = errors.Join(err, session.Close()) }()
	for first := true; err == nil && !closed(stopping); first = false {
		switch {
		case r.InBackground():
			if !first { // the store has given the run back, to wait behind all other work
				return nil
			}
			r, err = rn.retest(ctx, session, r, lease)
		case len(r.Asides) > 0 && hasCome(r.Asides[0].Due):
			r, err = rn.stepAside(ctx, session, r, lease)
		case hasCome(r.Due) && !awaitsPerson(r):
			r, err = rn.step(ctx, session, r, lease)
		default:
			return nil
		}
	}
	return err
}

func hasCome(due time.Time) bool { return !due.IsZero() && !due.After(time.Now()) }

func awaitsPerson(r run.Run) bool { return r.Waiting == run.ForApproval || r.Waiting == run.ForAnswers }

func closed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

// takeUp handles what needs no node.
func (rn *Runner) takeUp(ctx context.Context, lease store.Lease) (run.Run, error) {
	r, err := rn.store.Run(ctx, lease.Run)
	change := store.Change{Run: lease.Run, Lease: &lease}
	switch {
	case err != nil:
		return r, err
	case r.InBackground():
	case awaitsPerson(r):
		return rn.applier().Apply(ctx, change, decide.Expired{})
	case r.Waiting != "":
		r.Due = time.Now() // it was woken to look again at what it waits for
	case r.Queued:
		return rn.applier().Apply(ctx, change, decide.Dequeued{})
	}
	return r, nil
}

func (rn *Runner) step(ctx context.Context, session *node.Session, r run.Run, lease store.Lease) (run.Run, error) {
	started, name, after, local := time.Now(), r.Node, len(r.Steps), r.Local()
	result, files, err := session.Do(ctx, r)
	if err != nil {
		return r, err
	}
	_, failed := result.Outcome.(*run.Failure)
	outage, parked := result.Outcome.(run.Outage)
	rn.log.Info("node ended", "run", r.ID, "node", name, "failed", failed, "outage", outage.Reason, "took", time.Since(started))
	if parked {
		rn.log.Warn("a run waits to try again", "run", r.ID, "node", name, "error", outage.Cause)
	}
	rn.Ended(r, result, time.Since(started))
	// What the node did was paid for, so storing it outlasts a shutdown and waits out the database.
	for tries := 1; ; tries++ {
		change := store.Change{Run: lease.Run, Lease: &lease, Files: files.Small, LargeFiles: files.Large}
		r, err = rn.applier().Apply(context.WithoutCancel(ctx), change, decide.Finished{StepResult: result, After: after})
		if err == nil || errors.Is(err, store.ErrLeaseLost) || tries == maxStoreTries {
			return r, err
		}
		if local && database.IsDiskFull(err) { // the person who waits at the terminal is the one to free space
			return r, fmt.Errorf("the disk is full; free some space for the data folder: %w", err)
		}
		rn.log.Warn("a node's result could not be stored yet", "run", lease.Run, "error", err)
		if err := sleep(ctx, min(decide.Backoff(tries), 5*time.Second)); err != nil {
			return r, err
		}
	}
}

const maxStoreTries = 60

func sleep(ctx context.Context, wait time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(wait):
		return nil
	}
}

// keepLease keeps a lease alive, and cancels the context that it returns once the lease is lost. Between
// renewals it only reads, which costs no write and still stops an aborted run within a second.
func (rn *Runner) keepLease(ctx context.Context, renew, look func(context.Context) error) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		renewed, every := time.Now(), rn.config.Lease/3
		for sleep(ctx, min(time.Second/2, every)) == nil {
			var err error
			if time.Since(renewed) < every {
				err = look(ctx)
			} else if err = renew(ctx); err == nil {
				renewed = time.Now()
			}
			if errors.Is(err, store.ErrLeaseLost) {
				cancel(err)
			}
		}
	}()
	return ctx, func() {
		cancel(nil)
		<-done
	}
}

func (rn *Runner) stepAside(ctx context.Context, session *node.Session, r run.Run, lease store.Lease) (run.Run, error) {
	aside := r.Asides[0]
	result, err := session.Aside(ctx, r, aside)
	if err != nil {
		return r, fmt.Errorf("%s: %w", aside.Kind, err)
	}
	return rn.applier().Apply(context.WithoutCancel(ctx), store.Change{Run: lease.Run, Lease: &lease}, decide.AsideEnded{AsideResult: result, Aside: aside})
}

func (rn *Runner) retest(ctx context.Context, session *node.Session, r run.Run, lease store.Lease) (run.Run, error) {
	result, files, err := session.Retest(ctx, r)
	if ctx.Err() != nil {
		return r, context.Cause(ctx)
	}
	if err != nil {
		rn.log.Warn("a retest will be tried again", "run", r.ID, "error", rn.tools.Redactor.String(err.Error()))
	}
	change := store.Change{Run: lease.Run, Lease: &lease, Files: files.Small}
	return rn.applier().Apply(context.WithoutCancel(ctx), change, decide.Retested{RetestResult: result})
}
