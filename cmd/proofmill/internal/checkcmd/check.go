// Package checkcmd has the commands that judge code or evidence with no agent.
package checkcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"proofmill/cmd/proofmill/internal/app"
	"proofmill/cmd/proofmill/internal/cli"
	"proofmill/forge/local"
	"proofmill/internal/cli/terminal"
	"proofmill/internal/judge"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/command"
	"proofmill/runner"
)

type Check struct {
	Base string `placeholder:"REF" xor:"base" help:"What the commit would be merged into. Default: the default branch."`
	Head string `placeholder:"REF" xor:"head" help:"The commit to judge. Default: the current one."`
	Each string `placeholder:"A..B" xor:"base,head,markdown,sarif,annotations,evidence" help:"Judge each first-parent commit of a stretch of history against its parent. Mutation testing is skipped."`
	app.RepoFlag
	app.Installation
	Strict bool `help:"Exit with 1 for the verdict review too."`
	Quick  bool `help:"Skip mutation testing. The verdict is the same."`
	checkFiles
	cli.JSONFlag
}

func (Check) Help() string {
	return cli.Example("proofmill check", "proofmill check --base origin/main --head a-branch", "proofmill check --each HEAD~50..HEAD")
}

func (c Check) Run(ctx context.Context) error {
	asked, err := c.Ask(ctx, "")
	if err != nil {
		return err
	}
	if c.Each != "" {
		return c.each(ctx, asked)
	}
	check, err := c.request(ctx, &asked)
	if err == nil {
		err = c.checkFolders()
	}
	if err != nil {
		return cli.Usage(err)
	}
	s, err := c.OpenToJudge(ctx)
	if err != nil {
		return err
	}
	defer s.Close()
	progress := terminal.NewProgress(os.Stderr)
	s.Tools.Watch = progress.ShowSteps
	progress.Begin("start")
	r, err := runCheck(ctx, s, asked, check)
	progress.Rest()
	if err != nil {
		return err
	}
	return c.report(ctx, s, r)
}

func (c Check) request(ctx context.Context, asked *runner.Local) (check run.Check, err error) {
	check = run.Check{Against: c.Base, Quick: c.Quick}
	head := cmp.Or(c.Head, "HEAD")
	if check.Head, err = local.Resolve(ctx, asked.Repo, head+"^{commit}"); err != nil {
		return check, fmt.Errorf("%s names no commit in %s; commit your work or fetch it first", head, asked.Repo.Name)
	}
	if c.Base == "" {
		if check.Against, err = local.Trunk(ctx, asked.Repo, check.Head); err != nil {
			return check, err
		}
	}
	if check.Tip, err = local.Resolve(ctx, asked.Repo, check.Against+"^{commit}"); err != nil {
		return check, fmt.Errorf("%s names no commit in %s; fetch it, or name another --base", check.Against, asked.Repo.Name)
	}
	steps, err := local.FirstParents(ctx, asked.Repo, check.Head, 1)
	for _, step := range steps {
		asked.Brief.Title = step.Subject
	}
	return check, err
}

// runCheck aborts the check when interrupted, since starting again costs nothing.
func runCheck(ctx context.Context, s *app.App, asked runner.Local, check run.Check) (run.Run, error) {
	asked.Config = s.Config.Path
	begun, err := s.StartCheck(ctx, asked, check)
	if err != nil {
		return begun, err
	}
	r, err := s.Advance(ctx, begun.ID)
	if ctx.Err() != nil {
		_, _ = s.Command(context.WithoutCancel(ctx), begun.ID, command.Command{Name: command.Abort}, asked.User) // it may just have ended
		return r, errors.New("interrupted")
	}
	return r, err
}

func (c Check) report(ctx context.Context, s *app.App, r run.Run) error {
	out, err := checkedOf(ctx, s, r)
	if err != nil {
		return err
	}
	text, err := s.Describe(r)
	if err != nil {
		return err
	}
	if round := r.Round(); round != nil && round.Base == round.Start {
		text += fmt.Sprintf("\n%s already holds this commit. To judge the commit by itself, add --base %.12s~1.", terminal.Line(r.Check.Against), round.Start)
	}
	if current, _ := local.Resolve(ctx, r.Repo, "HEAD"); current == out.Head && local.Uncommitted(ctx, r.Repo) {
		out.Uncommitted, text = true, text+"\nUncommitted changes were left out; commit them to have them judged."
	}
	if c.JSON {
		fmt.Fprintf(os.Stderr, "\n%s\n", text)
		err = cli.PrintJSON(out)
	} else {
		_, err = fmt.Printf("\n%s\n", text)
	}
	anchor := cmp.Or(local.FirstChanged(ctx, r.Repo, out.Base, out.Head), ".")
	if err = errors.Join(err, c.write(s.View(r), out, anchor)); err != nil {
		return err
	}
	if out.Verdict == "" {
		return app.StatusOf(r)
	}
	return c.status(out.Verdict)
}

func (c Check) status(grade judge.Grade) error {
	if grade == judge.Clean || grade == judge.Review && !c.Strict {
		return nil
	}
	return cli.Exit{Status: cli.ExitFailed}
}
