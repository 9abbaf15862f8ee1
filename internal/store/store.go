// Package store keeps runs and their queues, in SQL that SQLite and Postgres both run.
//
// A row is the truth and a job only wakes a worker. A run's change, the writes
// that it owes the forge and the event that caused it share one transaction,
// and nobody writes under a lease that was taken from them.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
)

// File is the SQLite database's name in the data folder.
const File = "proofmill.db"

// ErrNotFound means that there is no such run or file.
var ErrNotFound = errors.New("not found")

// ErrLeaseLost means that the work was given to another worker, or stopped by a person.
var ErrLeaseLost = errors.New("the lease was lost")

// ErrDatabase is in an error that says nothing about the work, only that the database failed under it.
var ErrDatabase = errors.New("the database failed")

// Store is safe for concurrent use.
type Store struct {
	// On SQLite there is one writing connection, and reading never waits for it.
	writer, reader database
	pool           *pgxpool.Pool
	dir            string
	users          *flock.Flock
	// scratch is the folder of the copy that a read-only store reads, if it needs one.
	readOnly bool
	scratch  string
	claiming sync.Mutex
	jobs     atomic.Pointer[river.Client[*sql.Tx]]
	intake   intake
	// Changed, if set before use, hears of each run whose record or trace grew.
	Changed func(runID string)
}

// Open opens Postgres at address, or else SQLite in dir, and brings its schema up to date.
// Where dir has been used and the database is not the one that it was used with, the error is a *DamageError.
func Open(ctx context.Context, address, dir string) (*Store, error) {
	used := wasUsed(dir)
	if used && address == "" {
		// Before SQLite sees it, which would discard the log of an empty database.
		if err := checkFile(dir); err != nil {
			return nil, err
		}
	}
	s, err := OpenEmpty(ctx, address, dir)
	if err != nil {
		return nil, Explain(err, dir)
	}
	if err := s.checkOpened(ctx, used); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// OpenEmpty is Open for a database that is about to be filled, and so may hold nothing.
func OpenEmpty(ctx context.Context, address, dir string) (s *Store, err error) {
	s = &Store{dir: dir, Changed: func(string) {}}
	switch {
	case address != "":
		err = s.connectPostgres(ctx, address)
	case isReadOnly(dir):
		return openReadOnly(ctx, dir)
	default:
		err = s.connectSQLite()
	}
	if err != nil {
		return nil, fmt.Errorf("open the database: %w", err)
	}
	if err := s.exclusively(ctx, s.migrate); err != nil {
		return nil, errors.Join(fmt.Errorf("open the database: %w", err), s.Close())
	}
	return s, nil
}

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error {
	_, err := s.hasKey(ctx)
	return err
}

// Close closes the database.
func (s *Store) Close() error {
	err := errors.Join(s.reader.Close(), s.writer.Close())
	if s.pool != nil {
		s.pool.Close()
		return err
	}
	if s.readOnly {
		return errors.Join(err, os.RemoveAll(s.scratch))
	}
	return errors.Join(err, s.users.Unlock())
}

func (s *Store) transact(ctx context.Context, work func(*sql.Tx) error) error {
	if err := s.CheckWritable(); err != nil {
		return err
	}
	tx, err := s.writer.BeginTx(ctx, nil)
	if err != nil {
		return failure(err)
	}
	if err := work(tx); err != nil {
		_ = tx.Rollback()
		return err
	}
	return failure(tx.Commit())
}

func failure(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrDatabase, err)
}

// skipLocked makes a claim pass over the rows that a frozen worker holds, rather than wait behind it.
func (s *Store) skipLocked(table string) string {
	if s.pool == nil {
		return ""
	}
	return " FOR UPDATE OF " + table + " SKIP LOCKED"
}

// querier is a database or a transaction.
type querier interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// one reads a single value, and gives ErrNotFound where there is no row.
func one[T any](ctx context.Context, db querier, query string, args ...any) (value T, err error) {
	err = db.QueryRowContext(ctx, query, args...).Scan(&value)
	if errors.Is(err, sql.ErrNoRows) {
		return value, ErrNotFound
	}
	return value, failure(err)
}

// all reads every row into the fields that columns lists.
func all[T any](rows *sql.Rows, columns func(*T) []any) ([]T, error) {
	defer func() { _ = rows.Close() }()
	var items []T
	for rows.Next() {
		var item T
		if err := rows.Scan(columns(&item)...); err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, rows.Err()
}

// fenced turns an update that met no row into ErrLeaseLost.
func fenced(result sql.Result, err error) error {
	if err != nil {
		return failure(err)
	}
	if changed, err := result.RowsAffected(); err != nil || changed > 0 {
		return err
	}
	return ErrLeaseLost
}

func now() int64 { return time.Now().UnixMilli() }

// notNil keeps an empty value from being stored as NULL.
func notNil(content []byte) []byte {
	if content == nil {
		return []byte{}
	}
	return content
}

// IgnoreNotFound forgives ErrNotFound, for a row that need not exist.
func IgnoreNotFound(err error) error {
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}
