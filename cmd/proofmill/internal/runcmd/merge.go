package runcmd

import (
	"context"

	"proofmill/cmd/proofmill/internal/cli"
)

type Merge struct {
	storedRun
	MergeCommit bool `help:"Make a merge commit, rather than fast-forward."`
}

func (Merge) Help() string { return cli.Example("proofmill merge 3f9a1c") }

func (c Merge) Run(ctx context.Context) error {
	d, r, err := c.reopen(ctx)
	if err != nil {
		return err
	}
	defer d.Close()
	if r, err = d.merge(ctx, r, c.MergeCommit); err != nil {
		return err
	}
	return d.Conclude(ctx, r, c.JSON)
}
