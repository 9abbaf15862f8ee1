package runcmd

import (
	"context"
	"fmt"

	"proofmill/cmd/proofmill/internal/cli"
)

type Handoff struct{ storedRun }

func (Handoff) Help() string { return cli.Example("proofmill handoff 3f9a1c > HANDOFF.md") }

func (c Handoff) Run(ctx context.Context) error {
	s, r, err := c.OpenRun(ctx, c.ID, c.RunRepoFlag)
	if err != nil {
		return err
	}
	defer s.Close()
	pack, err := s.View(r).Handoff()
	if err != nil {
		return err
	}
	if c.JSON {
		return cli.PrintJSON(map[string]any{"run": r.ID, "state": r.State, "markdown": pack})
	}
	_, err = fmt.Println(pack)
	return err
}
