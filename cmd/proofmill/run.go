package main

import (
	"context"
	"errors"

	"proofmill/forge/local"
	"proofmill/internal/record/brief"
	"proofmill/internal/record/run"
	"proofmill/runner"
)

type repository struct {
	Repo string `type:"path" default:"." placeholder:"DIR" help:"The git repository."`
}

type jsonOutput struct {
	JSON bool `help:"Print JSON on standard output."`
}

type runCommand struct {
	Brief string `arg:"" optional:"" type:"path" help:"A Markdown file. A pipeline that publishes nothing may need none."`
	repository
	installation
	Pipeline string `placeholder:"NAME" help:"The pipeline. Default: the brief's, the repository's, or default."`
	Approve  bool   `help:"Approve the first plan in advance. It approves no amendment, answers no question and waives no gate."`
	InPlace  bool   `help:"Fast-forward the current branch, which must be clean, to the accepted commit."`
	jsonOutput
}

func (runCommand) Help() string {
	return example("proofmill run briefs/inclusive-range.md", "proofmill run --pipeline codemap")
}

func (c runCommand) Run(ctx context.Context) error {
	if c.Brief == "" && c.Pipeline == "" {
		return usage(errors.New("name a brief, or a --pipeline that needs none; proofmill brief writes one"))
	}
	asked, err := c.ask(ctx, c.Brief)
	if err != nil {
		return err
	}
	if c.InPlace {
		if err := local.Clean(ctx, asked.Repo); err != nil {
			return usage(err)
		}
	}
	asked.Pipeline, asked.Approve = c.Pipeline, c.Approve
	d, err := c.driver(ctx, c.JSON)
	if err != nil {
		return err
	}
	defer d.close()
	r, err := d.begin(ctx, asked)
	if err != nil {
		return err
	}
	if c.InPlace && r.State == run.Accepted && r.Published() != nil {
		if r, err = d.merge(ctx, r, false); err != nil {
			return err
		}
	}
	return d.conclude(ctx, r, c.JSON)
}

// ask reads a brief for the repository.
func (in repository) ask(ctx context.Context, briefPath string) (asked runner.Local, err error) {
	if briefPath != "" {
		if asked.Brief, err = brief.Read(briefPath); err != nil {
			return asked, usage(err)
		}
	}
	if asked.Repo, err = local.Open(ctx, in.Repo); err != nil {
		return asked, usage(err)
	}
	asked.User = local.User(ctx, asked.Repo)
	return asked, nil
}
