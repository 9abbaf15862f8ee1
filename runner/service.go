package runner

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"proofmill/forge"
	"proofmill/internal/store"
)

const taskWorkers = 4

// service is the workers of one process.
type service struct {
	*Runner
	// stopping is closed when no more work is to be taken.
	stopping chan struct{}
	// work ends when the work that was taken must be dropped.
	work context.Context
	// lastFailure is when the database last failed the sweep.
	lastFailure atomic.Pointer[time.Time]
	// atWork counts this process's runs. Claims take turns, so that each sees the count as the last claim left it.
	atWork   atomic.Int32
	claiming sync.Mutex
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
			store.Checks: rn.config.Runs.Checks, store.Retests: 1,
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
		go s.watchCredentials()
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

func (s *service) limits() store.Limits {
	limits := store.Limits{PerRepository: s.config.Runs.PerRepository, Overall: s.config.Runs.Overall}
	limits.LastWorker = int(s.atWork.Load()) >= limits.Shared(s.config.Runs.PerWorker)
	return limits
}

// nudge wakes another worker if more work is due. Should that fail, the sweep does it.
func (s *service) nudge(queue store.Queue) { _ = s.store.Nudge(s.work, queue, s.limits()) }

func (s *service) drain(_ context.Context, queue store.Queue) {
	for !closed(s.stopping) && !s.recovering() {
		next := s.nextTask
		switch queue {
		case store.Runs:
			next = s.nextRun
		case store.Checks, store.Retests:
			next = s.nextCheck
		}
		if err := next(queue); err != nil {
			if !errors.Is(err, store.ErrNotFound) && !closed(s.stopping) {
				s.log.Warn("work could not be claimed", "queue", queue, "error", err)
			}
			return
		}
	}
}

func (s *service) claimRun() (store.Lease, error) {
	s.claiming.Lock()
	defer s.claiming.Unlock()
	lease, err := s.store.ClaimRun(s.work, s.limits(), s.config.Lease)
	if err == nil {
		s.atWork.Add(1)
	}
	return lease, err
}

func (s *service) nextRun(queue store.Queue) error {
	lease, err := s.claimRun()
	if err != nil {
		return err
	}
	defer s.atWork.Add(-1)
	s.nudge(queue)
	if err := s.advance(s.work, lease, s.stopping); err != nil {
		s.log.Warn("work on a run stopped", "run", lease.Run, "error", err)
	}
	return nil
}

func (s *service) nextCheck(queue store.Queue) error {
	lease, err := s.store.ClaimCheck(s.work, queue, s.config.Lease)
	if err != nil {
		return err
	}
	s.nudge(queue)
	if err := s.advance(s.work, lease, s.stopping); err != nil {
		s.log.Warn("work on a check stopped", "run", lease.Run, "error", err)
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
		return s.outbox().QueueRepair(ctx, task)
	}
	return nil
}

func (s *service) perform(task store.Task) error {
	renew := func(ctx context.Context) error { return s.store.RenewTask(ctx, task, s.config.Lease) }
	ctx, release := s.keepLease(s.work, renew, func(context.Context) error { return nil })
	defer release()
	switch task.Queue {
	case store.Inbox:
		return s.inbox().Handle(ctx, task)
	case store.Reconcile:
		return s.inbox().Reconcile(ctx, task)
	}
	return s.outbox().Deliver(forge.WithFence(ctx, func(ctx context.Context) error {
		if time.Since(task.Claimed) < s.config.Lease/3 {
			return nil
		}
		return renew(ctx)
	}), task)
}
