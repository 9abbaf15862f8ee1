package store

import (
	"context"
	"database/sql"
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

// Trace adds to a run's trace.
func (s *Store) Trace(ctx context.Context, lease Lease, events []Event) error {
	defer s.Changed(lease.Run)
	return s.transact(ctx, func(tx *sql.Tx) error {
		if err := fenced(tx.ExecContext(ctx, `UPDATE runs SET lease = lease WHERE id = $1 AND lease = $2`, lease.Run, lease.Number)); err != nil {
			return err
		}
		last, err := one[int64](ctx, tx, `SELECT coalesce(max(seq), 0) FROM events WHERE run = $1`, lease.Run)
		if err != nil {
			return err
		}
		for i, event := range events {
			if _, err := tx.ExecContext(ctx, `INSERT INTO events (run, seq, step, at, kind, content) VALUES ($1, $2, $3, $4, $5, $6)`,
				lease.Run, last+int64(i)+1, event.Step, event.At, event.Kind, notNil([]byte(event.Text))); err != nil {
				return err
			}
		}
		return nil
	})
}

// Retell rewrites the events of a run's trace, a batch at a time.
func (s *Store) Retell(ctx context.Context, runID string, rewrite func(string) string) error {
	for after := int64(0); ; {
		events, err := s.Events(ctx, runID, after, 50)
		if err != nil || len(events) == 0 {
			return failure(err)
		}
		for _, event := range events {
			after = event.Seq
			text := rewrite(event.Text)
			if text == event.Text {
				continue
			}
			if _, err := s.writer.ExecContext(ctx, `UPDATE events SET content = $1 WHERE run = $2 AND seq = $3`, []byte(text), runID, event.Seq); err != nil {
				return failure(err)
			}
		}
	}
}

// Events reads at most limit events that come after one.
func (s *Store) Events(ctx context.Context, runID string, after int64, limit int) ([]Event, error) {
	rows, err := s.reader.QueryContext(ctx, `SELECT seq, step, at, kind, content FROM events WHERE run = $1 AND seq > $2 ORDER BY seq LIMIT $3`, runID, after, limit)
	if err != nil {
		return nil, err
	}
	return all(rows, func(e *Event) []any { return []any{&e.Seq, &e.Step, &e.At, &e.Kind, &e.Text} })
}
