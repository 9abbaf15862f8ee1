package store

import (
	"context"
	"errors"
)

// Note names something that one process has learnt about a forge, and others need to know.
type Note string

// RefusalNote holds why a forge refuses our credentials, for as long as it does.
func RefusalNote(forgeName string) Note { return Note("refusal/" + forgeName) }

// DeliveryNote holds when a repository's webhook was last heard from.
func DeliveryNote(repoKey string) Note { return Note("delivery/" + repoKey) }

// Note reads a note, which is empty until it is set.
func (s *Store) Note(ctx context.Context, name Note) (string, error) {
	text, err := one[[]byte](ctx, s.reader, `SELECT content FROM settings WHERE name = $1`, string(name))
	if errors.Is(err, ErrNotFound) {
		return "", nil
	}
	return string(text), err
}

// SetNote replaces a note.
func (s *Store) SetNote(ctx context.Context, name Note, text string) error {
	_, err := s.writer.ExecContext(ctx, `INSERT INTO settings (name, content) VALUES ($1, $2)
		ON CONFLICT (name) DO UPDATE SET content = excluded.content`, string(name), notNil([]byte(text)))
	return failure(err)
}
