package store

import (
	"context"
	"errors"

	"proofmill/internal/record/run"
	"proofmill/internal/store/query"
)

// Shared is the cache that one repository's runs share.
type Shared struct {
	store *Store
	repo  string
}

// Shared returns a repository's cache of results and blobs.
func (s *Store) Shared(repoKey string) Shared { return Shared{s, repoKey} }

// Result returns the value that is cached under a key, or nil.
func (s Shared) Result(ctx context.Context, key string) ([]byte, error) {
	content, err := query.One[[]byte](ctx, s.store.DB.Reader, `SELECT content FROM results WHERE repo = $1 AND key = $2`, s.repo, query.AsText(key))
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	return content, err
}

// CacheResult caches a value under a key.
func (s Shared) CacheResult(ctx context.Context, key string, content []byte) error {
	_, err := s.store.DB.Writer.ExecContext(ctx, `INSERT INTO results (repo, key, kept_at, content) VALUES ($1, $2, $3, $4)
		ON CONFLICT (repo, key) DO UPDATE SET content = excluded.content, kept_at = excluded.kept_at`, s.repo, query.AsText(key), query.Now(), query.NotNil(content))
	return query.Failure(err)
}

// KeepBlob stores a log or a screenshot under its digest.
func (s Shared) KeepBlob(ctx context.Context, content []byte) (string, error) {
	digest := run.Digest(content)
	return digest, s.CacheResult(ctx, "blob/"+digest, content)
}

// Blob returns what KeepBlob stored, or nil.
func (s Shared) Blob(ctx context.Context, digest string) ([]byte, error) {
	return s.Result(ctx, "blob/"+digest)
}
