package main

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"proofmill/forge/local"
	"proofmill/internal/evidence"
	"proofmill/internal/operator"
	"proofmill/internal/record/run"
	"proofmill/internal/sandbox"
	"proofmill/internal/store"
	"proofmill/internal/text/redact"
	"proofmill/internal/workflow/node"
	"proofmill/internal/workflow/render"
	"proofmill/internal/workflow/workdir"
	"proofmill/runner"
)

// The files that proofmill keeps in its data folder.
const (
	ownConfigFile = "config.yml"
	publicKeyFile = store.PublicKeyFile
)

// installation is the flags that say where proofmill keeps its things.
type installation struct {
	Config string `type:"path" env:"PROOFMILL_CONFIG" placeholder:"FILE" help:"The operator's config. Default: config.yml in the data folder, if it is there."`
	Data   string `type:"path" env:"PROOFMILL_DATA" placeholder:"DIR" help:"The data folder. Default: ~/.local/share/proofmill."`
}

func (in installation) dataDir() string {
	home, _ := os.UserHomeDir() // with none, the folder is made below the working one
	share := cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share"))
	return absolute(cmp.Or(in.Data, filepath.Join(share, "proofmill")))
}

func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}

// loadConfig never looks in the working folder, where a repository that is not trusted could supply one.
func (in installation) loadConfig() (operator.Config, error) {
	path := in.Config
	if own := filepath.Join(in.dataDir(), ownConfigFile); path == "" && exists(own) {
		path = own
	}
	cfg, err := operator.Load(path)
	return cfg, usage(err)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// app is an open installation.
type app struct {
	*runner.Runner
	flags  installation
	config operator.Config
	tools  *node.Tools
	store  *store.Store
	log    *slog.Logger
}

// open is enough to read runs and give commands. Doing their work also takes openWorkTools.
func (in installation) open(ctx context.Context) (*app, error) {
	cfg, err := in.loadConfig()
	if err != nil {
		return nil, err
	}
	return in.openWith(ctx, cfg, slog.New(slog.DiscardHandler))
}

func (in installation) openWith(ctx context.Context, cfg operator.Config, log *slog.Logger) (*app, error) {
	if err := os.MkdirAll(in.dataDir(), 0o700); err != nil {
		return nil, usage(fmt.Errorf("make the data folder: %w", err))
	}
	db, err := store.Open(ctx, cfg.Database, in.dataDir())
	if err != nil {
		return nil, err
	}
	seed := make([]byte, evidence.SeedSize)
	_, _ = rand.Read(seed) // never fails
	if seed, err = db.Setting(ctx, store.SigningKey, seed); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	tools := &node.Tools{Budget: cfg.Budget, Signer: evidence.NewSigner(seed), Version: buildVersion()}
	tools.Host = workdir.Host{Store: db, Folders: workdir.Folders(in.dataDir()), GrantsSubmodule: cfg.GrantsSubmodule, RegistriesFor: cfg.RegistriesFor}
	tools.Site = render.Site{URL: cfg.PublicURL, Fingerprint: tools.Signer.Public().Fingerprint(), Cap: cfg.Budget.Run}
	s := &app{Runner: runner.New(tools, cfg, local.Forge{}, log), flags: in, config: cfg, tools: tools, store: db, log: log}
	if err := s.writePublicKey(); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return s, nil
}

// writePublicKey keeps any other key that stood there, since evidence may have been signed with that one.
func (s *app) writePublicKey() error {
	key, path := s.tools.Signer.Public().PEM(), s.publicKeyPath()
	if holds(path, key) || s.store.CheckWritable() != nil {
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

func (s *app) publicKeyPath() string {
	return filepath.Join(s.flags.dataDir(), publicKeyFile)
}

func (s *app) close() { _ = s.store.Close() } // all that matters was committed

// openWorkTools checks the agents and the sandbox, and says which agent it found if the config names none.
func (s *app) openWorkTools(ctx context.Context) (found string, err error) {
	if s.tools.Agents, found, err = s.config.OpenAgents(); err != nil {
		return "", usage(errors.Join(s.store.CheckWritable(), err))
	}
	return found, s.openGateTools(ctx)
}

// openGateTools is enough to judge.
func (s *app) openGateTools(ctx context.Context) error {
	if err := s.store.CheckWritable(); err != nil {
		return usage(err)
	}
	tokens, err := s.config.RegistryTokens()
	if err != nil {
		return usage(err)
	}
	secrets := append(s.config.Secrets(), tokens...)
	for _, agent := range s.tools.Agents {
		secrets = append(secrets, agent.Secrets()...)
	}
	s.tools.Redactor = redact.New(secrets...)
	s.tools.Sandbox, err = sandbox.New(ctx, s.config.Sandbox, s.tools.Folders.Boxes(), append(s.config.Files(), s.flags.dataDir())...)
	if err != nil {
		return usage(err)
	}
	if err := errors.Join(s.tools.Sandbox.Sweep(), s.tools.Folders.Sweep()); err != nil {
		s.log.Warn("what a dead process left could not be removed", "error", err)
	}
	return nil
}

// find reads the run whose id starts so; with no id, the latest.
func (s *app) find(ctx context.Context, id string) (run.Run, error) {
	ids, err := s.store.RunIDs(ctx, id, 2)
	switch {
	case err != nil:
		return run.Run{}, err
	case len(ids) == 0:
		return run.Run{}, usage(fmt.Errorf("%s holds no run %s; proofmill runs lists them", s.flags.dataDir(), id))
	case len(ids) > 1 && id != "":
		return run.Run{}, usage(fmt.Errorf("more than one run starts with %s; give more of its id", id))
	}
	return s.store.Run(ctx, ids[0])
}
