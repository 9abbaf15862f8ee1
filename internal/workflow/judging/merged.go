package judging

import (
	"context"
	"slices"

	"proofmill/internal/judge"
	"proofmill/internal/judge/merged"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/judge/waiver"
)

// TestMerged tests what merging a commit would make of the base's tip, and puts that in the round's verdict.
// The gate merge must have seen no conflict.
func (j Judge) TestMerged(ctx context.Context, head string) error {
	round := j.Run.Round()
	round.Tested = round.Tip
	if round.Tip == round.Base {
		return nil
	}
	cfg, names, err := j.Base.RulesAtTip(ctx, round.Tip)
	if err != nil {
		return err
	}
	if _, err := j.Dir.FetchLinked(ctx, round.Tip); err != nil {
		return err
	}
	trial := merged.Trial{
		Branch: j.Run.Setup.BaseBranch, Request: j.Subject(head, nil).Request(), Gates: slices.Concat(round.Judged, names), Alone: round.Verdict.Results,
	}
	if trial.Tip, err = testrun.New(ctx, j.Dir.BenchOn(round.Tip, cfg)); err != nil {
		return err
	}
	replacements, err := waiver.RunTrial(ctx, trial)
	if err != nil {
		return err
	}
	verdict := judge.Verdict{Results: replacements}
	verdict.Waive(round.WaiversOn(round.Verdict.Tree))
	j.Show(&verdict)
	round.Verdict.Merge(verdict)
	return nil
}
