package runcmd

import (
	"context"
	"errors"
	"strings"

	"proofmill/cmd/proofmill/internal/app"
	"proofmill/cmd/proofmill/internal/cli"
	"proofmill/forge/local"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/command"
)

// storedRun is the arguments of a command that acts on one run.
type storedRun struct {
	ID string `arg:"" name:"run" help:"The run's id, or the start of it."`
	app.RunRepoFlag
	app.Installation
	cli.JSONFlag
}

// reopen finds a local run, and makes a driver with the run's original config, unless another config is named.
func (c storedRun) reopen(ctx context.Context) (*driver, run.Run, error) {
	s, r, err := c.OpenRun(ctx, c.ID, c.RunRepoFlag)
	if err != nil {
		return nil, r, err
	}
	s.Close()
	if !r.Local() {
		return nil, r, cli.Usage(errors.New("that run is on a forge; give it commands in a comment there"))
	}
	if c.Config == "" {
		c.Config = r.Config
	}
	if r.Check != nil {
		d, err := openChecker(ctx, c.Installation)
		return d, r, err
	}
	d, err := openDriver(ctx, c.Installation, c.JSON)
	return d, r, err
}

// steer gives a run the command that choose picks, if any, and then does its work.
func (c storedRun) steer(ctx context.Context, choose func(run.Run) *command.Command) error {
	d, r, err := c.reopen(ctx)
	if err != nil {
		return err
	}
	defer d.Close()
	if asked := choose(r); asked != nil {
		if _, err := d.Command(ctx, r.ID, *asked, local.User(ctx, r.Repo)); err != nil {
			return err
		}
	}
	if r, err = d.drive(ctx, r.ID); err != nil {
		return err
	}
	return d.Conclude(ctx, r, c.JSON)
}

type Approve struct {
	storedRun
	Plan int `placeholder:"N" help:"Approve only if plan N is the current one."`
}

func (Approve) Help() string { return cli.Example("proofmill approve 3f9a1c") }

func (c Approve) Run(ctx context.Context) error {
	return c.steer(ctx, func(run.Run) *command.Command { return &command.Command{Name: command.Approve, Plan: c.Plan} })
}

type Revise struct {
	storedRun
	Text []string `arg:"" help:"What to change, or the answers."`
}

func (Revise) Help() string {
	return cli.Example(`proofmill revise 3f9a1c "Keep the old name as an alias."`)
}

func (c Revise) Run(ctx context.Context) error {
	text := strings.TrimSpace(strings.Join(c.Text, " "))
	if text == "" {
		return cli.Usage(errors.New("say what to change"))
	}
	return c.steer(ctx, func(run.Run) *command.Command { return &command.Command{Name: command.Revise, Text: text} })
}

type Resume struct {
	storedRun
	Hint []string `arg:"" optional:"" help:"A hint for the agent."`
}

func (Resume) Help() string {
	return cli.Example("proofmill resume 3f9a1c", `proofmill resume 3f9a1c "The bound is computed in steps.go."`)
}

func (c Resume) Run(ctx context.Context) error {
	return c.steer(ctx, func(r run.Run) *command.Command {
		if r.Stop == nil && (r.State != run.Waiting || len(c.Hint) == 0) {
			return nil
		}
		return &command.Command{Name: command.Retry, Text: strings.Join(c.Hint, " ")}
	})
}
