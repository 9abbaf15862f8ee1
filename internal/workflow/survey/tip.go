package survey

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"proofmill/internal/config"
	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/ruleset"
	"proofmill/internal/workflow/step"
)

// RulesChanged reports whether the round's tip has other rules than the round is held to.
func (b Base) RulesChanged(ctx context.Context) (changed bool, err error) {
	round := b.Run.Round()
	if round.Rules == "" {
		if round.Rules, err = ruleset.ID(ctx, b.Dir.Repo, round.Base); err != nil {
			return false, err
		}
	}
	atTip, err := ruleset.ID(ctx, b.Dir.Repo, round.Tip)
	return atTip != round.Rules, err
}

// RulesAtTip reads the rules for a change that is measured from a commit and bound for the round's tip.
func (b Base) RulesAtTip(ctx context.Context, base string) (config.Config, []string, error) {
	tip := b.Run.Round().Tip
	cfg, names, err := ruleset.ForMerge(ctx, b.Dir.Repo, base, tip, b.Run.Setup.Pipeline.Name)
	if _, removed := errors.AsType[*pipeline.UnknownError](err); removed {
		return ruleset.ForMerge(ctx, b.Dir.Repo, base, tip, run.CheckPipeline)
	}
	return cfg, names, err
}

// AdoptRules holds the round, as measured from a commit, to the rules at its tip.
func (b Base) AdoptRules(ctx context.Context, base string) (run.Outcome, error) {
	round, setup := b.Run.Round(), *b.Run.Setup
	cfg, names, err := b.RulesAtTip(ctx, base)
	if err != nil {
		return UnusableRules(setup.BaseBranch, err), nil
	}
	entries, err := b.Dir.Repo.Files(ctx, base)
	if err != nil {
		return nil, err
	}
	own := setup.Pipeline.GatesBeforePublishing()
	setup.Config, setup.AddedGates = cfg, slices.DeleteFunc(names, func(name string) bool { return slices.Contains(own, name) })
	if err := b.protectLinked(ctx, entries, &setup); err != nil {
		return nil, err
	}
	b.Run.Setup, b.Dir.Bench = &setup, nil
	round.Rules, err = ruleset.ID(ctx, b.Dir.Repo, round.Tip)
	return nil, err
}

// UnusableRules is the failure for a branch whose config or pipeline is wrong.
func UnusableRules(branch string, cause error) run.Outcome {
	return step.Misconfigured(fmt.Sprintf("The config or pipeline on `%s` cannot be used.", branch),
		"Correct it and commit it there; `proofmill validate` checks it first.", cause)
}
