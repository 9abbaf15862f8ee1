package runner

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"proofmill/forge"
	"proofmill/internal/store"
)

const (
	sweepInterval = time.Second
	taskWorkers   = 4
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
	go s.sweep(jobs.Workers)
	return func() error {
		close(s.stopping)
		defer drop()
		defer time.AfterFunc(rn.config.Drain, drop).Stop()
		deadline, cancel := context.WithTimeout(context.WithoutCancel(ctx), rn.config.Drain+5*time.Second)
		defer cancel()
		return stopJobs(deadline)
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

func (s *service) sweep(queues map[store.Queue]int) {
	for !closed(s.stopping) {
		for queue := range queues {
			s.nudge(queue)
		}
		_ = sleep(s.work, sweepInterval)
	}
}

func (s *service) nudge(queue store.Queue) {
	if err := s.store.Nudge(s.work, queue, s.limits()); err != nil && !closed(s.stopping) {
		s.log.Warn("the queue could not be read", "queue", queue, "error", err)
	}
}

func (s *service) drain(_ context.Context, queue store.Queue) {
	for !closed(s.stopping) {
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
	ctx, release := s.hold(s.work,
		func(ctx context.Context) error { return s.store.RenewTask(ctx, task, s.config.Lease) },
		func(context.Context) error { return nil })
	do := map[store.Queue]func(context.Context, store.Task) error{store.Inbox: s.handle, store.Outbox: s.deliver, store.Reconcile: s.reconcile}
	err = do[queue](ctx, task)
	release()
	if err == nil || errors.Is(err, store.ErrLeaseLost) {
		return nil
	}
	return s.failed(context.WithoutCancel(ctx), task, err)
}

// failed waits out an outage for days, and gives up soon on a refusal, which holds up the tasks behind it.
func (s *service) failed(ctx context.Context, task store.Task, cause error) error {
	if s.work.Err() != nil {
		return s.store.Postpone(ctx, task, 0)
	}
	task.Failures++
	wait, tries := backoff(task.Failures), maxRefusals
	if unavailable, ok := errors.AsType[*forge.UnavailableError](cause); ok {
		wait, tries = max(wait, unavailable.RetryAfter), maxWaits
	} else if errors.Is(cause, forge.ErrGone) {
		tries = 1
	} else if task.Queue != store.Outbox {
		tries = maxWaits / 10
	}
	details := []any{"queue", task.Queue, "key", task.Key, "error", s.tools.Redactor.String(cause.Error())}
	if task.Failures >= tries {
		s.log.Error("a task was given up", details...)
		return s.store.Finish(ctx, task)
	}
	s.log.Warn("a task will be tried again", append(details, "in", wait)...)
	return s.store.Postpone(ctx, task, wait)
}
