package store

import (
	"context"
	"errors"

	"proofmill/internal/record/run"
)

// Shared is what one repository's runs share.
type Shared struct {
	store *Store
	repo  string
}

// Shared returns a repository's results and blobs.
func (s *Store) Shared(repoKey string) Shared { return Shared{s, repoKey} }

// Result returns what was kept under a key, or nil.
func (s Shared) Result(ctx context.Context, key string) ([]byte, error) {
	content, err := one[[]byte](ctx, s.store.reader, `SELECT content FROM results WHERE repo = $1 AND key = $2`, s.repo, asText(key))
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	return content, err
}

// KeepResult keeps a value under a key.
func (s Shared) KeepResult(ctx context.Context, key string, content []byte) error {
	_, err := s.store.writer.ExecContext(ctx, `INSERT INTO results (repo, key, kept_at, content) VALUES ($1, $2, $3, $4)
		ON CONFLICT (repo, key) DO UPDATE SET content = excluded.content, kept_at = excluded.kept_at`, s.repo, asText(key), now(), notNil(content))
	return failure(err)
}

// KeepBlob keeps a log or a screenshot under its digest.
func (s Shared) KeepBlob(ctx context.Context, content []byte) (string, error) {
	digest := run.Digest(content)
	return digest, s.KeepResult(ctx, "blob/"+digest, content)
}

// Blob returns what KeepBlob kept, or nil.
func (s Shared) Blob(ctx context.Context, digest string) ([]byte, error) {
	return s.Result(ctx, "blob/"+digest)
}

// Setting returns a value that all processes share. The first to ask sets it to proposed.
func (s *Store) Setting(ctx context.Context, name string, proposed []byte) ([]byte, error) {
	const read = `SELECT content FROM settings WHERE name = $1`
	if content, err := one[[]byte](ctx, s.reader, read, name); !errors.Is(err, ErrNotFound) {
		return content, err
	}
	if err := s.CheckWritable(); err != nil {
		return nil, err
	}
	if _, err := s.writer.ExecContext(ctx, `INSERT INTO settings (name, content) VALUES ($1, $2) ON CONFLICT (name) DO NOTHING`, name, proposed); err != nil {
		return nil, err
	}
	return one[[]byte](ctx, s.writer, read, name)
}
