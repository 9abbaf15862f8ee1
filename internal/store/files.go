package store

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"

	"proofmill/internal/store/query"
	"proofmill/internal/store/schema"
)

// partSize is how much of a large file one row holds, and so how much of it is ever in memory.
const partSize = 1 << 20

func partName(name string, part int) string {
	if part == 0 {
		return name
	}
	return fmt.Sprint(name, "#", part)
}

func writeFiles(ctx context.Context, tx *sql.Tx, runID string, change Change) error {
	for name, content := range change.Files {
		if err := schema.WriteFile(ctx, tx, runID, name, content); err != nil {
			return err
		}
	}
	for name, path := range change.LargeFiles {
		if err := writeParts(ctx, tx, runID, name, path); err != nil {
			return err
		}
	}
	return nil
}

func writeParts(ctx context.Context, tx *sql.Tx, runID, name, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := tx.ExecContext(ctx, `DELETE FROM files WHERE run = $1 AND name LIKE $2`, runID, name+"#%"); err != nil {
		return err
	}
	var content bytes.Buffer
	for part := 0; ; part++ {
		content.Reset()
		size, err := content.ReadFrom(io.LimitReader(file, partSize))
		if err == nil {
			err = schema.WriteFile(ctx, tx, runID, partName(name, part), content.Bytes())
		}
		if err != nil || size < partSize {
			return err
		}
	}
}

// File reads one of a run's small files.
func (s *Store) File(ctx context.Context, runID, name string) ([]byte, error) {
	return query.One[[]byte](ctx, s.DB.Reader, `SELECT content FROM files WHERE run = $1 AND name = $2`, runID, name)
}

// OpenFile reads one of a run's files, of any size, a part at a time.
func (s *Store) OpenFile(ctx context.Context, runID, name string) (io.Reader, error) {
	parts := &partReader{fetch: func(part int) ([]byte, error) { return s.File(ctx, runID, partName(name, part)) }}
	return parts, parts.advance()
}

type partReader struct {
	fetch func(part int) ([]byte, error)
	next  int
	rest  []byte
}

func (r *partReader) advance() (err error) {
	if r.rest, err = r.fetch(r.next); err == nil {
		r.next++
	}
	return err
}

func (r *partReader) Read(into []byte) (int, error) {
	for len(r.rest) == 0 {
		err := r.advance()
		if errors.Is(err, ErrNotFound) {
			return 0, io.EOF
		}
		if err != nil {
			return 0, err
		}
	}
	n := copy(into, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}

// LatestFile reads the file of a name from the last run that has such a file.
func (s *Store) LatestFile(ctx context.Context, name string) ([]byte, error) {
	id, err := query.One[string](ctx, s.DB.Reader, `SELECT id FROM runs WHERE EXISTS (SELECT 1 FROM files WHERE run = id AND name = $1) ORDER BY updated_at DESC LIMIT 1`, name)
	if err != nil {
		return nil, err
	}
	return s.File(ctx, id, name)
}
