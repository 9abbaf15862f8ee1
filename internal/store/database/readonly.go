package database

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

// CheckWritable fails for a database that can only be read.
func (db *DB) CheckWritable() error {
	if db.readOnly {
		return fmt.Errorf("%s is read-only for this user, and this command must write to it; run it as the folder's owner, or name another with --data", db.Dir)
	}
	return nil
}

// openReadOnly reads the database in place if it can. A database that needs its schema
// brought up to date, or its log replayed, is read through a copy.
func openReadOnly(ctx context.Context, dir string) (*DB, error) {
	db := &DB{Dir: dir, readOnly: true}
	if db.connectReading(ctx, dir) == nil {
		return db, nil
	}
	var err error
	if db.scratch, err = os.MkdirTemp("", "proofmill-read-"); err != nil {
		return nil, err
	}
	if err = upgradeCopy(ctx, filepath.Join(dir, File), db.scratch); err == nil {
		err = db.connectReading(ctx, db.scratch)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open the database in %s, which is read-only: %w", dir, err), os.RemoveAll(db.scratch))
	}
	return db, nil
}

func (db *DB) connectReading(ctx context.Context, dir string) error {
	path, err := filepath.Abs(filepath.Join(dir, File))
	if err != nil {
		return err
	}
	source := (&url.URL{Scheme: "file", Path: path}).String() + "?mode=ro&_pragma=busy_timeout(10000)"
	if !exists(path + "-wal") { // nobody has it open, and SQLite could not make the log that it would look for
		source += "&immutable=1"
	}
	if db.Reader, err = openSQLite(source, 4); err != nil {
		return err
	}
	db.Writer = db.Reader
	if err := db.migrate(ctx); err != nil { // which writes nothing to a current schema
		return errors.Join(err, db.Reader.Close())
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
