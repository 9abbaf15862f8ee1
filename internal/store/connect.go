package store

import (
	"context"
	"crypto/rand"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // registers the driver
)

// The keys of Postgres's advisory locks.
const (
	migrationLock = 0x70726f6f0001
	claimLock     = 0x70726f6f0002
)

const defaultConnections = 16

//go:embed migrations/*.sql
var migrations embed.FS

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
	if s.writer, err = openSQLite(source+"&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_txlock=immediate", 1); err != nil {
		return err
	}
	if s.reader, err = openSQLite(source+"&_pragma=query_only(1)", 4); err != nil {
		return err
	}
	s.users = flock.New(path + ".users")
	return s.users.RLock()
}

func (s *Store) connectPostgres(ctx context.Context, address string) error {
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
	if s.pool, err = pgxpool.NewWithConfig(ctx, settings); err != nil {
		return err
	}
	s.writer = database{DB: stdlib.OpenDBFromPool(s.pool)}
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
	provider, err := goose.NewProvider(dialect, s.writer.DB, folder, goose.WithGoMigrations(listingMigration(), pullsMigration()))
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

// alone reports whether no other process has the database open.
func (s *Store) alone(ctx context.Context) (bool, error) {
	if s.pool != nil {
		return one[bool](ctx, s.reader, `SELECT NOT EXISTS (SELECT 1 FROM pg_stat_activity WHERE datname = current_database()
			AND application_name LIKE 'proofmill %' AND application_name <> current_setting('application_name'))`)
	}
	if err := s.users.Unlock(); err != nil {
		return false, err
	}
	return s.users.TryLock()
}
