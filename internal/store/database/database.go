// Package database opens, checks, copies and backs up SQLite or Postgres. It knows the tables, and not what their rows mean.
package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"

	"github.com/gofrs/flock"
	"github.com/jackc/pgx/v5/pgxpool"

	"proofmill/internal/store/query"
)

// DB is safe for concurrent use.
type DB struct {
	// Writer has a single connection on SQLite.
	Writer Pool
	// Reader never waits for Writer.
	Reader Pool
	// Pool is nil on SQLite.
	Pool     *pgxpool.Pool
	Dir      string
	users    *flock.Flock
	readOnly bool
	// scratch is the folder of the temporary copy through which a read-only database is read, if any.
	scratch string
}

// File is the SQLite database's name in the data folder.
const File = "proofmill.db"

// Open opens Postgres at address, or else SQLite in dir, and brings its schema up to date.
// Where dir has been used and the database is not the one that it was used with, the error is a *DamageError.
func Open(ctx context.Context, address, dir string) (*DB, error) {
	used := wasUsed(dir)
	if used && address == "" {
		// This comes before SQLite opens the file, since SQLite would discard the log of an empty database.
		if err := checkFile(dir); err != nil {
			return nil, err
		}
	}
	db, err := OpenEmpty(ctx, address, dir)
	if err != nil {
		return nil, Explain(err, dir)
	}
	if err := db.checkOpened(ctx, used); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// OpenEmpty is Open for a database that is about to be filled, and so may hold nothing.
func OpenEmpty(ctx context.Context, address, dir string) (db *DB, err error) {
	db = &DB{Dir: dir}
	switch {
	case address != "":
		err = db.connectPostgres(ctx, address)
	case isReadOnly(dir):
		return openReadOnly(ctx, dir)
	default:
		err = db.connectSQLite()
	}
	if err != nil {
		return nil, fmt.Errorf("open the database: %w", err)
	}
	if err := db.Exclusively(ctx, db.migrate); err != nil {
		return nil, errors.Join(fmt.Errorf("open the database: %w", err), db.Close())
	}
	return db, nil
}

// Ping reports whether the database answers.
func (db *DB) Ping(ctx context.Context) error {
	_, err := db.hasKey(ctx)
	return err
}

// Close closes the database.
func (db *DB) Close() error {
	err := errors.Join(db.Reader.Close(), db.Writer.Close())
	if db.Pool != nil {
		db.Pool.Close()
		return err
	}
	if db.readOnly {
		return errors.Join(err, os.RemoveAll(db.scratch))
	}
	return errors.Join(err, db.users.Unlock())
}

func (db *DB) Transact(ctx context.Context, work func(*sql.Tx) error) error {
	if err := db.CheckWritable(); err != nil {
		return err
	}
	tx, err := db.Writer.BeginTx(ctx, nil)
	if err != nil {
		return query.Failure(err)
	}
	if err := work(tx); err != nil {
		_ = tx.Rollback()
		return err
	}
	return query.Failure(tx.Commit())
}

// SkipLocked makes a claim pass over the rows that a frozen worker holds, rather than wait behind it.
func (db *DB) SkipLocked(table string) string {
	if db.Pool == nil {
		return ""
	}
	return " FOR UPDATE OF " + table + " SKIP LOCKED"
}
