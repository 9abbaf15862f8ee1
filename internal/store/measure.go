package store

import (
	"context"
	"errors"
	"time"

	"proofmill/internal/record/run"
	"proofmill/internal/store/query"
)

// Backlog is one queue's work that is due and not yet finished.
type Backlog struct {
	Queue Queue
	// Waiting counts the work that no worker has, tasks that await a retry included.
	Waiting int
	// Working counts the work that a worker has.
	Working int
	// Age is how long the oldest work has waited.
	Age time.Duration
}

// Measures describe the whole installation, whichever process asks.
type Measures struct {
	Backlogs []Backlog
	Runs     map[run.State]int
	Spent    run.Spend
}

// backlogs gives each queue's rows as (leased_until, since). Its argument is the time.
var backlogs = map[Queue]string{
	Inbox:     `SELECT leased_until, position / 1000 AS since FROM tasks WHERE queue = 'inbox' AND due_at IS NOT NULL`,
	Outbox:    `SELECT leased_until, position / 1000 AS since FROM tasks WHERE queue = 'outbox' AND due_at IS NOT NULL`,
	Reconcile: `SELECT leased_until, due_at AS since FROM tasks WHERE queue = 'reconcile' AND due_at IS NOT NULL AND (due_at <= $1 OR failures > 0)`,
	Runs:      `SELECT leased_until, due_at AS since FROM runs WHERE due_at IS NOT NULL AND due_at <= $1 AND background = 0 AND forge <> '` + run.LocalForge + `'`,
}

// Measure reads the queues, the runs and the spend.
func (s *Store) Measure(ctx context.Context) (m Measures, err error) {
	for queue, rows := range backlogs {
		backlog, at := Backlog{Queue: queue}, query.Now()
		var oldest int64
		if err := s.DB.Reader.QueryRowContext(ctx, `SELECT count(CASE WHEN leased_until <= $1 THEN 1 END), count(CASE WHEN leased_until > $1 THEN 1 END),
			coalesce(min(CASE WHEN leased_until <= $1 THEN since END), $1) FROM (`+rows+`) AS backlog`, at).Scan(&backlog.Waiting, &backlog.Working, &oldest); err != nil {
			return m, err
		}
		backlog.Age = time.Duration(max(at-oldest, 0)) * time.Millisecond
		m.Backlogs = append(m.Backlogs, backlog)
	}
	var counting error
	m.Runs, counting = s.countRuns(ctx)
	m.Spent, err = sumSpend(ctx, s.DB.Reader, `TRUE`)
	return m, errors.Join(counting, err)
}

func (s *Store) countRuns(ctx context.Context) (map[run.State]int, error) {
	rows, err := s.DB.Reader.QueryContext(ctx, `SELECT state, count(*) FROM runs GROUP BY state`)
	if err != nil {
		return nil, err
	}
	type tally struct {
		state run.State
		runs  int
	}
	tallies, err := query.All(rows, func(t *tally) []any { return []any{&t.state, &t.runs} })
	counts := map[run.State]int{run.Running: 0, run.Waiting: 0, run.Accepted: 0, run.Refused: 0, run.Failed: 0, run.Aborted: 0}
	for _, t := range tallies {
		counts[t.state] = t.runs
	}
	return counts, err
}
