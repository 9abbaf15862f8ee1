package gate

import (
	"context"
	"maps"

	"proofmill/internal/judge"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/attest"
	"proofmill/internal/workflow/judging"
	"proofmill/internal/workflow/step"
	"proofmill/internal/workflow/survey"
	"proofmill/internal/workflow/workdir"
)

// Retest asks whether the verdict on a published commit holds for the base's tip as it now stands.
// Its visit's latest round is the published one.
type Retest struct {
	*step.Visit
	Dir      *workdir.Dir
	Base     survey.Base
	Judge    judging.Judge
	Attester attest.Attester
}

// Do only confirms a verdict. Whatever would change it has the commit judged again in full.
func (s Retest) Do(ctx context.Context) (result run.RetestResult, err error) {
	round := s.Run.Round()
	before, earlierTip := statuses(round.Verdict), round.Tip
	if round.Tip, err = s.Dir.FetchTip(ctx); err != nil {
		return result, err
	}
	base, err := s.Dir.Repo.MergeBase(ctx, round.Head, round.Tip)
	if err != nil {
		return result, err
	}
	if base == round.Head { // the tip holds the commit already
		round.Tested = round.Tip
		return run.RetestResult{Round: round}, nil
	}
	if result.Outdated, err = s.Base.RulesChanged(ctx); err != nil || result.Outdated || base != round.Base {
		return run.RetestResult{Outdated: err == nil}, err
	}
	_, conflicts, err := s.Dir.Repo.Merge(ctx, round.Tip, round.Head)
	if err != nil {
		return result, err
	}
	wentBack := round.Tip == round.Base && earlierTip != round.Base
	if wentBack || (len(conflicts) > 0) != round.HasConflicts() {
		return run.RetestResult{Outdated: true}, nil
	}
	if len(conflicts) == 0 {
		if err := s.Judge.TestMerged(ctx, round.Head); err != nil {
			return result, err
		}
	}
	if !maps.Equal(before, statuses(round.Verdict)) {
		return run.RetestResult{Outdated: true}, nil
	}
	return run.RetestResult{Round: round}, s.Attester.Report(ctx)
}

type status struct {
	judge.Status
	waived bool
}

func statuses(verdict *judge.Verdict) map[string]status {
	byGate := map[string]status{}
	for _, result := range verdict.Results {
		byGate[result.Name] = status{result.Status, result.Waiver != nil}
	}
	return byGate
}
