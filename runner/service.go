package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"proofmill/forge"
	"proofmill/internal/store"
)

const (
	taskWorkers = 4
	// maxRefusals is how often a task is tried when the forge says no, rather than being unavailable.
	maxRefusals = 5
	maxWaits    = 1000
)

// service is the workers of one process.
type service struct {
	*Runner
	// stopping is closed when no more work is to be taken, and work ends when what was taken must be dropped.
	stopping chan struct{}
	work     context.Context
	// lastFailure is when the database last failed the sweep.
	lastFailure atomic.Pointer[time.Time]
}

// Start starts the workers, or with intakeOnly just what lets deliveries be queued for other processes.
// The function that it returns lets running nodes finish for as long as the config's drain, and then stops them.
func (rn *Runner) Start(ctx context.Context, intakeOnly bool) (stop func() error, err error) {
	work, drop := context.WithCancel(context.WithoutCancel(ctx))
	s := &service{Runner: rn, stopping: make(chan struct{}), work: work}
	jobs := store.Jobs{Drain: s.drain, Log: slog.New(warningsOnly{rn.log.Handler()})}
	if !intakeOnly {
		jobs.Workers = map[store.Queue]int{
			store.Runs: rn.config.Runs.PerWorker, store.Inbox: taskWorkers, store.Outbox: 2 * taskWorkers, store.Reconcile: 2,
		}
	}
	stopJobs, err := rn.store.StartJobs(context.WithoutCancel(ctx), jobs)
	if err != nil {
		drop()
		return nil, err
	}
	if !intakeOnly {
		go s.sweep(jobs.Workers)
		go s.upkeep()
	}
	return func() error {
		close(s.stopping)
		defer drop()
		defer time.AfterFunc(rn.config.Drain, drop).Stop()
		deadline, cancel := context.WithTimeout(context.WithoutCancel(ctx), rn.config.Drain+5*time.Second)
		defer cancel()
		if err := stopJobs(deadline); err != nil {
			return fmt.Errorf("the workers did not stop in time; their runs go on once the leases lapse: %w", err)
		}
		return nil
	}, nil
}

type warningsOnly struct{ slog.Handler }

func (warningsOnly) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }

func (rn *Runner) limits() store.Limits {
	return store.Limits{PerRepository: rn.config.Runs.PerRepository, Overall: rn.config.Runs.Overall}
}

// queued reports whether a run of this repository that goes on now has to wait its turn.
func (rn *Runner) queued(ctx context.Context, repoKey string) (bool, error) {
	inRepository, overall, err := rn.store.Ahead(ctx, repoKey)
	limit := rn.config.Runs.Overall
	if rn.config.Database == "" {
		limit = min(cmp.Or(limit, rn.config.Runs.PerWorker), rn.config.Runs.PerWorker)
	}
	return inRepository >= rn.config.Runs.PerRepository || (limit > 0 && overall >= limit), err
}

// nudge wakes another worker if more is due. Should that fail, the sweep does it.
func (s *service) nudge(queue store.Queue) { _ = s.store.Nudge(s.work, queue, s.limits()) }

func (s *service) drain(_ context.Context, queue store.Queue) {
	for !closed(s.stopping) && !s.recovering() {
		next := s.nextTask
		if queue == store.Runs {
			next = s.nextRun
		}
		if err := next(queue); err != nil {
			if !errors.Is(err, store.ErrNotFound) && !closed(s.stopping) {
				s.log.Warn("work could not be claimed", "queue", queue, "error", err)
			}
			return
		}
	}
}

func (s *service) nextRun(queue store.Queue) error {
	lease, err := s.store.ClaimRun(s.work, s.limits(), s.config.Lease)
	if err != nil {
		return err
	}
	s.nudge(queue)
	if err := s.advance(s.work, lease, s.stopping); err != nil {
		s.log.Warn("work on a run stopped", "run", lease.Run, "error", err)
	}
	return nil
}

func (s *service) nextTask(queue store.Queue) error {
	task, err := s.store.ClaimTask(s.work, queue, s.config.Lease)
	if err != nil {
		return err
	}
	s.nudge(queue)
	err = s.perform(task)
	ctx := context.WithoutCancel(s.work)
	if err != nil && !errors.Is(err, store.ErrLeaseLost) {
		err = s.failed(ctx, task, err)
	}
	switch {
	case !errors.Is(err, store.ErrLeaseLost):
		return err
	case queue == store.Outbox:
		return s.confess(ctx, task)
	}
	return nil
}

func (s *service) perform(task store.Task) error {
	renew := func(ctx context.Context) error { return s.store.RenewTask(ctx, task, s.config.Lease) }
	ctx, release := s.hold(s.work, renew, func(context.Context) error { return nil })
	defer release()
	switch task.Queue {
	case store.Inbox:
		return s.handle(ctx, task)
	case store.Reconcile:
		return s.reconcile(ctx, task)
	}
	return s.deliver(forge.WithFence(ctx, func(ctx context.Context) error {
		if time.Since(task.Claimed) < s.config.Lease/3 {
			return nil
		}
		return renew(ctx)
	}), task)
}

// failed waits out an outage for days, and gives up soon on a refusal, which holds up the tasks behind it.
func (s *service) failed(ctx context.Context, task store.Task, cause error) error {
	if s.work.Err() != nil {
		return s.store.Postpone(ctx, task, 0)
	}
	task.Failures++
	wait, tries := backoff(task.Failures), maxRefusals
	switch unavailable, outage := errors.AsType[*forge.UnavailableError](cause); {
	case outage:
		wait, tries = max(wait, unavailable.RetryAfter), maxWaits
	case errors.Is(cause, store.ErrDatabase):
		tries = maxWaits
	case errors.Is(cause, forge.ErrGone):
		tries = 1
	case task.Queue != store.Outbox:
		tries = maxWaits / 10
	}
	log := s.log.With("queue", task.Queue, "key", task.Key, "error", s.tools.Redactor.String(cause.Error()))
	if owed := (write{}); json.Unmarshal(task.Body, &owed) == nil && owed.Run != "" {
		log = log.With("run", owed.Run)
	}
	if task.Failures >= tries {
		log.Error("a task was given up")
		return s.store.Finish(ctx, task)
	}
	log.Warn("a task will be tried again", "in", wait)
	return s.store.Postpone(ctx, task, wait)
}
