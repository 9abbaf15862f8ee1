package runcmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"proofmill/cmd/proofmill/internal/app"
	"proofmill/cmd/proofmill/internal/cli"
	"proofmill/internal/cli/terminal"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/text/markdown"
)

type Show struct {
	ID string `arg:"" optional:"" name:"run" help:"The run's id, or the start of it. Default: the latest."`
	app.RunRepoFlag
	app.Installation
	Follow bool `help:"Show progress until the run ends or waits."`
	Patch  bool `xor:"part" help:"Print the run's last patch, proved or not."`
	Plan   bool `xor:"part" help:"Print the latest plan, whole."`
	Trace  bool `xor:"part" help:"Print the prompts, tool calls, envelopes and logs."`
	cli.JSONFlag
}

func (Show) Help() string {
	return cli.Example("proofmill show 3f9a1c --follow", "proofmill show 3f9a1c --patch | git apply")
}

func (c Show) Run(ctx context.Context) error {
	s, r, err := c.OpenRun(ctx, c.ID, c.RunRepoFlag)
	if err != nil {
		return err
	}
	defer s.Close()
	switch {
	case c.Patch:
		return showPatch(ctx, s, r)
	case c.Plan:
		return c.showPlan(s, r)
	case c.Trace:
		_, err := c.replay(ctx, s, r, c.printEvent)
		return err
	}
	progress := terminal.NewProgress(os.Stderr)
	r, err = c.replay(ctx, s, r, progress.Show)
	progress.Rest()
	if err != nil {
		return err
	}
	return s.Show(ctx, r, c.JSON)
}

func (c Show) printEvent(_ string, event store.Event) {
	if c.JSON {
		_ = cli.PrintJSON(event) // a closed pipe ends the process
	} else {
		fmt.Printf("[%s] %s\n", event.Kind, markdown.Printable(event.Text))
	}
}

// replay reads the run before its events, so that no event is missed if the run ends in between.
func (c Show) replay(ctx context.Context, s *app.App, r run.Run, show func(string, store.Event)) (run.Run, error) {
	for after := int64(0); ; {
		events, err := s.Store.Traces.Events(ctx, r.ID, after, 500)
		for _, event := range events {
			show(r.ID, event)
			after = event.Seq
		}
		if len(events) > 0 {
			continue
		}
		if err != nil || !c.Follow || r.State != run.Running {
			return r, err
		}
		time.Sleep(time.Second / 4)
		if r, err = s.Store.Run(ctx, r.ID); err != nil {
			return r, err
		}
	}
}

func showPatch(ctx context.Context, s *app.App, r run.Run) error {
	patch, err := s.Store.Patch(ctx, r, r.LatestWork())
	if errors.Is(err, store.ErrNotFound) {
		return fmt.Errorf("run %s has no patch", r.ID)
	}
	if err != nil {
		return err
	}
	if round := r.LatestWork(); round.Head == "" || round.Verdict.Refused() {
		fmt.Fprintf(os.Stderr, "This patch is unproved: the run is %s.\n", r.State)
	} else {
		fmt.Fprintf(os.Stderr, "This is the change of commit %.12s, against %.12s.\n", round.Head, round.Base)
	}
	_, err = io.Copy(os.Stdout, patch)
	return err
}

func (c Show) showPlan(s *app.App, r run.Run) error {
	if r.Plan() == nil {
		return fmt.Errorf("run %s has no plan", r.ID)
	}
	if c.JSON {
		return cli.PrintJSON(app.NumberedPlan{Number: r.Plan().Number, Plan: r.Plan().Body})
	}
	text, err := s.View(r).About(r.Plan()).Render("plan")
	if err == nil {
		_, err = fmt.Println(text)
	}
	return err
}
