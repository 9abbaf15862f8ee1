package checkcmd

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"proofmill/cmd/proofmill/internal/app"
	"proofmill/cmd/proofmill/internal/cli"
	"proofmill/forge"
	"proofmill/forge/local"
	"proofmill/internal/cli/terminal"
	"proofmill/internal/config"
	"proofmill/internal/git"
	"proofmill/internal/judge/gates/health"
	"proofmill/internal/text/markdown"
	"proofmill/internal/text/usertext"
	"proofmill/internal/workflow/ruleset"
)

const baselineFile = ".proofmill/health-baseline.json"

type Health struct {
	app.RepoFlag
	Diff           bool   `xor:"against" help:"Report only what the work tree makes worse than --base."`
	Base           string `default:"HEAD" placeholder:"REV" help:"What --diff compares with. Default: HEAD."`
	UpdateBaseline bool   `xor:"against" help:"Accept today's breaches, so that only new or grown ones are reported from now on."`
	cli.JSONFlag
}

func (Health) Help() string { return cli.Example("proofmill health --diff --base main") }

func (c Health) Run(ctx context.Context) error {
	repo, err := local.Open(ctx, c.Repo)
	if err != nil {
		return cli.Usage(err)
	}
	files, err := ruleset.FromFolder(repo.Name)
	if err != nil {
		return cli.Usage(err)
	}
	rules, err := files.Read(nil)
	if err != nil {
		return cli.Usage(err)
	}
	progress := terminal.NewProgress(os.Stderr)
	progress.Begin("measure")
	report, err := c.measure(ctx, repo, rules.Config)
	progress.Rest()
	if err != nil {
		return err
	}
	if err := c.print(report); err != nil || len(report.Breaches) == 0 || rules.Config.Health.Mode == "warn" {
		return err
	}
	return cli.Exit{Status: cli.ExitFailed}
}

func (c Health) measure(ctx context.Context, repo forge.Repo, cfg config.Config) (health.Report, error) {
	paths, err := local.Files(ctx, repo)
	if err != nil {
		return health.Report{}, err
	}
	source := map[string][]byte{}
	for _, path := range paths {
		if !health.Wants(cfg, path) {
			continue
		}
		if content, err := usertext.Read(filepath.Join(repo.Name, path), health.MaxFileSize); err == nil { // else deleted, or not written by hand
			source[path] = content
		}
	}
	if c.Diff {
		before, err := c.readBase(ctx, repo, cfg)
		if err != nil {
			return health.Report{}, err
		}
		return health.Compare(ctx, cfg.Health, health.Change{Before: before, After: source}, health.OnHost)
	}
	report, err := health.Measure(ctx, cfg.Health, health.Source{Files: source}, health.OnHost)
	if err != nil {
		return report, err
	}
	accepted, err := c.baseline(filepath.Join(repo.Name, baselineFile), report.Breaches)
	report.Breaches = health.Worse(accepted, report.Breaches, source)
	return report, err
}

func (c Health) readBase(ctx context.Context, repo forge.Repo, cfg config.Config) (map[string][]byte, error) {
	commit, err := local.Resolve(ctx, repo, c.Base+"^{commit}")
	if err != nil {
		return nil, cli.Usage(fmt.Errorf("%s names no commit; give another --base", c.Base))
	}
	if err := (local.Forge{}).Download(ctx, repo, commit); err != nil {
		return nil, err
	}
	objects, err := local.Objects(ctx, repo)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "proofmill-health-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	store, err := git.NewRepo(dir, objects)
	if err != nil {
		return nil, err
	}
	return health.ReadCommit(ctx, store, commit, cfg)
}

// baseline returns the accepted breaches. If asked to, it first accepts all current breaches.
func (c Health) baseline(path string, current []health.Breach) ([]health.Breach, error) {
	if c.UpdateBaseline {
		content, err := json.MarshalIndent(health.Report{Breaches: current}, "", "  ")
		fmt.Fprintf(os.Stderr, "Accepted %d breaches in %s.\n", len(current), baselineFile)
		return current, errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, append(content, '\n'), 0o644))
	}
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	text, decodeErr := usertext.Decode(content)
	var accepted health.Report
	if err := errors.Join(err, decodeErr, json.Unmarshal([]byte(text), &accepted)); err != nil {
		return nil, cli.Usage(fmt.Errorf("%s: %w; write it again with --update-baseline", baselineFile, err))
	}
	return accepted.Breaches, nil
}

func (c Health) print(report health.Report) error {
	if c.JSON {
		return cli.PrintJSON(report)
	}
	for _, breach := range report.Breaches {
		fmt.Println(markdown.Printable(fmt.Sprintf("%s:%d: %s", breach.Path, max(breach.Line, 1), breach.Message())))
	}
	for _, unmeasured := range report.Unmeasured {
		fmt.Println("Unverified:", unmeasured)
	}
	if len(report.Breaches) == 0 {
		fmt.Println("Nothing that was measured is newly over its limit.")
	}
	return nil
}
