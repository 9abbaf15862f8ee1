package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"proofmill/internal/store/query"
)

// Queue is a kind of work. Each has workers of its own, so none waits behind another.
type Queue string

// The queues. The last three hold runs, and the others Tasks.
const (
	Inbox     Queue = "inbox"
	Outbox    Queue = "outbox"
	Reconcile Queue = "reconcile"
	Runs      Queue = "runs"
	Checks    Queue = "checks"
	Retests   Queue = "retests"
)

// Task is an event to handle, a write to make or a repository to look at.
// The tasks of one topic are done one at a time, in order.
type Task struct {
	Queue      Queue
	Key, Topic string
	Body       []byte
	// Claims counts the times that the task was claimed. Above 1, an earlier try may have had its effect.
	Claims int64
	// Claimed is no later than the start of the task's lease.
	Claimed  time.Time
	Failures int
	// RemoteID is the forge's id for what a write created.
	RemoteID int64
}

const taskColumns = `queue, key, topic, body, lease, failures, remote_id`

func scanTask(row *sql.Row) (t Task, err error) {
	err = row.Scan(&t.Queue, &t.Key, &t.Topic, &t.Body, &t.Claims, &t.Failures, &t.RemoteID)
	if errors.Is(err, sql.ErrNoRows) {
		return t, ErrNotFound
	}
	return t, query.Failure(err)
}

// nextTask finds a due task that is first of its topic. Its arguments are the queue and the time.
const nextTask = `SELECT key FROM tasks WHERE queue = $1 AND due_at IS NOT NULL AND due_at <= $2 AND leased_until <= $2 AND NOT EXISTS (
	SELECT 1 FROM tasks earlier WHERE earlier.queue = $1 AND earlier.topic = tasks.topic
	AND earlier.due_at IS NOT NULL AND earlier.position < tasks.position) ORDER BY due_at LIMIT 1`

func (s *Store) dueTask(ctx context.Context, queue Queue) (string, error) {
	return query.One[string](ctx, s.DB.Reader, nextTask, queue, query.Now())
}

// ClaimTask leases the next task that is due; ErrNotFound if there is none.
func (s *Store) ClaimTask(ctx context.Context, queue Queue, length time.Duration) (Task, error) {
	// Looking first spares SQLite's one writer.
	if _, err := s.dueTask(ctx, queue); err != nil {
		return Task{}, err
	}
	claimed := time.Now()
	task, err := scanTask(s.DB.Writer.QueryRowContext(ctx, `UPDATE tasks SET lease = lease + 1, leased_until = $3
		WHERE queue = $1 AND key = (`+nextTask+s.DB.SkipLocked("tasks")+`) RETURNING `+taskColumns, queue, query.Now(), query.Now()+length.Milliseconds()))
	task.Claimed = claimed
	return task, err
}

// Task reads a task, finished or not.
func (s *Store) Task(ctx context.Context, queue Queue, key string) (Task, error) {
	return scanTask(s.DB.Reader.QueryRowContext(ctx, `SELECT `+taskColumns+` FROM tasks WHERE queue = $1 AND key = $2`, queue, query.AsText(key)))
}

// RenewTask makes a task's lease last for length from now.
func (s *Store) RenewTask(ctx context.Context, task Task, length time.Duration) error {
	return fenced(s.DB.Writer.ExecContext(ctx, `UPDATE tasks SET leased_until = $1 WHERE queue = $2 AND key = $3 AND lease = $4 AND leased_until > 0`,
		query.Now()+length.Milliseconds(), task.Queue, task.Key, task.Claims))
}

// Postpone gives a task back, to be taken up again after a wait, with its Failures as they now are.
func (s *Store) Postpone(ctx context.Context, task Task, wait time.Duration) error {
	return fenced(s.DB.Writer.ExecContext(ctx, `UPDATE tasks SET leased_until = 0, due_at = $1, failures = $2 WHERE queue = $3 AND key = $4 AND lease = $5`,
		query.Now()+wait.Milliseconds(), task.Failures, task.Queue, task.Key, task.Claims))
}

// setAsideFor is how long after its arrival a task is still worth retrying.
const setAsideFor = 14 * 24 * time.Hour

// SetAside lets the tasks behind a refused task go on. Revive retries the task, less often as it gets older.
func (s *Store) SetAside(ctx context.Context, task Task) error {
	return fenced(s.DB.Writer.ExecContext(ctx, `UPDATE tasks SET leased_until = 0, failures = $1, due_at = CASE WHEN body = $2 THEN NULL ELSE due_at END,
		retry_at = CASE WHEN position / 1000 > $3 THEN $4 + ($4 - position / 1000) / 4 END WHERE queue = $5 AND key = $6 AND lease = $7`,
		task.Failures, task.Body, query.Now()-setAsideFor.Milliseconds(), query.Now(), task.Queue, task.Key, task.Claims))
}

