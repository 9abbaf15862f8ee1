package runcmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"proofmill/cmd/proofmill/internal/app"
	"proofmill/cmd/proofmill/internal/cli"
	"proofmill/forge/local"
	"proofmill/internal/cli/terminal"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/command"
	"proofmill/runner"
)

// driver does the work of local runs in this process, and talks to whoever watches.
type driver struct {
	*app.App
	progress *terminal.Progress
	// asker is nil unless a person is there to answer.
	asker *terminal.Asker
}

func openDriver(ctx context.Context, in app.Installation, json bool) (*driver, error) {
	s, err := in.Open(ctx)
	if err != nil {
		return nil, err
	}
	d, err := newDriver(ctx, s, json)
	if err != nil {
		s.Close()
	}
	return d, err
}

// openChecker makes a driver for a check, which needs no agent.
func openChecker(ctx context.Context, in app.Installation) (*driver, error) {
	s, err := in.OpenToJudge(ctx)
	if err != nil {
		return nil, err
	}
	d := &driver{App: s, progress: terminal.NewProgress(os.Stderr)}
	s.Tools.Watch = d.progress.ShowSteps
	return d, nil
}

func newDriver(ctx context.Context, s *app.App, json bool) (*driver, error) {
	found, err := s.OpenWorkTools(ctx)
	if err != nil {
		return nil, err
	}
	if found != "" {
		fmt.Fprintln(os.Stderr, found)
	}
	d := &driver{App: s, progress: terminal.NewProgress(os.Stderr)}
	if !json && terminal.Is(os.Stdin) && terminal.Is(os.Stdout) {
		d.asker = terminal.NewAsker(os.Stdin, os.Stderr)
	}
	s.Tools.Watch = d.progress.Show
	return d, nil
}

func (d *driver) begin(ctx context.Context, asked runner.Local) (run.Run, error) {
	asked.Config = d.Config.Path
	r, err := d.Begin(ctx, asked)
	if err != nil {
		return r, err
	}
	fmt.Fprintln(os.Stderr, "run", r.ID)
	return d.drive(ctx, r.ID)
}

// drive advances a run as far as it can go, and asks for answers if a person is at the terminal.
func (d *driver) drive(ctx context.Context, id string) (run.Run, error) {
	for {
		r, err := d.Advance(ctx, id)
		d.progress.Rest()
		if ctx.Err() != nil {
			return r, fmt.Errorf("interrupted; go on with %s", d.View(run.Run{ID: id}).Shell("resume"))
		}
		if err != nil || d.asker == nil || (r.Waiting != run.ForApproval && r.Waiting != run.ForAnswers) {
			return r, err
		}
		answer, answered, err := d.consult(ctx, r)
		if err != nil || !answered {
			return r, err
		}
		if _, err := d.Command(ctx, id, answer, local.User(ctx, r.Repo)); err != nil {
			return r, err
		}
	}
}

func (d *driver) consult(ctx context.Context, r run.Run) (answer command.Command, answered bool, err error) {
	text, err := d.Describe(r)
	if err != nil {
		return answer, false, err
	}
	fmt.Printf("\n%s\n\n", text)
	question := "Approve? Type yes, or what to change, or nothing to decide later:"
	if r.Waiting == run.ForAnswers {
		question = "Your answers, or nothing to answer later:"
	}
	line, _ := d.asker.Ask(ctx, question) // the end of input means later
	switch word := strings.ToLower(line); {
	case r.Waiting == run.ForApproval && (word == "y" || word == "yes"):
		return command.Command{Name: command.Approve}, true, nil
	case word == "" || (r.Waiting == run.ForApproval && (word == "n" || word == "no")):
		return answer, false, cli.Exit{Status: cli.ExitWaiting}
	}
	return command.Command{Name: command.Revise, Text: line}, true, nil
}

// merge brings only the gated commit into the base branch, wherever the run's branch has gone since.
func (d *driver) merge(ctx context.Context, r run.Run, mergeCommit bool) (run.Run, error) {
	if err := mergeable(ctx, r); err != nil {
		return r, err
	}
	var message string
	if mergeCommit {
		message = "Merge " + r.Branch
	}
	commit, err := local.Merge(ctx, r.Repo, r.Published().Head, message)
	if err != nil {
		return r, fmt.Errorf("%s was left as it was: %w\nIf it has moved, --merge-commit makes a merge, whose tree no gate has judged", r.Setup.BaseBranch, err)
	}
	r, err = d.Merged(ctx, r.ID, commit)
	if err != nil || r.State != run.Running {
		return r, err
	}
	return d.drive(ctx, r.ID)
}

func mergeable(ctx context.Context, r run.Run) error {
	if r.State != run.Accepted || r.Published() == nil || r.Check != nil {
		return fmt.Errorf("run %s is %s and has no accepted commit to merge", r.ID, r.State)
	}
	if r.Merged != "" {
		return errors.New("it is already merged")
	}
	current, err := local.Forge{}.Repository(ctx, r.Repo)
	if err == nil && current.DefaultBranch != r.Setup.BaseBranch {
		err = fmt.Errorf("the run is for the branch %s; check that out first", r.Setup.BaseBranch)
	}
	return err
}
