package checkcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"proofmill/cmd/proofmill/internal/app"
	"proofmill/cmd/proofmill/internal/cli"
	"proofmill/forge/local"
	"proofmill/internal/cli/terminal"
	"proofmill/internal/evidence"
	"proofmill/internal/record/run"
	"proofmill/internal/sandbox"
	"proofmill/internal/text/markdown"
	"proofmill/internal/text/usertext"
	"proofmill/internal/workflow/ruleset"
)

type Verify struct {
	Evidence string `arg:"" help:"An evidence file, a run's id or a commit."`
	app.RepoFlag
	Key   string `type:"path" placeholder:"FILE" help:"The signer's public key. Default: this installation's."`
	Rerun bool   `help:"Run the gates again, in the sandbox, and compare."`
	app.Installation
	cli.JSONFlag
}

func (Verify) Help() string {
	return cli.Example("proofmill verify evidence.json --key public-key.pem --rerun", "proofmill verify HEAD")
}

type verification struct {
	Valid    bool                  `json:"valid"`
	Reason   string                `json:"reason,omitempty"`
	Key      string                `json:"key"`
	Evidence *evidence.Record      `json:"evidence,omitempty"`
	Rerun    []evidence.Comparison `json:"rerun,omitempty"`
}

func (c Verify) Run(ctx context.Context) error {
	file, key, err := c.read(ctx)
	if err != nil {
		return cli.Usage(err)
	}
	result := verification{Key: key.Fingerprint()}
	progress := terminal.NewProgress(os.Stderr)
	progress.Begin("verify")
	err = c.check(ctx, file, key, &result)
	progress.Rest()
	result.Valid = err == nil
	if err != nil {
		result.Reason = err.Error()
	}
	if c.JSON {
		return errors.Join(err, cli.PrintJSON(result))
	}
	return errors.Join(err, result.print())
}

func (c Verify) read(ctx context.Context) (file []byte, key evidence.PublicKey, err error) {
	if file, err = c.find(ctx); err != nil {
		return nil, nil, err
	}
	keyPath := cmp.Or(c.Key, filepath.Join(c.DataDir(), app.PublicKeyFile))
	keyFile, err := usertext.Read(keyPath, 64<<10)
	if err == nil {
		key, err = evidence.ParsePublicKey(keyFile)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w; name the signer's public key with --key", keyPath, err)
	}
	return file, key, nil
}

func (c Verify) check(ctx context.Context, file []byte, key evidence.PublicKey, result *verification) error {
	repo, err := local.Open(ctx, c.Repo)
	if err != nil {
		return cli.Usage(err)
	}
	record, err := evidence.Open(file, key)
	if err != nil {
		return err
	}
	objects, err := local.Objects(ctx, repo)
	if err != nil {
		return err
	}
	audit, err := evidence.NewAudit(record, objects)
	if err != nil {
		return err
	}
	defer audit.Close()
	// This makes a treeless clone fetch the commit's tree. CheckTree reports a missing commit.
	_, _ = local.Resolve(ctx, repo, record.Head+"^{tree}")
	if err := audit.CheckTree(ctx); err != nil {
		return err
	}
	result.Evidence = &record
	if c.Rerun {
		if err := (local.Forge{}).Download(ctx, repo, record.Head, record.Base, record.Subject.Tip); err != nil {
			return err
		}
		if result.Rerun, err = c.rerun(ctx, audit, repo.Name); err != nil {
			return err
		}
	}
	if !record.Accepted {
		return errors.New("the evidence is genuine, and says that a blocking gate failed")
	}
	return nil
}

func (c Verify) rerun(ctx context.Context, audit *evidence.Audit, folder string) ([]evidence.Comparison, error) {
	cfg, err := c.LoadConfig()
	if err != nil {
		return nil, err
	}
	box, err := sandbox.New(ctx, cfg.Sandbox.InstallingIn(c.DataDir()), audit.Scratch(), append(cfg.Files(), c.DataDir())...)
	if err != nil {
		return nil, cli.Usage(err)
	}
	return audit.Rerun(ctx, box.WithRegistries(cfg.RegistriesFor(run.LocalForge, folder)), ruleset.ForMerge)
}

func (v verification) print() error {
	record := v.Evidence
	if record == nil {
		return nil
	}
	fmt.Printf("Signed by %s\nCommit %s has the tree that the gates judged, on base %.12s (sandbox: %s).\n\n", v.Key, record.Head, record.Base, record.Sandbox)
	rows := [][]string{{"GATE", "SIGNED", "SAW"}}
	for _, result := range record.Results {
		rows = append(rows, []string{result.Name, string(result.Status), result.Summary})
	}
	if v.Rerun != nil {
		rows = [][]string{{"GATE", "SIGNED", "NOW", "SAW NOW"}}
	}
	for _, compared := range v.Rerun {
		rows = append(rows, []string{compared.Name, compared.Signed, compared.Now, compared.Summary})
	}
	if err := terminal.Table(os.Stdout, rows); err != nil || !v.Valid {
		return err
	}
	for _, result := range record.Results {
		if waiver := result.Waiver; waiver != nil {
			fmt.Printf("\nThe gate %s failed, and %s waived it: %s", terminal.Line(result.Name), terminal.Line(waiver.By), terminal.Line(waiver.Reason))
		}
	}
	if record.Proposed != nil {
		fmt.Printf("\nThe tests ran by an agent's recipe, which was approved with the plan and is not on the base:\n%s", markdown.Printable(record.Proposed.YAML()))
	}
	if record.Grade != "" {
		fmt.Printf("\nThe check's verdict was %s.", record.Grade)
	}
	_, err := fmt.Println("\nThe evidence holds.")
	return err
}
