package database

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"proofmill/internal/store/query"
)

const (
	// SigningKey is the setting that every installation has from its first start.
	SigningKey = "signing-key"
	// PublicKeyFile, in the data folder, is that key's public half.
	PublicKeyFile = "public-key.pem"
	// checkedWhole is the size up to which every start reads all of an SQLite database.
	checkedWhole = 16 << 20
)

// DamageError is a data folder whose database is lost or corrupt.
type DamageError struct{ Dir, Cause string }

// Remedy says how to go on.
func (e *DamageError) Remedy() string {
	return fmt.Sprintf("restore the latest backup with: proofmill restore BACKUP --data %s (a damaged file is kept); "+
		"with no backup, move that folder away to start again, with a new signing key and no runs", e.Dir)
}

func (e *DamageError) Error() string {
	return fmt.Sprintf("the database of %s is lost or damaged: %s; %s", e.Dir, e.Cause, e.Remedy())
}

// Explain turns SQLite's report that a file is corrupt into a *DamageError, and leaves any other error as it is.
func Explain(err error, dir string) error {
	cause, ok := errors.AsType[*sqlite.Error](err)
	if ok && slices.Contains([]int{sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB}, cause.Code()&0xff) {
		return &DamageError{dir, File + " is corrupt (" + cause.Error() + ")"}
	}
	return err
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// wasUsed looks for files that a data folder gets only after its database has a signing key.
func wasUsed(dir string) bool {
	return exists(filepath.Join(dir, PublicKeyFile)) || exists(filepath.Join(dir, "evidence"))
}

func checkFile(dir string) error {
	info, err := os.Stat(filepath.Join(dir, File))
	switch {
	case errors.Is(err, os.ErrNotExist):
		return &DamageError{dir, File + " is missing, though the folder has been used (if that was with Postgres, give its --config)"}
	case err == nil && info.Size() == 0:
		return &DamageError{dir, File + " is empty, though the folder has been used"}
	}
	return err
}

func (db *DB) hasKey(ctx context.Context) (bool, error) {
	return query.One[bool](ctx, db.Reader, `SELECT EXISTS (SELECT 1 FROM settings WHERE name = $1)`, SigningKey)
}

func (db *DB) checkOpened(ctx context.Context, used bool) error {
	keyed, err := db.hasKey(ctx)
	switch {
	case err != nil:
		return Explain(err, db.Dir)
	case used && !keyed && db.Pool != nil:
		return &DamageError{db.Dir, "Postgres holds no signing key, though the folder has been used (if that was with SQLite, run proofmill migrate)"}
	case used && !keyed:
		return &DamageError{db.Dir, File + " holds no signing key, though the folder has been used"}
	}
	info, err := os.Stat(filepath.Join(db.Dir, File))
	if err != nil || info.Size() > checkedWhole {
		return nil
	}
	return db.Verify(ctx)
}

// Verify reads all of an SQLite database for damage. Postgres looks after its own files.
func (db *DB) Verify(ctx context.Context) error {
	if db.Pool != nil {
		return nil
	}
	verdict, err := query.One[string](ctx, db.Reader, `PRAGMA quick_check(1)`)
	if err == nil && verdict != "ok" {
		return &DamageError{db.Dir, fmt.Sprintf("%s is corrupt (%q)", File, verdict)}
	}
	return Explain(err, db.Dir)
}

// setAside moves an SQLite database into a new folder beside it, and returns that folder; "" if there was no file.
func setAside(dir string) (kept string, err error) {
	users := flock.New(filepath.Join(dir, File+".users"))
	alone, err := users.TryLock()
	if err != nil || !alone {
		return "", errors.Join(err, errInUse)
	}
	defer func() { _ = users.Unlock() }()
	for _, name := range []string{File + "-wal", File + "-shm", File} {
		if !exists(filepath.Join(dir, name)) {
			continue
		}
		if kept == "" {
			if kept, err = os.MkdirTemp(dir, "damaged-"+time.Now().UTC().Format("2006-01-02-")); err != nil {
				return "", err
			}
		}
		if err := os.Rename(filepath.Join(dir, name), filepath.Join(kept, name)); err != nil {
			return "", err
		}
	}
	return kept, nil
}

// IsDiskFull recognises a full disk in the words of the system, git, SQLite or Postgres.
func IsDiskFull(err error) bool {
	text := strings.ToLower(fmt.Sprint(err))
	return strings.Contains(text, "no space left on device") || strings.Contains(text, "disk is full") || strings.Contains(text, "out of diskspace")
}
