package main

import (
	"context"
	"fmt"
)

type handoffCommand struct{ storedRun }

func (handoffCommand) Help() string { return example("proofmill handoff 3f9a1c > HANDOFF.md") }

func (c handoffCommand) Run(ctx context.Context) error {
	s, err := c.open(ctx)
	if err != nil {
		return err
	}
	defer s.close()
	r, err := s.find(ctx, c.ID)
	if err != nil {
		return err
	}
	pack, err := s.view(r).Handoff()
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(map[string]any{"run": r.ID, "state": r.State, "markdown": pack})
	}
	_, err = fmt.Println(pack)
	return err
}
