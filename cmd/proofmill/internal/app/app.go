// Package app opens an installation for a command: its config, store, key, sandbox, agents and forges.
package app

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"proofmill/cmd/proofmill/internal/cli"
	"proofmill/forge/local"
	"proofmill/internal/evidence"
	"proofmill/internal/operator"
	"proofmill/internal/record/run"
	"proofmill/internal/sandbox"
	"proofmill/internal/store"
	"proofmill/internal/store/database"
	"proofmill/internal/text/redact"
	"proofmill/internal/workflow/node"
	"proofmill/internal/workflow/render"
	"proofmill/internal/workflow/workdir"
	"proofmill/runner"
)

// App is an open installation.
type App struct {
	*runner.Runner
	flags  Installation
	Config operator.Config
	Tools  *node.Tools
	Store  *store.Store
	Log    *slog.Logger
}

// Open loads enough to read runs and give commands. Doing a run's work also takes OpenWorkTools.
func (in Installation) Open(ctx context.Context) (*App, error) {
	cfg, err := in.LoadConfig()
	if err != nil {
		return nil, err
	}
	return in.OpenWith(ctx, cfg, slog.New(slog.DiscardHandler))
}

func (in Installation) OpenWith(ctx context.Context, cfg operator.Config, log *slog.Logger) (*App, error) {
	if err := os.MkdirAll(in.DataDir(), 0o700); err != nil {
		return nil, cli.Usage(fmt.Errorf("make the data folder: %w", err))
	}
	db, err := store.Open(ctx, cfg.Database, in.DataDir())
	if err != nil {
		return nil, err
	}
	seed := make([]byte, evidence.SeedSize)
	_, _ = rand.Read(seed) // never fails
	if seed, err = db.Settings.Value(ctx, database.SigningKey, seed); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	tools := &node.Tools{Budget: cfg.Budget, Signer: evidence.NewSigner(seed), Version: Version()}
	tools.Host = workdir.Host{Store: db, Folders: workdir.Folders(in.DataDir()), GrantsSubmodule: cfg.GrantsSubmodule, RegistriesFor: cfg.RegistriesFor}
	tools.Site = render.Site{URL: cfg.PublicURL, Fingerprint: tools.Signer.Public().Fingerprint(), Cap: cfg.Budget.Run}
	s := &App{Runner: runner.New(tools, cfg, local.Forge{}, log), flags: in, Config: cfg, Tools: tools, Store: db, Log: log}
	if err := s.writePublicKey(); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return s, nil
}

// writePublicKey keeps a copy of any other key in that file, since evidence may have been signed with the old key.
func (s *App) writePublicKey() error {
	key, path := s.Tools.Signer.Public().PEM(), s.PublicKeyPath()
	if holds(path, key) || s.Store.DB.CheckWritable() != nil {
		return nil
	}
	if former, _ := os.ReadFile(path); len(former) > 0 && !bytes.Equal(former, key) {
		kept := fmt.Sprintf("%s.former-%.8s", path, run.Digest(former))
		if err := os.WriteFile(kept, former, 0o644); err != nil {
			return err
		}
	}
	return os.WriteFile(path, key, 0o644)
}

func holds(path string, content []byte) bool {
	have, err := os.ReadFile(path)
	return err == nil && string(have) == string(content)
}

func (s *App) PublicKeyPath() string {
	return filepath.Join(s.flags.DataDir(), PublicKeyFile)
}

func (s *App) Close() { _ = s.Store.Close() } // all that matters was committed

// OpenWorkTools checks the agents and the sandbox, and says which agent it found if the config names none.
func (s *App) OpenWorkTools(ctx context.Context) (found string, err error) {
	if s.Tools.Agents, found, err = s.Config.OpenAgents(); err != nil {
		return "", cli.Usage(errors.Join(s.Store.DB.CheckWritable(), err))
	}
	return found, s.OpenGateTools(ctx)
}

// OpenGateTools opens only what the gates need.
func (s *App) OpenGateTools(ctx context.Context) error {
	if err := s.Store.DB.CheckWritable(); err != nil {
		return cli.Usage(err)
	}
	tokens, err := s.Config.RegistryTokens()
	if err != nil {
		return cli.Usage(err)
	}
	secrets := append(s.Config.Secrets(), tokens...)
	for _, agent := range s.Tools.Agents {
		secrets = append(secrets, agent.Secrets()...)
	}
	s.Tools.Redactor = redact.New(secrets...)
	s.Tools.Sandbox, err = sandbox.New(ctx, s.Config.Sandbox.InstallingIn(s.flags.DataDir()), s.Tools.Folders.Boxes(), append(s.Config.Files(), s.flags.DataDir())...)
	if err != nil {
		return cli.Usage(err)
	}
	if err := errors.Join(s.Tools.Sandbox.Sweep(), s.Tools.Folders.Sweep()); err != nil {
		s.Log.Warn("what a dead process left could not be removed", "error", err)
	}
	return nil
}

// Find reads the run whose id has a prefix; with no prefix, the latest run.
func (s *App) Find(ctx context.Context, id string) (run.Run, error) {
	ids, err := s.Store.RunIDs(ctx, id, 2)
	switch {
	case err != nil:
		return run.Run{}, err
	case len(ids) == 0:
		return run.Run{}, cli.Usage(fmt.Errorf("%s holds no run %s; proofmill runs lists them", s.flags.DataDir(), id))
	case len(ids) > 1 && id != "":
		return run.Run{}, cli.Usage(errAmbiguous(id))
	}
	return s.Store.Run(ctx, ids[0])
}

func errAmbiguous(id string) error {
	return fmt.Errorf("more than one run starts with %s; give more of its id", id)
}

// OpenRun is Open and then Find. A repository, if one is named, must be the run's. After an error there is nothing to close.
func (in Installation) OpenRun(ctx context.Context, id string, of RunRepoFlag) (*App, run.Run, error) {
	s, err := in.Open(ctx)
	if err != nil {
		return nil, run.Run{}, err
	}
	r, err := of.find(ctx, s, id)
	if err != nil {
		s.Close()
		return nil, r, err
	}
	return s, r, nil
}

// OpenToJudge opens an installation with what the gates need, and with no agent.
func (in Installation) OpenToJudge(ctx context.Context) (*App, error) {
	s, err := in.Open(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.OpenGateTools(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}
