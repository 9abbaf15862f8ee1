package runcmd

import (
	"context"
	"strings"

	"proofmill/cmd/proofmill/internal/cli"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/command"
)

type Draft struct{ storedRun }

func (Draft) Help() string { return cli.Example("proofmill draft 3f9a1c") }

func (c Draft) Run(ctx context.Context) error {
	return c.steer(ctx, func(run.Run) *command.Command { return &command.Command{Name: command.Draft} })
}

type Waive struct {
	storedRun
	Gate   string   `arg:"" help:"The gate that failed."`
	Reason []string `arg:"" help:"Why it may pass. The signed evidence holds this."`
}

func (Waive) Help() string {
	return cli.Example(`proofmill waive 3f9a1c secrets "The key in the fixture is made up."`)
}

func (c Waive) Run(ctx context.Context) error {
	text := c.Gate + " " + strings.Join(c.Reason, " ")
	return c.steer(ctx, func(run.Run) *command.Command { return &command.Command{Name: command.Waive, Text: text} })
}
