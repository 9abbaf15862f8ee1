package database

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// Backup writes a snapshot of the database to a new SQLite file, which appears only once it is complete.
func (db *DB) Backup(ctx context.Context, file string) (runs int, err error) {
	if err := db.Verify(ctx); err != nil {
		return 0, err
	}
	keyed, err := db.hasKey(ctx)
	if err != nil || !keyed {
		return 0, cmp.Or(err, errors.New("the database has never been used, so there is nothing to back up; check --data and --config"))
	}
	dir, err := os.MkdirTemp(filepath.Dir(file), ".proofmill-backup-")
	if err != nil {
		return 0, fmt.Errorf("write %s: %w", file, errors.Unwrap(err))
	}
	defer func() { _ = os.RemoveAll(dir) }()
	backup, err := Open(ctx, "", dir)
	if err != nil {
		return 0, err
	}
	if runs, err = db.CopyTo(ctx, backup); err == nil {
		err = backup.leaveOneFile(ctx)
	}
	if err := errors.Join(err, backup.Close()); err != nil {
		return 0, err
	}
	return runs, os.Rename(filepath.Join(dir, File), file)
}

// leaveOneFile empties the write-ahead log into the database. Closing does too, but says nothing if the disk is full.
func (db *DB) leaveOneFile(ctx context.Context) error {
	if err := db.Reader.Close(); err != nil {
		return err
	}
	_, err := db.Writer.ExecContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`)
	return err
}

// Restored is what a restore did.
type Restored struct {
	Runs int
	// Damaged is the folder in which a damaged database was kept, if any.
	Damaged string
}

// Restore fills a database that has no runs, or is damaged, from a backup by this version or an earlier version.
func Restore(ctx context.Context, address, dir, file string) (restored Restored, err error) {
	// Opening a backup would bring its schema up to date, so a copy is opened.
	scratch, err := os.MkdirTemp(dir, "restore-")
	if err != nil {
		return restored, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	backup, err := openBackup(ctx, file, scratch)
	if err != nil {
		return restored, err
	}
	defer backup.Close()
	if address == "" && isDamaged(ctx, dir) {
		if restored.Damaged, err = setAside(dir); err != nil {
			return restored, err
		}
	}
	target, err := OpenEmpty(ctx, address, dir)
	if err != nil {
		return restored, err
	}
	defer target.Close()
	restored.Runs, err = backup.CopyTo(ctx, target)
	return restored, err
}

func isDamaged(ctx context.Context, dir string) bool {
	db, err := Open(ctx, "", dir)
	if err == nil {
		err = errors.Join(db.Verify(ctx), db.Close())
	}
	_, damaged := errors.AsType[*DamageError](err)
	return damaged
}

func openBackup(ctx context.Context, file, scratch string) (*DB, error) {
	if err := copyDatabase(file, scratch); err != nil {
		return nil, err
	}
	backup, err := OpenEmpty(ctx, "", scratch)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	keyed, err := backup.hasKey(ctx)
	switch {
	case err != nil || backup.Verify(ctx) != nil:
		err = fmt.Errorf("%s is damaged; use another backup", file)
	case !keyed:
		err = fmt.Errorf("%s holds no signing key; name a file that proofmill backup wrote", file)
	default:
		return backup, nil
	}
	return nil, errors.Join(err, backup.Close())
}

// copyDatabase takes along the log, which holds the latest changes of a database that was not closed.
func copyDatabase(file, dir string) error {
	err := copyFile(file, filepath.Join(dir, File))
	if err == nil && exists(file+"-wal") {
		err = copyFile(file+"-wal", filepath.Join(dir, File+"-wal"))
	}
	return err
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
