package main

import "context"

type mergeCommand struct {
	storedRun
	MergeCommit bool `help:"Make a merge commit, rather than fast-forward."`
}

func (mergeCommand) Help() string { return example("proofmill merge 3f9a1c") }

func (c mergeCommand) Run(ctx context.Context) error {
	d, r, err := c.reopen(ctx)
	if err != nil {
		return err
	}
	defer d.close()
	if r, err = d.merge(ctx, r, c.MergeCommit); err != nil {
		return err
	}
	return d.conclude(ctx, r, c.JSON)
}
