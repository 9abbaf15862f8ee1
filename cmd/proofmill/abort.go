package main

import (
	"context"

	"proofmill/forge"
	"proofmill/forge/local"
	"proofmill/internal/workflow/command"
)

type abortCommand struct{ storedRun }

func (abortCommand) Help() string { return example("proofmill abort 3f9a1c") }

func (c abortCommand) Run(ctx context.Context) error {
	s, err := c.open(ctx)
	if err != nil {
		return err
	}
	defer s.close()
	r, err := s.find(ctx, c.ID)
	if err != nil {
		return err
	}
	by := forge.User{Login: "the operator"}
	if r.Local() {
		by = local.User(ctx, r.Repo)
	}
	if _, err := s.Command(ctx, r.ID, command.Command{Name: command.Abort}, by); err != nil {
		return err
	}
	if r, err = s.store.Run(ctx, r.ID); err != nil {
		return err
	}
	return s.show(ctx, r, c.JSON)
}
