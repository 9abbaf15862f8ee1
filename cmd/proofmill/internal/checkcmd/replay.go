package checkcmd

import (
	"context"
	"errors"
	"fmt"
	"os"

	"proofmill/cmd/proofmill/internal/app"
	"proofmill/cmd/proofmill/internal/cli"
	"proofmill/forge/local"
	"proofmill/internal/cli/terminal"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates"
	"proofmill/internal/judge/gates/behaviour"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/workflow/journal"
	"proofmill/internal/workflow/ruleset"
	"proofmill/internal/workflow/workdir"
)

type Replay struct {
	Row  string `arg:"" optional:"" help:"The id of one difference. Default: all."`
	Base string `placeholder:"REF" help:"What the commit would be merged into. Default: the default branch."`
	Head string `placeholder:"REF" help:"The commit to compare. Default: the current one."`
	app.RepoFlag
	app.Installation
	cli.JSONFlag
}

func (Replay) Help() string {
	return cli.Example("proofmill replay", "proofmill replay 4be1c07a --base 5d1e0c7a9b42 --head 8f3b6e21d0ac")
}

type replayed struct {
	Differences []behaviour.Difference `json:"differences"`
	Compared    behaviour.Coverage     `json:"compared"`
	// Reason says why nothing was compared.
	Reason string `json:"reason,omitempty"`
}

// Run stores no run and signs nothing, since one gate's rows are no verdict.
func (c Replay) Run(ctx context.Context) error {
	asked, err := c.Ask(ctx, "")
	if err != nil {
		return err
	}
	check, err := Check{Base: c.Base, Head: c.Head}.request(ctx, &asked)
	if err != nil {
		return cli.Usage(err)
	}
	s, err := c.OpenToJudge(ctx)
	if err != nil {
		return err
	}
	defer s.Close()
	r := run.New(run.LocalForge)
	r.Repo, r.Check = asked.Repo, &check
	dir := s.Tools.Host.Open(&r, local.Forge{}, journal.New(s.Store, store.Lease{}, s.Tools.Redactor))
	progress := terminal.NewProgress(os.Stderr)
	progress.Begin("replay")
	out, err := c.compare(ctx, dir, &r)
	progress.Rest()
	if err = errors.Join(err, dir.Close()); err == nil {
		err = c.print(out)
	}
	if err == nil && c.Row != "" && len(out.Differences) == 0 {
		err = fmt.Errorf("these commits have no difference %s", terminal.Line(c.Row))
	}
	return err
}

func (c Replay) compare(ctx context.Context, dir *workdir.Dir, r *run.Run) (out replayed, err error) {
	bench, err := benchOnMergeBase(ctx, dir, r)
	if err != nil {
		return out, err
	}
	err = gates.With(ctx, bench, gates.Request{Head: r.Check.Head, Expect: judge.Expectations{Inferred: true}}, func(pass *judge.Pass) error {
		found, err := behaviour.Replay(ctx, pass, c.Row)
		out = replayed{append([]behaviour.Difference{}, found.Differences...), found.Coverage, found.WhyNothing()}
		return err
	})
	return out, err
}

func benchOnMergeBase(ctx context.Context, dir *workdir.Dir, r *run.Run) (*testrun.Workbench, error) {
	head, tip := r.Check.Head, r.Check.Tip
	if err := dir.FetchByID(ctx, tip, head); err != nil {
		return nil, err
	}
	base, err := dir.Repo.MergeBase(ctx, head, tip)
	if err != nil {
		return nil, err
	}
	if base == "" {
		return nil, cli.Usage(fmt.Errorf("%.12s and %s have no commit in common", head, r.Check.Against))
	}
	r.Setup, r.Rounds = &run.Setup{}, []run.Round{{Number: 1, Base: base, Tip: tip, Start: head, Work: head}}
	if r.Setup.Config, _, err = ruleset.ForMerge(ctx, dir.Repo, base, tip, run.CheckPipeline); err != nil {
		return nil, cli.Usage(err)
	}
	tree, err := dir.Repo.Tree(ctx, head)
	if err != nil {
		return nil, err
	}
	if _, err := dir.LearnSecrets(ctx, tree); err != nil {
		return nil, err
	}
	return dir.ChooseRecipe(ctx)
}

func (c Replay) print(out replayed) error {
	if c.JSON {
		return cli.PrintJSON(out)
	}
	for _, d := range out.Differences {
		fmt.Println(terminal.Line(fmt.Sprintf("%s %s:%d: %s", d.ID, d.Path, d.Line, d.Sentence())))
	}
	switch {
	case out.Reason != "":
		fmt.Println(terminal.Line(out.Reason))
	case c.Row == "":
		fmt.Printf("%s that no test shows, in %s.\n", judge.Plural(len(out.Differences), "difference"), out.Compared)
		for _, left := range out.Compared.NotCompared {
			fmt.Println(terminal.Line(left.Function + " was not compared: " + left.Reason + "."))
		}
	}
	return nil
}
