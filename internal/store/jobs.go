// River gives a bounded pool for each queue, a job queued in the transaction of the change
// that needs it, a prompt wake-up across a fleet, and an orderly stop. The rest has to be ours:
//
//   - Leases. River rescues a dead worker's job only after a fixed time that must exceed the longest
//     job, and an agent may work for an hour. A lease is renewed, so it lapses in seconds, and its
//     number fences every write of a worker that was only frozen.
//   - Order. An issue's events and comments are handled one at a time, in order. River's jobs have
//     no order among themselves, and one that is retried would be overtaken.
//   - Retries. One must keep its place in that order, and a forge that comes back cuts every wait short.
//   - Keys. A task outlives its job: its key finds a comment again for an edit, long after it was posted.
//   - Fair turns. The next run depends on what each repository has running at that moment, where a
//     job's priority is fixed when it is queued.

package store

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/riverqueue/river/rivertype"

	"proofmill/internal/store/query"
)

// wakeUp is the only job. It names no work, so losing or repeating a wake-up is harmless.
type wakeUp struct{}

func (wakeUp) Kind() string { return "wake" }

// Jobs is what one process works on.
type Jobs struct {
	// Workers says how many workers each queue has. With none, the process only queues work.
	Workers map[Queue]int
	// Drain works on a queue until nothing in it is due.
	Drain func(ctx context.Context, queue Queue)
	Log   *slog.Logger
}

// StartJobs starts River. The function that it returns waits for the calls of Drain to return.
func (s *Store) StartJobs(ctx context.Context, jobs Jobs) (stop func(context.Context) error, err error) {
	var driver riverdriver.Driver[*sql.Tx] = riversqlite.New(s.DB.Writer.DB)
	if s.DB.Pool != nil {
		driver = riverdatabasesql.NewWithPgxListener(s.DB.Writer.DB, s.DB.Pool)
	}
	if err := s.DB.Exclusively(ctx, func(ctx context.Context) error { return migrateJobs(ctx, driver, jobs.Log) }); err != nil {
		return nil, err
	}
	settings := &river.Config{
		Logger: jobs.Log, ErrorHandler: panicLog{jobs.Log}, Workers: river.NewWorkers(), FetchCooldown: 5 * time.Millisecond, MaxAttempts: 1,
		// Drain ignores the timeout. Without one, River would keep the jobs of killed processes for good.
		JobTimeout:                  24 * time.Hour,
		CompletedJobRetentionPeriod: time.Minute, DiscardedJobRetentionPeriod: time.Minute,
	}
	river.AddWorker(settings.Workers, river.WorkFunc(func(ctx context.Context, job *river.Job[wakeUp]) error {
		jobs.Drain(ctx, Queue(job.Queue))
		return nil
	}))
	if len(jobs.Workers) > 0 {
		settings.Queues = map[string]river.QueueConfig{}
	}
	for queue, workers := range jobs.Workers {
		settings.Queues[string(queue)] = river.QueueConfig{MaxWorkers: workers}
	}
	client, err := river.NewClient(driver, settings)
	if err != nil {
		return nil, err
	}
	s.jobs.Store(client)
	if len(jobs.Workers) == 0 {
		return func(context.Context) error { return nil }, nil
	}
	return client.Stop, client.Start(ctx)
}

// panicLog adds the stack, which River's own line about a panic lacks.
type panicLog struct{ log *slog.Logger }

func (panicLog) HandleError(context.Context, *rivertype.JobRow, error) *river.ErrorHandlerResult {
	return nil
}

func (p panicLog) HandlePanic(_ context.Context, job *rivertype.JobRow, cause any, stack string) *river.ErrorHandlerResult {
	p.log.Error("a worker crashed; please report this", "queue", job.Queue, "cause", cause, "stack", stack)
	return nil
}

func migrateJobs(ctx context.Context, driver riverdriver.Driver[*sql.Tx], log *slog.Logger) error {
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: log})
	if err == nil {
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	return err
}

// wake queues a job, unless one is already waiting for a worker.
func (s *Store) wake(ctx context.Context, tx *sql.Tx, queue Queue) error {
	client := s.jobs.Load()
	if client == nil {
		return nil // the command line, which works on its own run directly
	}
	if waiting, err := jobWaits(ctx, tx, queue); waiting || err != nil {
		return err
	}
	_, err := client.InsertTx(ctx, tx, wakeUp{}, &river.InsertOpts{Queue: string(queue)})
	return err
}

func jobWaits(ctx context.Context, db query.Querier, queue Queue) (bool, error) {
	return query.One[bool](ctx, db, `SELECT EXISTS (SELECT 1 FROM river_job WHERE state = 'available' AND queue = $1)`, queue)
}

// Nudge wakes one more worker if a queue holds work that is due and that nobody has.
// It is how timers fire, and how the work of a dead worker is found.
func (s *Store) Nudge(ctx context.Context, queue Queue, limits Limits) error {
	if waiting, err := jobWaits(ctx, s.DB.Reader, queue); waiting || err != nil {
		return err
	}
	var err error
	switch queue {
	case Runs:
		_, err = s.dueRun(ctx, limits)
	case Checks, Retests:
		_, err = s.dueCheck(ctx, queue)
	default:
		_, err = s.dueTask(ctx, queue)
	}
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	return s.DB.Transact(ctx, func(tx *sql.Tx) error { return s.wake(ctx, tx, queue) })
}
