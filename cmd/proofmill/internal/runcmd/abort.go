package runcmd

import (
	"context"

	"proofmill/cmd/proofmill/internal/cli"
	"proofmill/forge"
	"proofmill/forge/local"
	"proofmill/internal/workflow/command"
)

type Abort struct{ storedRun }

func (Abort) Help() string { return cli.Example("proofmill abort 3f9a1c") }

func (c Abort) Run(ctx context.Context) error {
	s, r, err := c.OpenRun(ctx, c.ID, c.RunRepoFlag)
	if err != nil {
		return err
	}
	defer s.Close()
	by := forge.User{Login: "the operator"}
	if r.Local() {
		by = local.User(ctx, r.Repo)
	}
	if _, err := s.Command(ctx, r.ID, command.Command{Name: command.Abort}, by); err != nil {
		return err
	}
	if r, err = s.Store.Run(ctx, r.ID); err != nil {
		return err
	}
	return s.Show(ctx, r, c.JSON)
}
