package admincmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"proofmill/cmd/proofmill/internal/app"
	"proofmill/cmd/proofmill/internal/cli"
	"proofmill/internal/cli/terminal"
	"proofmill/internal/store"
	"proofmill/internal/store/database"
)

type Backup struct {
	File string `arg:"" type:"path" help:"The file to write, which must not exist."`
	app.Installation
}

func (Backup) Help() string {
	return "It is safe while the service runs, on SQLite and on Postgres. The file holds the signing key, so keep it private. " +
		"The config and the files that it names are not in it.\n\n" + cli.Example("proofmill backup /backups/proofmill-$(date +%F).db")
}

func (c Backup) Run(ctx context.Context) error {
	cfg, err := c.LoadConfig()
	if err != nil {
		return err
	}
	if app.Exists(c.File) {
		return cli.Usage(fmt.Errorf("%s exists; name a new file", c.File))
	}
	db, err := openExisting(ctx, c.Installation, cfg.Database)
	if err != nil {
		return err
	}
	defer db.Close()
	progress := terminal.NewProgress(os.Stderr)
	progress.Begin("backup")
	runs, err := db.DB.Backup(ctx, c.File)
	progress.Rest()
	if err == nil {
		fmt.Printf("Wrote %s, with %s and the signing key.\n", c.File, countRuns(runs))
	}
	return err
}

// openExisting keeps a mistyped --data from looking like an installation with no runs.
func openExisting(ctx context.Context, in app.Installation, address string) (*store.Store, error) {
	if address == "" && !app.Exists(filepath.Join(in.DataDir(), database.File)) && !app.Exists(filepath.Join(in.DataDir(), database.PublicKeyFile)) {
		return nil, cli.Usage(fmt.Errorf("%s holds no database; name the service's data folder with --data", in.DataDir()))
	}
	return store.Open(ctx, address, in.DataDir())
}

func countRuns(runs int) string {
	if runs == 1 {
		return "1 run"
	}
	return fmt.Sprint(runs, " runs")
}

type Restore struct {
	File string `arg:"" type:"existingfile" help:"A file that backup wrote."`
	app.Installation
}

func (Restore) Help() string {
	return "The config's database, SQLite or Postgres, must hold no runs or be damaged, and no service may be running on it. " +
		"A damaged file is kept.\n\n" +
		cli.Example("proofmill restore /backups/proofmill.db --data /var/lib/proofmill")
}

func (c Restore) Run(ctx context.Context) error {
	cfg, err := c.LoadConfig()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(c.DataDir(), 0o700); err != nil {
		return cli.Usage(fmt.Errorf("make the data folder: %w", err))
	}
	progress := terminal.NewProgress(os.Stderr)
	progress.Begin("restore")
	restored, err := database.Restore(ctx, cfg.Database, c.DataDir(), c.File)
	progress.Rest()
	if restored.Damaged != "" {
		fmt.Printf("The damaged database is kept in %s.\n", restored.Damaged)
	}
	if err != nil {
		return err
	}
	s, err := c.Open(ctx) // which writes the public key
	if err != nil {
		return err
	}
	s.Close()
	fmt.Printf("Restored %s and the signing key.\n", countRuns(restored.Runs))
	return nil
}

type Migrate struct{ app.Installation }

func (Migrate) Help() string {
	return "Stop the service, and add database: postgres://… to the config first. That database must hold no runs. " +
		"The SQLite file stays where it is.\n\n" + cli.Example("proofmill migrate --config config.yml --data /var/lib/proofmill")
}

func (c Migrate) Run(ctx context.Context) error {
	cfg, err := c.LoadConfig()
	if err != nil {
		return err
	}
	if cfg.Database == "" {
		return cli.Usage(errors.New("the config names no Postgres to move to; add database: postgres://USER@HOST/NAME"))
	}
	from, err := openExisting(ctx, c.Installation, "")
	if err != nil {
		return err
	}
	defer from.Close()
	if err := from.DB.CheckUnused(ctx); err != nil {
		return err
	}
	to, err := database.OpenEmpty(ctx, cfg.Database, c.DataDir())
	if err != nil {
		return err
	}
	defer to.Close()
	progress := terminal.NewProgress(os.Stderr)
	progress.Begin("migrate")
	runs, err := from.DB.CopyTo(ctx, to)
	progress.Rest()
	if err == nil {
		fmt.Printf("Copied %s and the signing key to Postgres. %s is no longer used.\n", countRuns(runs), filepath.Join(c.DataDir(), database.File))
	}
	return err
}
