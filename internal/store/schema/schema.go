// Package schema has the migrations, in SQL that SQLite and Postgres both run, or in Go where they read the runs' records.
package schema

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Migrate brings a database up to date, and refuses one that a later version wrote.
func Migrate(ctx context.Context, dialect goose.Dialect, db *sql.DB) error {
	folder, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, db, folder, goose.WithGoMigrations(listingMigration(), pullsMigration()))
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
