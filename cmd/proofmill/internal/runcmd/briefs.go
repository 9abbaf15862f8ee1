package runcmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"proofmill/cmd/proofmill/internal/app"
	"proofmill/cmd/proofmill/internal/cli"
	"proofmill/forge"
	"proofmill/forge/local"
	"proofmill/internal/cli/terminal"
	"proofmill/internal/record/brief"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
)

// briefFolder is the flags that find a repository's briefs.
type briefFolder struct {
	app.RepoFlag
	Dir string `type:"path" placeholder:"DIR" help:"The folder of briefs. Default: briefs, in the repository."`
}

func (f briefFolder) locate(ctx context.Context) (repo forge.Repo, dir string, err error) {
	repo, err = local.Open(ctx, f.Repo)
	if err != nil || f.Dir != "" {
		return repo, f.Dir, cli.Usage(err)
	}
	return repo, filepath.Join(repo.Name, "briefs"), nil
}

type Briefs struct {
	briefFolder
	Ready bool `help:"List only those that can be run now."`
	app.Installation
	cli.JSONFlag
}

func (Briefs) Help() string { return cli.Example("proofmill briefs --ready") }

func (c Briefs) Run(ctx context.Context) error {
	repo, dir, err := c.locate(ctx)
	if err != nil {
		return err
	}
	s, err := c.Open(ctx)
	if err != nil {
		return err
	}
	defer s.Close()
	briefs, unreadable := brief.ReadFolder(dir)
	queue, err := queueOf(ctx, s, repo, briefs)
	if err != nil {
		return err
	}
	listed, rows := []queued{}, [][]string{{"BRIEF", "STATUS", "TITLE"}}
	for _, item := range queue {
		if !c.Ready || item.Status == ready {
			listed = append(listed, item)
			rows = append(rows, []string{filepath.Base(item.Path), strings.TrimSpace(item.Status + " " + strings.Join(item.WaitsFor, ", ")), item.Title})
		}
	}
	if c.JSON {
		err = cli.PrintJSON(map[string]any{"briefs": listed})
	} else if len(listed) > 0 {
		err = terminal.Table(os.Stdout, rows)
	} else if unreadable == nil {
		fmt.Fprintln(os.Stderr, "There are none in", dir)
	}
	return errors.Join(cli.Usage(unreadable), err)
}

// The statuses of a brief, beside those of its run.
const (
	ready   = "ready"
	blocked = "blocked by"
	done    = "done"
)

// queued is a brief and how it stands.
type queued struct {
	Change   string   `json:"change"`
	Path     string   `json:"path"`
	Title    string   `json:"title"`
	Status   string   `json:"status"`
	WaitsFor []string `json:"waits_for,omitempty"`
	Run      string   `json:"run,omitempty"`
}

func queueOf(ctx context.Context, s *app.App, repo forge.Repo, briefs []brief.Brief) ([]queued, error) {
	queue, finished := make([]queued, len(briefs)), map[string]bool{}
	for i, b := range briefs {
		r, err := s.Store.RunOfChange(ctx, run.RepoKey(run.LocalForge, repo), b.Change)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return nil, err
		}
		queue[i] = queued{Change: b.Change, Path: b.Path, Title: b.Title, Status: ready, Run: r.ID}
		finished[b.Path] = b.Done || r.Merged != ""
		if finished[b.Path] {
			queue[i].Status = done
		} else if r.Brief.Digest == b.Digest && r.Waiting != run.ForDependency { // an edited brief is ready again
			queue[i].Status = standing(r)
		}
	}
	for i, b := range briefs {
		if open := unfinished(b.DependsOn, briefs, finished); len(open) > 0 && queue[i].Status == ready {
			queue[i].Status, queue[i].WaitsFor = blocked, open
		}
	}
	return queue, nil
}

func unfinished(names []string, briefs []brief.Brief, finished map[string]bool) (open []string) {
	for _, name := range names {
		if other, found := brief.Find(briefs, name); !found {
			open = append(open, name+" (no such brief)")
		} else if !finished[other.Path] {
			open = append(open, name)
		}
	}
	return open
}
