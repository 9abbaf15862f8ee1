package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

func isReadOnly(dir string) bool {
	for _, path := range []string{dir, filepath.Join(dir, File)} {
		err := unix.Access(path, unix.W_OK)
		if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
			return true
		}
	}
	return false
}

// CheckWritable fails for a store that can only be read.
func (s *Store) CheckWritable() error {
	if s.readOnly {
		return fmt.Errorf("%s is read-only for this user, and this command must write to it; run it as the folder's owner, or name another with --data", s.dir)
	}
	return nil
}

// openReadOnly reads the database where it lies if it can. One that needs
// its schema brought up to date, or its log replayed, is read through a copy.
func openReadOnly(ctx context.Context, dir string) (*Store, error) {
	s := &Store{dir: dir, readOnly: true, Changed: func(string) {}}
	if s.connectReading(ctx, dir) == nil {
		return s, nil
	}
	var err error
	if s.scratch, err = os.MkdirTemp("", "proofmill-read-"); err != nil {
		return nil, err
	}
	if err = upgradeCopy(ctx, filepath.Join(dir, File), s.scratch); err == nil {
		err = s.connectReading(ctx, s.scratch)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open the database in %s, which is read-only: %w", dir, err), os.RemoveAll(s.scratch))
	}
	return s, nil
}

func (s *Store) connectReading(ctx context.Context, dir string) error {
	path, err := filepath.Abs(filepath.Join(dir, File))
	if err != nil {
		return err
	}
	source := (&url.URL{Scheme: "file", Path: path}).String() + "?mode=ro&_pragma=busy_timeout(10000)"
	if !exists(path + "-wal") { // nobody has it open, and SQLite could not make the log that it would look for
		source += "&immutable=1"
	}
	if s.reader, err = openSQLite(source, 4); err != nil {
		return err
	}
	s.writer = s.reader
	if err := s.migrate(ctx); err != nil { // which writes nothing to a current schema
		return errors.Join(err, s.reader.Close())
	}
	return nil
}

func upgradeCopy(ctx context.Context, file, dir string) error {
	if err := copyDatabase(file, dir); err != nil {
		return err
	}
	copied, err := OpenEmpty(ctx, "", dir)
	if err != nil {
		return err
	}
	return errors.Join(copied.leaveOneFile(ctx), copied.Close())
}
