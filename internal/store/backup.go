package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// Backup writes one moment of the store to a new SQLite file, which appears only once it is whole.
func (s *Store) Backup(ctx context.Context, file string) (runs int, err error) {
	dir, err := os.MkdirTemp(filepath.Dir(file), ".proofmill-backup-")
	if err != nil {
		return 0, fmt.Errorf("write %s: %w", file, errors.Unwrap(err))
	}
	defer func() { _ = os.RemoveAll(dir) }()
	backup, err := Open(ctx, "", dir)
	if err != nil {
		return 0, err
	}
	if runs, err = s.CopyTo(ctx, backup); err == nil {
		err = backup.leaveOneFile(ctx)
	}
	if err := errors.Join(err, backup.Close()); err != nil {
		return 0, err
	}
	return runs, os.Rename(filepath.Join(dir, File), file)
}

// leaveOneFile empties the write-ahead log into the database. Closing does too, but says nothing if the disk is full.
func (s *Store) leaveOneFile(ctx context.Context) error {
	if err := s.reader.Close(); err != nil {
		return err
	}
	_, err := s.writer.ExecContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`)
	return err
}

// Restore fills a store that has no runs from a backup, by this version or an earlier one.
func (s *Store) Restore(ctx context.Context, file string) (runs int, err error) {
	// Opening a backup would bring its schema up to date, so a copy is opened.
	dir, err := os.MkdirTemp(s.dir, "restore-")
	if err != nil {
		return 0, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := copyFile(file, filepath.Join(dir, File)); err != nil {
		return 0, err
	}
	backup, err := Open(ctx, "", dir)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", file, err)
	}
	defer backup.Close()
	if verdict, err := one[string](ctx, backup.reader, `PRAGMA quick_check(1)`); err != nil || verdict != "ok" {
		return 0, fmt.Errorf("%s is damaged; use another backup", file)
	}
	if keyed, err := one[bool](ctx, backup.reader, `SELECT EXISTS (SELECT 1 FROM settings)`); err != nil || !keyed {
		return 0, fmt.Errorf("%s holds no signing key; name a file that proofmill backup wrote", file)
	}
	return backup.CopyTo(ctx, s)
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
