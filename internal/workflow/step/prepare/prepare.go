// Package prepare holds the first step of a run, and that of a check.
package prepare

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/git"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/workflow/ruleset"
	"proofmill/internal/workflow/step"
	"proofmill/internal/workflow/survey"
	"proofmill/internal/workflow/workdir"
)

// Prepare reads the brief and the base branch.
type Prepare struct {
	*step.Visit
	Dir   *workdir.Dir
	Base  survey.Base
	Store *store.Store
	Forge workdir.Forge
	// Proposer is asked if no recipe works.
	Proposer survey.Proposer
}

// Do learns all that can be known before planning. It spends money only on a base that it cannot test.
func (s Prepare) Do(ctx context.Context) (run.Outcome, error) {
	repository, err := s.Forge.Repository(ctx, s.Run.Repo)
	if err != nil {
		return nil, err
	}
	s.Run.Repo = repository.Repo
	if outcome, err := s.readBrief(ctx); err != nil || outcome != nil {
		return outcome, err
	}
	if outcome, err := s.checkBlockers(ctx); err != nil || outcome != nil {
		return outcome, err
	}
	setup := &run.Setup{BaseBranch: cmp.Or(s.Run.Brief.BaseBranch, repository.DefaultBranch)}
	setup.OffDefault, setup.Caveats = setup.BaseBranch != repository.DefaultBranch, s.briefCaveats()
	tip, err := s.Dir.Fetch(ctx, setup.BaseBranch)
	if errors.Is(err, git.ErrNoBranch) {
		return s.noBase(setup), nil
	}
	if err != nil {
		return nil, err
	}
	s.Dir.Repo.Mirrored(tip)
	if outcome, err := s.Base.ReadRules(ctx, tip, setup); err != nil || outcome != nil {
		return outcome, err
	}
	setup.Caveats = append(setup.Caveats, s.workflowCaveats(ctx, setup, tip)...)
	replanning := s.Run.Setup != nil && s.Run.Setup.Pipeline.Name == setup.Pipeline.Name && len(s.Run.Feedback)+len(s.Run.Plans) > 0
	rules, err := ruleset.ID(ctx, s.Dir.Repo, tip)
	if err != nil {
		return nil, err
	}
	s.Run.Setup, s.Run.Rounds = setup, []run.Round{{Number: 1, Into: setup.BaseBranch, Rules: rules, Base: tip, Tip: tip, Start: tip, Work: tip}}
	s.Run.Traversals, s.Run.Tell, s.Dir.Bench = map[string]int{}, nil, nil
	s.Record.Round, s.Record.Summary = 1, fmt.Sprintf("Pipeline %s on %s at %.12s.", setup.Pipeline.Name, setup.BaseBranch, tip)
	if outcome, err := s.Base.RunBaseline(ctx, s.Proposer); err != nil || outcome != nil {
		return outcome, err
	}
	if planner := setup.Pipeline.Playing(envelope.Planner); replanning && planner != "" {
		return run.Goto{Node: planner}, nil
	}
	return run.Goto{Node: setup.Pipeline.Start}, nil
}

// noBase tells a branch that the brief names, and that is not there, from a repository with no commit yet.
func (s Prepare) noBase(setup *run.Setup) run.Outcome {
	if setup.OffDefault {
		return step.GiveUp(fmt.Sprintf("There is no branch `%s`.", setup.BaseBranch),
			fmt.Sprintf("Correct `base_branch` in %s, or create that branch.", s.BriefName()), "")
	}
	return step.GiveUp(fmt.Sprintf("The branch `%s` has no commits.", setup.BaseBranch),
		"Commit something to it, such as a README, or name another `base_branch`.", "")
}

// workflowCaveats warns, before any money is spent, of a refusal that no retry would mend.
func (s Prepare) workflowCaveats(ctx context.Context, setup *run.Setup, tip string) []string {
	if !setup.OffDefault {
		return nil
	}
	folder := s.Dir.OutOfStep(ctx, s.Forge, s.Run.Repo, tip)
	if folder == "" {
		return nil
	}
	return []string{fmt.Sprintf("`%s` on `%s` is not as on the default branch, so the forge may refuse the run's branch: proofmill may not write workflows. "+
		"To be sure, make the two the same first.", folder, setup.BaseBranch)}
}
