package database

import (
	"context"
	"crypto/rand"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite"

	"proofmill/internal/store/query"
	"proofmill/internal/store/schema"
)

// The keys of Postgres's advisory locks.
const (
	migrationLock = 0x70726f6f0001
	ClaimLock     = 0x70726f6f0002
)

const defaultConnections = 16

func (db *DB) connectSQLite() error {
	path, err := filepath.Abs(filepath.Join(db.Dir, File))
	if err != nil {
		return err
	}
	// The file holds the signing key, and SQLite would make it readable by all.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); err == nil {
		_ = file.Close()
	}
	source := (&url.URL{Scheme: "file", Path: path}).String() + "?_pragma=busy_timeout(10000)"
	if db.Writer, err = openSQLite(source+"&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_txlock=immediate", 1); err != nil {
		return err
	}
	if db.Reader, err = openSQLite(source+"&_pragma=query_only(1)", 4); err != nil {
		return err
	}
	db.users = flock.New(path + ".users")
	return db.users.RLock()
}

func (db *DB) connectPostgres(ctx context.Context, address string) error {
	settings, err := pgxpool.ParseConfig(address)
	if err != nil {
		return err
	}
	if !strings.Contains(address, "pool_max_conns") {
		settings.MaxConns = defaultConnections
	}
	settings.ConnConfig.ConnectTimeout = 5 * time.Second
	// A worker that freezes inside a transaction must not keep its locks.
	settings.ConnConfig.RuntimeParams["idle_in_transaction_session_timeout"] = "5s"
	settings.ConnConfig.RuntimeParams["application_name"] = "proofmill " + rand.Text()[:8]
	if db.Pool, err = pgxpool.NewWithConfig(ctx, settings); err != nil {
		return err
	}
	db.Writer = Pool{DB: stdlib.OpenDBFromPool(db.Pool)}
	db.Reader = db.Writer
	return nil
}

// Exclusively keeps other processes from changing the schema at the same time.
func (db *DB) Exclusively(ctx context.Context, change func(context.Context) error) error {
	if db.Pool == nil {
		lock := flock.New(filepath.Join(db.Dir, File+".lock"))
		if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
			return err
		}
		return errors.Join(change(ctx), lock.Unlock())
	}
	conn, err := db.Pool.Acquire(ctx)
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

func (db *DB) migrate(ctx context.Context) error {
	dialect := goose.DialectSQLite3
	if db.Pool != nil {
		dialect = goose.DialectPostgres
	}
	return schema.Migrate(ctx, dialect, db.Writer.DB)
}

// alone reports whether no other process has the database open.
func (db *DB) alone(ctx context.Context) (bool, error) {
	if db.Pool != nil {
		return query.One[bool](ctx, db.Reader, `SELECT NOT EXISTS (SELECT 1 FROM pg_stat_activity WHERE datname = current_database()
			AND application_name LIKE 'proofmill %' AND application_name <> current_setting('application_name'))`)
	}
	if err := db.users.Unlock(); err != nil {
		return false, err
	}
	return db.users.TryLock()
}
