package prepare

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"proofmill/internal/git"
	"proofmill/internal/judge/gates"
	"proofmill/internal/judge/gates/necessity"
	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/ruleset"
	"proofmill/internal/workflow/step"
	"proofmill/internal/workflow/survey"
	"proofmill/internal/workflow/workdir"
)

// The nodes of a check. Its verdict is known, and reported, after the first.
const (
	checkGates   = "gates"
	checkMutants = "try-faults"
)

// Check prepares the check of a commit that somebody else made.
type Check struct {
	*step.Visit
	Dir  *workdir.Dir
	Base survey.Base
}

// Do finds the merge that is to be judged, and the pipeline that judges it.
func (s Check) Do(ctx context.Context) (run.Outcome, error) {
	asked := s.Run.Check
	tip, err := s.fetchBoth(ctx)
	if errors.Is(err, git.ErrNoBranch) && tip == "" {
		return step.GiveUp(fmt.Sprintf("There is no branch `%s` to judge against.", asked.Against), "", ""), nil
	}
	if err != nil {
		return nil, err
	}
	base, err := s.Dir.Repo.MergeBase(ctx, asked.Head, tip)
	if err != nil {
		return nil, err
	}
	if base == "" {
		reason := fmt.Sprintf("`%.12s` and `%s` have no commit in common.", asked.Head, asked.Against)
		return step.Misconfigured(reason, "In a shallow clone, run `git fetch --unshallow` first.", nil), nil
	}
	cfg, names, err := ruleset.ForMerge(ctx, s.Dir.Repo, base, tip, run.CheckPipeline)
	if err != nil {
		return survey.UnusableRules(asked.Against, err), nil
	}
	round := run.Round{Number: 1, Began: s.Record.Started, Into: asked.Against, Base: base, Tip: tip, Start: asked.Head, Work: asked.Head}
	if round.Rules, err = ruleset.ID(ctx, s.Dir.Repo, tip); err != nil {
		return nil, err
	}
	s.Run.Setup = &run.Setup{Pipeline: checkPipeline(names), Config: cfg, BaseBranch: asked.Against}
	s.Run.Rounds, s.Dir.Bench = []run.Round{round}, nil
	if asked.Fresh {
		s.Run.Round().Cause = run.Recheck
	}
	s.Record.Round, s.Record.Summary = 1, fmt.Sprintf("%.12s against %s at %.12s.", asked.Head, asked.Against, tip)
	return run.Goto{Node: checkGates}, s.surveyBase(ctx)
}

func (s Check) fetchBoth(ctx context.Context) (tip string, err error) {
	asked := s.Run.Check
	if err := s.Dir.RefreshName(ctx); err != nil {
		return "", err
	}
	if tip = asked.Tip; tip == "" {
		if tip, err = s.Dir.Fetch(ctx, asked.Against); err != nil {
			return "", err
		}
	}
	return tip, s.Dir.FetchByID(ctx, tip, asked.Head)
}

// checkPipeline tries mutants after the verdict, unless the repository makes them block.
func checkPipeline(names []string) *pipeline.Pipeline {
	mutation := necessity.Gate.Name
	first := &pipeline.Node{Action: pipeline.JudgeCommit, Gates: slices.DeleteFunc(names, func(name string) bool { return name == mutation })}
	flow := &pipeline.Pipeline{Name: run.CheckPipeline, Start: checkGates, Nodes: map[string]*pipeline.Node{checkGates: first}}
	if first.Terminal = slices.Contains(first.Gates, mutation+gates.Blocking); !first.Terminal {
		first.Next = pipeline.Edges{{To: checkMutants}}
		flow.Nodes[checkMutants] = &pipeline.Node{Gates: []string{mutation}, Terminal: true}
	}
	return flow
}

// surveyBase goes on even if the base cannot be tested, which the gates then report.
func (s Check) surveyBase(ctx context.Context) error {
	round := s.Run.Round()
	tree, err := s.Dir.Repo.Tree(ctx, round.Start)
	if err != nil || round.Base == round.Start {
		return err
	}
	if _, err := s.Dir.LearnSecrets(ctx, tree); err != nil {
		return err
	}
	bench, err := s.Dir.ChooseRecipe(ctx)
	if err != nil {
		return err
	}
	gaps, err := s.Dir.FetchLinked(ctx, round.Base)
	if err != nil {
		return err
	}
	s.Run.Setup.Caveats = slices.Concat(gaps, bench.MissingToolchains(ctx), bench.BaseTree().Caveats(), s.Run.Setup.Servers.Caveats())
	base, linted, err := bench.Survey(ctx)
	if err != nil {
		return err
	}
	s.Run.Setup.Baseline = &run.Baseline{Command: bench.TestCommand(), Toolchains: base.Toolchains}
	if base.Problem == nil {
		s.Base.NoteLinters(linted)
	}
	return nil
}
