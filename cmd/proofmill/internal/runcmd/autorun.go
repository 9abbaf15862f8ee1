package runcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"proofmill/cmd/proofmill/internal/app"
	"proofmill/cmd/proofmill/internal/cli"
	"proofmill/forge"
	"proofmill/internal/record/brief"
	"proofmill/internal/record/run"
)

type Autorun struct {
	briefFolder
	Approve  bool          `help:"Approve each brief's first plan in advance."`
	Merge    bool          `help:"Fast-forward to each accepted commit, so that briefs which depend on it can start."`
	Once     bool          `help:"Stop when no brief is ready, rather than watch the folder."`
	Interval time.Duration `default:"5s" help:"How often to look at the folder."`
	app.Installation
	cli.JSONFlag
}

func (Autorun) Help() string { return cli.Example("proofmill autorun --approve --merge --once") }

func (c Autorun) Run(ctx context.Context) error {
	repo, dir, err := c.locate(ctx)
	if err != nil {
		return err
	}
	d, err := openDriver(ctx, c.Installation, c.JSON)
	if err != nil {
		return err
	}
	defer d.Close()
	var worst error
	for complaint := ""; ctx.Err() == nil; {
		briefs, unreadable := brief.ReadFolder(dir)
		if unreadable != nil && unreadable.Error() != complaint {
			complaint, worst = unreadable.Error(), cli.Exit{Status: cli.ExitUsage}
			fmt.Fprintln(os.Stderr, complaint)
		}
		r, err := c.runNext(ctx, d, repo, briefs)
		switch {
		case err != nil:
			return err
		case r.ID != "":
			worst = cmp.Or(worst, app.StatusOf(r))
		case c.Once:
			return worst
		default:
			pause(ctx, c.Interval)
		}
	}
	return nil
}

// runNext returns the zero Run when no brief is ready.
func (c Autorun) runNext(ctx context.Context, d *driver, repo forge.Repo, briefs []brief.Brief) (run.Run, error) {
	queue, err := queueOf(ctx, d.App, repo, briefs)
	next := slices.IndexFunc(queue, func(item queued) bool { return item.Status == ready })
	if err != nil || next < 0 {
		return run.Run{}, err
	}
	asked, err := c.Ask(ctx, "")
	if err != nil {
		return run.Run{}, err
	}
	asked.Brief, asked.Approve = briefs[next], c.Approve
	fmt.Fprintln(os.Stderr, "brief", asked.Brief.Path)
	r, err := d.begin(ctx, asked)
	if ending, ok := errors.AsType[cli.Exit](err); ok && ending.Status == cli.ExitWaiting {
		return r, nil
	}
	if err == nil && c.Merge && r.State == run.Accepted && r.Published() != nil {
		r, err = d.merge(ctx, r, false)
	}
	if err != nil {
		return r, err
	}
	return r, d.Show(ctx, r, c.JSON)
}

func pause(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}