// Revive makes due the tasks of a repository that were set aside and whose time has come.
func (s *Store) Revive(ctx context.Context, repoKey string) error {
	const ready = `retry_at IS NOT NULL AND retry_at <= $1 AND substr(topic, 1, $2) = $3`
	prefix := repoKey + "/"
	// Looking first spares SQLite's one writer.
	found, err := query.One[bool](ctx, s.DB.Reader, `SELECT EXISTS (SELECT 1 FROM tasks WHERE `+ready+`)`, query.Now(), len(prefix), prefix)
	if found {
		_, err = s.DB.Writer.ExecContext(ctx, `UPDATE tasks SET due_at = coalesce(due_at, $1), retry_at = NULL WHERE `+ready, query.Now(), len(prefix), prefix)
	}
	return err
}

// Resume cuts short the waits of the tasks that have failed, and of a forge's parked runs.
func (s *Store) Resume(ctx context.Context, forgeName string) error {
	_, err := s.DB.Writer.ExecContext(ctx, `UPDATE tasks SET due_at = $1 WHERE due_at IS NOT NULL AND due_at > $1 AND (failures > 0 OR queue = $2)`, query.Now(), Reconcile)
	if err == nil {
		_, err = s.DB.Writer.ExecContext(ctx, `UPDATE runs SET due_at = $1 WHERE due_at IS NOT NULL AND due_at > $1 AND state = 'running' AND forge = $2`, query.Now(), forgeName)
	}
	return query.Failure(err)
}

// Repeat is Postpone for a task that recurs, with a new Body.
func (s *Store) Repeat(ctx context.Context, task Task, wait time.Duration) error {
	return fenced(s.DB.Writer.ExecContext(ctx, `UPDATE tasks SET leased_until = 0, due_at = $1, failures = 0, body = $2 WHERE queue = $3 AND key = $4 AND lease = $5`,
		query.Now()+wait.Milliseconds(), task.Body, task.Queue, task.Key, task.Claims))
}

// Finish ends a task, and queues the writes that it led to.
func (s *Store) Finish(ctx context.Context, task Task, writes ...Task) error {
	return s.DB.Transact(ctx, func(tx *sql.Tx) error { return s.complete(ctx, tx, &task, writes) })
}

// Owe queues writes that no task led to.
func (s *Store) Owe(ctx context.Context, writes ...Task) error {
	return s.DB.Transact(ctx, func(tx *sql.Tx) error { return s.complete(ctx, tx, nil, writes) })
}

func (s *Store) complete(ctx context.Context, tx *sql.Tx, task *Task, writes []Task) error {
	if task != nil {
		// A write whose body changed while it was being made stays due.
		if err := fenced(tx.ExecContext(ctx, `UPDATE tasks SET leased_until = 0, failures = 0, retry_at = NULL, remote_id = $1,
			due_at = CASE WHEN body = $2 THEN NULL ELSE due_at END WHERE queue = $3 AND key = $4 AND lease = $5`,
			task.RemoteID, task.Body, task.Queue, task.Key, task.Claims)); err != nil {
			return err
		}
	}
	if len(writes) == 0 {
		return nil
	}
	// A key that comes again with another body is an edit, and goes to the back of its topic.
	position := time.Now().UnixMicro()
	for i, write := range writes {
		if _, err := tx.ExecContext(ctx, `INSERT INTO tasks (queue, key, topic, position, due_at, body) VALUES ($1, $2, $3, $4, $5, $6)
			ON CONFLICT (queue, key) DO UPDATE SET body = excluded.body, due_at = coalesce(tasks.due_at, excluded.due_at),
			position = CASE WHEN tasks.due_at IS NULL THEN excluded.position ELSE tasks.position END WHERE tasks.body <> excluded.body`,
			Outbox, write.Key, write.Topic, position+int64(i), query.Now(), write.Body); err != nil {
			return err
		}
	}
	return s.wake(ctx, tx, Outbox)
}

// Schedule makes recurring tasks due, unless they already have a time.
func (s *Store) Schedule(ctx context.Context, tasks ...Task) error {
	return s.DB.Transact(ctx, func(tx *sql.Tx) error {
		for _, task := range tasks {
			if _, err := tx.ExecContext(ctx, `INSERT INTO tasks (queue, key, topic, position, due_at, body) VALUES ($1, $2, $2, 0, $3, $4)
				ON CONFLICT (queue, key) DO UPDATE SET due_at = excluded.due_at WHERE tasks.due_at IS NULL`,
				Reconcile, task.Key, query.Now(), task.Body); err != nil {
				return err
			}
		}
		return s.wake(ctx, tx, Reconcile)
	})
}

// Hasten brings a recurring task forward to now; with no key, every recurring task.
func (s *Store) Hasten(ctx context.Context, key string) error {
	_, err := s.DB.Writer.ExecContext(ctx, `UPDATE tasks SET due_at = $1 WHERE queue = $2 AND due_at > $1 AND ($3 = '' OR key = $3)`, query.Now(), Reconcile, key)
	return err
}
