// Package runcmd has the commands that start, steer and show runs.
package runcmd

import (
	"context"
	"errors"

	"proofmill/cmd/proofmill/internal/app"
	"proofmill/cmd/proofmill/internal/cli"
	"proofmill/forge/local"
	"proofmill/internal/record/run"
)

type Run struct {
	Brief string `arg:"" optional:"" type:"path" help:"A Markdown file. A pipeline that publishes nothing may need none."`
	app.RepoFlag
	app.Installation
	Pipeline string `placeholder:"NAME" help:"The pipeline. Default: the brief's, the repository's, or default."`
	Approve  bool   `help:"Approve the first plan in advance. It approves no amendment, answers no question and waives no gate."`
	InPlace  bool   `help:"Fast-forward the current branch, which must be clean, to the accepted commit."`
	cli.JSONFlag
}

func (Run) Help() string {
	return cli.Example("proofmill run briefs/inclusive-range.md", "proofmill run --pipeline codemap")
}

func (c Run) Run(ctx context.Context) error {
	if c.Brief == "" && c.Pipeline == "" {
		return cli.Usage(errors.New("name a brief, or a --pipeline that needs none; proofmill brief writes one"))
	}
	asked, err := c.Ask(ctx, c.Brief)
	if err != nil {
		return err
	}
	if c.InPlace {
		if err := local.Clean(ctx, asked.Repo); err != nil {
			return cli.Usage(err)
		}
	}
	asked.Pipeline, asked.Approve = c.Pipeline, c.Approve
	d, err := openDriver(ctx, c.Installation, c.JSON)
	if err != nil {
		return err
	}
	defer d.Close()
	r, err := d.begin(ctx, asked)
	if err != nil {
		return err
	}
	if c.InPlace && r.State == run.Accepted && r.Published() != nil {
		if r, err = d.merge(ctx, r, false); err != nil {
			return err
		}
	}
	return d.Conclude(ctx, r, c.JSON)
}
