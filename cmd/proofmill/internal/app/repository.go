package app

import (
	"context"
	"fmt"
	"math"

	"proofmill/cmd/proofmill/internal/cli"
	"proofmill/forge/local"
	"proofmill/internal/record/brief"
	"proofmill/internal/record/run"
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

// RunRepoFlag is for a command about a stored run, which knows its repository.
type RunRepoFlag struct {
	Repo string `type:"path" placeholder:"DIR" help:"Take only a run of this git repository. Default: any."`
}

// find is Find among one repository's runs.
func (in RunRepoFlag) find(ctx context.Context, s *App, id string) (run.Run, error) {
	if in.Repo == "" {
		return s.Find(ctx, id)
	}
	repo, err := local.Open(ctx, in.Repo)
	if err != nil {
		return run.Run{}, cli.Usage(err)
	}
	ids, err := s.Store.RunIDs(ctx, id, math.MaxInt32)
	if err != nil {
		return run.Run{}, err
	}
	var found []run.Run
	for _, candidate := range ids {
		r, err := s.Store.Run(ctx, candidate)
		if err != nil {
			return r, err
		}
		if r.Local() && r.Repo.ID == repo.ID {
			if found = append(found, r); id == "" {
				break
			}
		}
	}
	switch len(found) {
	case 0:
		return run.Run{}, cli.Usage(fmt.Errorf("%s has no run %s; proofmill runs lists those of every repository", repo.Name, id))
	case 1:
		return found[0], nil
	}
	return run.Run{}, cli.Usage(errAmbiguous(id))
}
