package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"proofmill/internal/store/database"
	"proofmill/internal/store/query"
)

// Settings holds the small values that all processes share.
type Settings struct{ db *database.DB }

// Note names something that one process has learnt about a forge, and others need to know.
type Note string

// RefusalNote holds why a forge refuses our credentials, for as long as it does.
func RefusalNote(forgeName string) Note { return Note("refusal/" + forgeName) }

// DeliveryNote holds when a repository's webhook was last heard from.
func DeliveryNote(repoKey string) Note { return Note("delivery/" + repoKey) }

// Note reads a note, which is empty until it is set.
func (s Settings) Note(ctx context.Context, name Note) (string, error) {
	text, err := query.One[[]byte](ctx, s.db.Reader, `SELECT content FROM settings WHERE name = $1`, string(name))
	if errors.Is(err, ErrNotFound) {
		return "", nil
	}
	return string(text), err
}

// SetNote replaces a note.
func (s Settings) SetNote(ctx context.Context, name Note, text string) error {
	_, err := s.db.Writer.ExecContext(ctx, `INSERT INTO settings (name, content) VALUES ($1, $2)
		ON CONFLICT (name) DO UPDATE SET content = excluded.content`, string(name), query.NotNil([]byte(text)))
	return query.Failure(err)
}

// EndSession has every process refuse a dashboard session from now until it lapses.
func (s Settings) EndSession(ctx context.Context, id string, lapses time.Time) error {
	return s.db.Transact(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `DELETE FROM ended_sessions WHERE lapses_at < $1`, query.Now()-time.Hour.Milliseconds()) // clocks differ a little
		if err == nil {
			_, err = tx.ExecContext(ctx, `INSERT INTO ended_sessions (id, lapses_at) VALUES ($1, $2) ON CONFLICT DO NOTHING`, id, lapses.UnixMilli())
		}
		return query.Failure(err)
	})
}

// SessionEnded reports whether a session was signed out of.
func (s Settings) SessionEnded(ctx context.Context, id string) (bool, error) {
	return query.One[bool](ctx, s.db.Reader, `SELECT EXISTS (SELECT 1 FROM ended_sessions WHERE id = $1)`, id)
}

// Value returns a value that all processes share. The first to ask sets it to proposed.
func (s Settings) Value(ctx context.Context, name string, proposed []byte) ([]byte, error) {
	const read = `SELECT content FROM settings WHERE name = $1`
	if content, err := query.One[[]byte](ctx, s.db.Reader, read, name); !errors.Is(err, ErrNotFound) {
		return content, err
	}
	if err := s.db.CheckWritable(); err != nil {
		return nil, err
	}
	if _, err := s.db.Writer.ExecContext(ctx, `INSERT INTO settings (name, content) VALUES ($1, $2) ON CONFLICT (name) DO NOTHING`, name, proposed); err != nil {
		return nil, err
	}
	return query.One[[]byte](ctx, s.db.Writer, read, name)
}
