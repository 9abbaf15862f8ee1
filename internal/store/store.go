// Package store keeps runs and their queues, in SQL that SQLite and Postgres both run.
//
// A row is the truth and a job only wakes a worker. A run's change, the writes
// that it owes the forge and the event that caused it share one transaction,
// and nobody writes under a lease that was taken from them.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river"
	_ "modernc.org/sqlite" // registers the driver
)

// File is the SQLite database's name in the data folder.
const File = "proofmill.db"

// The keys of Postgres's advisory locks.
const (
	migrationLock = 0x70726f6f0001
	claimLock     = 0x70726f6f0002
)

//go:embed migrations/*.sql
var migrations embed.FS

// ErrNotFound means that there is no such run or file.
var ErrNotFound = errors.New("not found")

// ErrLeaseLost means that the work was given to another worker, or stopped by a person.
var ErrLeaseLost = errors.New("the lease was lost")

// Store is safe for concurrent use.
type Store struct {
	// On SQLite there is one writing connection, and reading never waits for it.
	writer, reader *sql.DB
	pool           *pgxpool.Pool
	dir            string
	jobs           atomic.Pointer[river.Client[*sql.Tx]]
	intake         intake
	// Changed, if set before use, hears of each run whose record or trace grew.
	Changed func(runID string)
}

// Open opens Postgres at address, or else SQLite in dir, and brings its schema up to date.
func Open(ctx context.Context, address, dir string) (*Store, error) {
	s := &Store{dir: dir, Changed: func(string) {}}
	connect := s.connectSQLite
	if address != "" {
		connect = func() error { return s.connectPostgres(ctx, address) }
	}
	if err := connect(); err != nil {
		return nil, fmt.Errorf("open the database: %w", err)
	}
	if err := s.exclusively(ctx, s.migrate); err != nil {
		return nil, errors.Join(fmt.Errorf("open the database: %w", err), s.Close())
	}
	return s, nil
}

func (s *Store) connectSQLite() error {
	path, err := filepath.Abs(filepath.Join(s.dir, File))
	if err != nil {
		return err
	}
	// It holds the signing key, and SQLite would make it readable by all.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); err == nil {
		_ = file.Close()
	}
	source := (&url.URL{Scheme: "file", Path: path}).String() + "?_pragma=busy_timeout(10000)"
	if s.writer, err = sql.Open("sqlite", source+"&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_txlock=immediate"); err != nil {
		return err
	}
	s.writer.SetMaxOpenConns(1)
	if s.reader, err = sql.Open("sqlite", source+"&_pragma=query_only(1)"); err != nil {
		return err
	}
	s.reader.SetMaxOpenConns(4)
	s.reader.SetMaxIdleConns(4)
	return nil
}

func (s *Store) connectPostgres(ctx context.Context, address string) error {
	settings, err := pgxpool.ParseConfig(address)
	if err != nil {
		return err
	}
	settings.MaxConns = max(settings.MaxConns, 12)
	settings.ConnConfig.ConnectTimeout = 5 * time.Second
	// A worker that freezes inside a transaction must not keep its locks.
	settings.ConnConfig.RuntimeParams["idle_in_transaction_session_timeout"] = "10s"
	if s.pool, err = pgxpool.NewWithConfig(ctx, settings); err != nil {
		return err
	}
	s.writer = stdlib.OpenDBFromPool(s.pool)
	s.reader = s.writer
	return nil
}

// exclusively keeps other processes from changing the schema at the same time.
func (s *Store) exclusively(ctx context.Context, change func(context.Context) error) error {
	if s.pool == nil {
		lock := flock.New(filepath.Join(s.dir, File+".lock"))
		if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
			return err
		}
		return errors.Join(change(ctx), lock.Unlock())
	}
	conn, err := s.pool.Acquire(ctx)
	if err != nil {
		return err
	}
	session := conn.Hijack()
	defer func() { _ = session.Close(ctx) }() // which ends the lock
	if _, err := session.Exec(ctx, `SELECT pg_advisory_lock($1)`, migrationLock); err != nil {
		return err
	}
	return change(ctx)
}

func (s *Store) migrate(ctx context.Context) error {
	dialect := goose.DialectSQLite3
	if s.pool != nil {
		dialect = goose.DialectPostgres
	}
	folder, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, s.writer, folder)
	if err != nil {
		return err
	}
	have, known, err := provider.GetVersions(ctx)
	switch {
	case err != nil || have == known:
		return err
	case have > known:
		return fmt.Errorf("a newer proofmill wrote it (schema %d; this one knows %d), so it was left untouched; upgrade proofmill, or restore a backup", have, known)
	}
	_, err = provider.Up(ctx)
	return err
}

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error { return s.writer.PingContext(ctx) }

// Close closes the database.
func (s *Store) Close() error {
	err := errors.Join(s.reader.Close(), s.writer.Close())
	if s.pool != nil {
		s.pool.Close()
	}
	return err
}

func (s *Store) transact(ctx context.Context, work func(*sql.Tx) error) error {
	tx, err := s.writer.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		_ = tx.Rollback()
		return err
	}
	return tx.Commit()
}

// querier is a database or a transaction.
type querier interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// one reads a single value, and gives ErrNotFound where there is no row.
func one[T any](ctx context.Context, db querier, query string, args ...any) (value T, err error) {
	if err = db.QueryRowContext(ctx, query, args...).Scan(&value); errors.Is(err, sql.ErrNoRows) {
		err = ErrNotFound
	}
	return value, err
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
		return err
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
