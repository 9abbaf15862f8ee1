package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"proofmill/internal/store"
)

type backupCommand struct {
	File string `arg:"" type:"path" help:"The file to write, which must not exist."`
	installation
}

func (backupCommand) Help() string {
	return "It is safe while the service runs, on SQLite and on Postgres. The file holds the signing key, so keep it private. " +
		"The config and the files that it names are not in it.\n\n" + example("proofmill backup /backups/proofmill-$(date +%F).db")
}

func (c backupCommand) Run(ctx context.Context) error {
	cfg, err := c.loadConfig()
	if err != nil {
		return err
	}
	if exists(c.File) {
		return usage(fmt.Errorf("%s exists; name a new file", c.File))
	}
	db, err := c.openExisting(ctx, cfg.Database)
	if err != nil {
		return err
	}
	defer db.Close()
	runs, err := db.Backup(ctx, c.File)
	if err == nil {
		fmt.Printf("Wrote %s, with %s and the signing key.\n", c.File, countRuns(runs))
	}
	return err
}

// openExisting keeps a mistyped --data from passing for an installation with no runs.
func (in installation) openExisting(ctx context.Context, address string) (*store.Store, error) {
	if address == "" && !exists(filepath.Join(in.dataDir(), store.File)) && !exists(filepath.Join(in.dataDir(), store.PublicKeyFile)) {
		return nil, usage(fmt.Errorf("%s holds no database; name the service's data folder with --data", in.dataDir()))
	}
	return store.Open(ctx, address, in.dataDir())
}

func countRuns(runs int) string {
	if runs == 1 {
		return "1 run"
	}
	return fmt.Sprint(runs, " runs")
}

type restoreCommand struct {
	File string `arg:"" type:"existingfile" help:"A file that backup wrote."`
	installation
}

func (restoreCommand) Help() string {
	return "The config's database, SQLite or Postgres, must hold no runs or be damaged, and no service may be running on it. " +
		"A damaged file is kept.\n\n" +
		example("proofmill restore /backups/proofmill.db --data /var/lib/proofmill")
}

func (c restoreCommand) Run(ctx context.Context) error {
	cfg, err := c.loadConfig()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(c.dataDir(), 0o700); err != nil {
		return usage(fmt.Errorf("make the data folder: %w", err))
	}
	restored, err := store.Restore(ctx, cfg.Database, c.dataDir(), c.File)
	if restored.Damaged != "" {
		fmt.Printf("The damaged database is kept in %s.\n", restored.Damaged)
	}
	if err != nil {
		return err
	}
	s, err := c.open(ctx) // which writes the public key
	if err != nil {
		return err
	}
	s.close()
	fmt.Printf("Restored %s and the signing key.\n", countRuns(restored.Runs))
	return nil
}

type migrateCommand struct{ installation }

func (migrateCommand) Help() string {
	return "Stop the service, and add database: postgres://… to the config first. That database must hold no runs. " +
		"The SQLite file stays where it is.\n\n" + example("proofmill migrate --config config.yml --data /var/lib/proofmill")
}

func (c migrateCommand) Run(ctx context.Context) error {
	cfg, err := c.loadConfig()
	if err != nil {
		return err
	}
	if cfg.Database == "" {
		return usage(errors.New("the config names no Postgres to move to; add database: postgres://USER@HOST/NAME"))
	}
	from, err := c.openExisting(ctx, "")
	if err != nil {
		return err
	}
	defer from.Close()
	if err := from.CheckUnused(ctx); err != nil {
		return err
	}
	to, err := store.OpenEmpty(ctx, cfg.Database, c.dataDir())
	if err != nil {
		return err
	}
	defer to.Close()
	runs, err := from.CopyTo(ctx, to)
	if err == nil {
		fmt.Printf("Copied %s and the signing key to Postgres. %s is no longer used.\n", countRuns(runs), filepath.Join(c.dataDir(), store.File))
	}
	return err
}
