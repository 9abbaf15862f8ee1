package store

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"proofmill/internal/record/run"
	"proofmill/internal/store/database"
	"proofmill/internal/store/query"
)

// Event is one entry of a run's trace.
type Event struct {
	Seq int64 `json:"seq"`
	// Step is an index into the run's steps; one past the last while its node runs.
	Step int `json:"step"`
	// At is in Unix milliseconds.
	At   int64  `json:"at"`
	Kind string `json:"kind"`
	Text string `json:"text"`
}

// Traces holds what each run's steps said while they worked.
type Traces struct {
	db      *database.DB
	changed func(runID string)
}

// Add adds to a run's trace.
func (t Traces) Add(ctx context.Context, lease Lease, events []Event) error {
	defer t.changed(lease.Run)
	return t.db.Transact(ctx, func(tx *sql.Tx) error {
		if err := fenced(tx.ExecContext(ctx, `UPDATE runs SET lease = lease WHERE id = $1 AND lease = $2`, lease.Run, lease.Number)); err != nil {
			return err
		}
		last, err := query.One[int64](ctx, tx, `SELECT coalesce(max(seq), 0) FROM events WHERE run = $1`, lease.Run)
		if err != nil {
			return err
		}
		for i, event := range events {
			if _, err := tx.ExecContext(ctx, `INSERT INTO events (run, seq, step, at, kind, content) VALUES ($1, $2, $3, $4, $5, $6)`,
				lease.Run, last+int64(i)+1, event.Step, event.At, event.Kind, query.NotNil([]byte(event.Text))); err != nil {
				return err
			}
		}
		return nil
	})
}

// Rewrite rewrites the events of a run's trace, a batch at a time.
func (t Traces) Rewrite(ctx context.Context, runID string, rewrite func(string) string) error {
	for after := int64(0); ; {
		events, err := t.Events(ctx, runID, after, 50)
		if err != nil || len(events) == 0 {
			return query.Failure(err)
		}
		for _, event := range events {
			after = event.Seq
			text := rewrite(event.Text)
			if text == event.Text {
				continue
			}
			if _, err := t.db.Writer.ExecContext(ctx, `UPDATE events SET content = $1 WHERE run = $2 AND seq = $3`, []byte(text), runID, event.Seq); err != nil {
				return query.Failure(err)
			}
		}
	}
}

// Events reads at most limit events that come after a given event.
func (t Traces) Events(ctx context.Context, runID string, after int64, limit int) ([]Event, error) {
	rows, err := t.db.Reader.QueryContext(ctx, `SELECT seq, step, at, kind, content FROM events WHERE run = $1 AND seq > $2 ORDER BY seq LIMIT $3`, runID, after, limit)
	if err != nil {
		return nil, err
	}
	return query.All(rows, func(e *Event) []any { return []any{&e.Seq, &e.Step, &e.At, &e.Kind, &e.Text} })
}

// activity is when work on a step last began, and the last sign of it. It is zero if the step has no trace.
func (t Traces) activity(ctx context.Context, runID string, step int) (run.Period, error) {
	var began, last int64
	err := t.db.Reader.QueryRowContext(ctx, `SELECT coalesce(max(CASE WHEN kind = 'node' THEN at END), 0), coalesce(max(at), 0)
		FROM events WHERE run = $1 AND step = $2`, runID, step).Scan(&began, &last)
	if err != nil || began == 0 {
		return run.Period{}, query.Failure(err)
	}
	return run.Period{From: time.UnixMilli(began), To: time.UnixMilli(last)}, nil
}

// CurrentWork is how long a running run has worked on its node. Time in a queue, in an outage or with no process is left out.
func (s *Store) CurrentWork(ctx context.Context, r run.Run) (worked run.Period, interrupted bool, err error) {
	if interrupted, err = s.Index.Interrupted(ctx, r.ID); err != nil {
		return worked, false, err
	}
	worked, err = s.Traces.activity(ctx, r.ID, len(r.Steps))
	if worked.From.IsZero() {
		return run.Period{From: r.Updated, To: r.Updated}, interrupted, err
	}
	if !interrupted && !r.Queued && r.Outage == "" {
		worked.To = time.Now()
	}
	return worked, interrupted, err
}

// Span is the part of one step's trace that comes after an event.
type Span struct {
	Run   string
	Step  int
	After int64
}

// StepEvents reads the first events of a span.
func (t Traces) StepEvents(ctx context.Context, span Span, limit int) ([]Event, error) {
	return t.spanEvents(ctx, span, "ASC", limit)
}

// LastStepEvents reads the last events of a span, oldest first.
func (t Traces) LastStepEvents(ctx context.Context, span Span, limit int) ([]Event, error) {
	events, err := t.spanEvents(ctx, span, "DESC", limit)
	slices.Reverse(events)
	return events, err
}

func (t Traces) spanEvents(ctx context.Context, span Span, order string, limit int) ([]Event, error) {
	rows, err := t.db.Reader.QueryContext(ctx, `SELECT seq, step, at, kind, content FROM events WHERE run = $1 AND step = $2 AND seq > $3
		ORDER BY seq `+order+` LIMIT $4`, span.Run, span.Step, span.After, limit)
	if err != nil {
		return nil, err
	}
	return query.All(rows, func(e *Event) []any { return []any{&e.Seq, &e.Step, &e.At, &e.Kind, &e.Text} })
}
