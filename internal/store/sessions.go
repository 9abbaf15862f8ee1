package store

import (
	"context"
	"database/sql"
	"time"
)

// EndSession has every process refuse a dashboard session from now until it lapses.
func (s *Store) EndSession(ctx context.Context, id string, lapses time.Time) error {
	return s.transact(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `DELETE FROM ended_sessions WHERE lapses_at < $1`, now()-time.Hour.Milliseconds()) // clocks differ a little
		if err == nil {
			_, err = tx.ExecContext(ctx, `INSERT INTO ended_sessions (id, lapses_at) VALUES ($1, $2) ON CONFLICT DO NOTHING`, id, lapses.UnixMilli())
		}
		return failure(err)
	})
}

// SessionEnded reports whether a session was signed out of.
func (s *Store) SessionEnded(ctx context.Context, id string) (bool, error) {
	return one[bool](ctx, s.reader, `SELECT EXISTS (SELECT 1 FROM ended_sessions WHERE id = $1)`, id)
}
