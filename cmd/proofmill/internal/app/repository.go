package app

import (
	"context"

	"proofmill/cmd/proofmill/internal/cli"
	"proofmill/forge/local"
	"proofmill/internal/record/brief"
	"proofmill/runner"
)

type RepoFlag struct {
	Repo string `type:"path" default:"." placeholder:"DIR" help:"The git repository."`
}

// Ask reads a brief for the repository.
func (in RepoFlag) Ask(ctx context.Context, briefPath string) (asked runner.Local, err error) {
	if briefPath != "" {
		if asked.Brief, err = brief.Read(briefPath); err != nil {
			return asked, cli.Usage(err)
		}
	}
	if asked.Repo, err = local.Open(ctx, in.Repo); err != nil {
		return asked, cli.Usage(err)
	}
	asked.User = local.User(ctx, asked.Repo)
	return asked, nil
}
