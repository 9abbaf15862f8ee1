package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"proofmill/forge/local"
	"proofmill/internal/cli/terminal"
	"proofmill/internal/judge"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/command"
	"proofmill/runner"
)

type checkCommand struct {
	Base string `placeholder:"REF" xor:"base" help:"What the commit would be merged into. Default: the default branch."`
	Head string `placeholder:"REF" xor:"head" help:"The commit to judge. Default: the current one."`
	Each string `placeholder:"A..B" xor:"base,head,markdown,sarif,annotations,evidence" help:"Judge each first-parent commit of a stretch of history against its parent. No faults are tried."`
	repository
	installation
	Strict bool `help:"Exit with 1 for the verdict review too."`
	Quick  bool `help:"Try no faults on the changed lines. The verdict is the same."`
	checkFiles
	jsonOutput
}

func (checkCommand) Help() string {
	return example("proofmill check", "proofmill check --base origin/main --head a-branch", "proofmill check --each HEAD~50..HEAD")
}

func (c checkCommand) Run(ctx context.Context) error {
	asked, err := c.ask(ctx, "")
	if err != nil {
		return err
	}
	if c.Each != "" {
		return c.each(ctx, asked)
	}
	inspection, err := c.inspection(ctx, &asked)
	if err == nil {
		err = c.checkFolders()
	}
	if err != nil {
		return usage(err)
	}
	s, err := c.openToJudge(ctx)
	if err != nil {
		return err
	}
	defer s.close()
	progress := terminal.NewProgress(os.Stderr)
	s.tools.Watch = progress.ShowSteps
	r, err := s.inspect(ctx, asked, inspection)
	progress.Rest()
	if err != nil {
		return err
	}
	return c.report(ctx, s, r)
}

func (c checkCommand) inspection(ctx context.Context, asked *runner.Local) (inspection run.Inspection, err error) {
	inspection = run.Inspection{Against: c.Base, Quick: c.Quick}
	head := cmp.Or(c.Head, "HEAD")
	if inspection.Head, err = local.Resolve(ctx, asked.Repo, head+"^{commit}"); err != nil {
		return inspection, fmt.Errorf("%s names no commit in %s; commit your work or fetch it first", head, asked.Repo.Name)
	}
	if c.Base == "" {
		if inspection.Against, err = local.Trunk(ctx, asked.Repo, inspection.Head); err != nil {
			return inspection, err
		}
	}
	if inspection.Tip, err = local.Resolve(ctx, asked.Repo, inspection.Against+"^{commit}"); err != nil {
		return inspection, fmt.Errorf("%s names no commit in %s; fetch it, or name another --base", inspection.Against, asked.Repo.Name)
	}
	steps, err := local.FirstParents(ctx, asked.Repo, inspection.Head, 1)
	for _, step := range steps {
		asked.Brief.Title = step.Subject
	}
	return inspection, err
}

func (in installation) openToJudge(ctx context.Context) (*app, error) {
	s, err := in.open(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.openGateTools(ctx); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// inspect leaves no check waiting when it is interrupted, since starting again costs nothing.
func (s *app) inspect(ctx context.Context, asked runner.Local, inspection run.Inspection) (run.Run, error) {
	asked.Config = s.config.Path
	begun, err := s.Inspect(ctx, asked, inspection)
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

func (c checkCommand) report(ctx context.Context, s *app, r run.Run) error {
	out, err := s.checked(ctx, r)
	if err != nil {
		return err
	}
	text, err := s.describe(r)
	if err != nil {
		return err
	}
	if round := r.Round(); round != nil && round.Base == round.Start {
		text += fmt.Sprintf("\n%s already holds this commit. To judge the commit by itself, add --base %.12s~1.", terminal.Line(r.Inspection.Against), round.Start)
	}
	if current, _ := local.Resolve(ctx, r.Repo, "HEAD"); current == out.Head && local.Uncommitted(ctx, r.Repo) {
		out.Uncommitted, text = true, text+"\nUncommitted changes were left out; commit them to have them judged."
	}
	if c.JSON {
		fmt.Fprintf(os.Stderr, "\n%s\n", text)
		err = printJSON(out)
	} else {
		_, err = fmt.Printf("\n%s\n", text)
	}
	if err = errors.Join(err, c.write(s.view(r), out)); err != nil {
		return err
	}
	if out.Verdict == "" {
		return statusOf(r)
	}
	return c.status(out.Verdict)
}

func (c checkCommand) status(grade judge.Grade) error {
	if grade == judge.Clean || grade == judge.Review && !c.Strict {
		return nil
	}
	return exit{status: exitFailed}
}
