package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"proofmill/internal/judge"
	"proofmill/internal/judge/gates/merge"
	"proofmill/internal/judge/gates/necessity"
	"proofmill/internal/judge/gates/tests"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/attest"
	"proofmill/internal/workflow/judging"
	"proofmill/internal/workflow/step"
	"proofmill/internal/workflow/workdir"
)

// Commit judges a commit that is already on the forge, whoever made it, and then its merge with the base's tip.
// It reports whatever the gates say.
type Commit struct {
	*step.Visit
	Dir      *workdir.Dir
	Judge    judging.Judge
	Attester attest.Attester
	// Names are the gates to run.
	Names []string
}

// Do ends the round, unless a check has mutants to try.
func (s Commit) Do(ctx context.Context) (run.Outcome, error) {
	round := s.Run.Round()
	head := cmp.Or(round.Head, round.Start) // the first is set if a gate was waived since the commit was judged
	verdict, told, err := s.Judge.Gates(ctx, head, s.Names)
	if err != nil {
		return nil, err
	}
	if !verdict.Refused() && head != round.Base && round.Tested != round.Tip {
		if err := s.Judge.TestMerged(ctx, head); err != nil {
			return nil, err
		}
		s.SumUp(*round.Verdict) // or the attempt would keep only what the merge showed
	}
	if round.Head = head; round.Head == round.Base { // the tip holds the commit already
		round.Tested = round.Tip
	}
	var outcome run.Outcome
	if s.Run.Check != nil {
		outcome = s.afterCheck()
	} else if outcome, err = s.afterRound(ctx, told.Builder); err != nil {
		return nil, err
	}
	return outcome, s.Attester.Report(ctx)
}

func (s Commit) afterCheck() run.Outcome {
	verdict := s.Run.Round().Verdict
	s.Record.Summary = fmt.Sprintf("Verdict: %s. %s", verdict.Grade(), step.Tally(verdict.Results))
	suite, _ := verdict.Result(tests.Gate.Name)
	var whyNoMutants string
	switch {
	case s.Node().Terminal:
		return nil
	case suite.Status == judge.Failed:
		whyNoMutants = "The suite does not pass."
	case s.Run.Check.Quick:
		whyNoMutants = "It was not asked for."
	default:
		return nil
	}
	verdict.Merge(judge.Verdict{LeftOut: []judge.Omission{{Name: necessity.Gate.Name, Reason: whyNoMutants}}})
	return run.End{}
}

func (s Commit) afterRound(ctx context.Context, feedback string) (run.Outcome, error) {
	round := s.Run.Round()
	keepsBase, err := s.Dir.Repo.Reaches(ctx, round.Tip, s.Run.OwnBase())
	if err == nil {
		round.HasFragment, err = s.Dir.AddsFragment(ctx, round.Head)
	}
	if err != nil || !round.Verdict.Refused() {
		return run.End{}, err
	}
	stop := run.Stop{Reason: fmt.Sprintf("The gates refuse `%.12s`.", round.Head), Output: feedback, Resume: run.Follow}
	stop.Behind = !keepsBase || slices.Contains(s.Record.RefusedBy, merge.Gate.Name)
	if round.At != "" && round.Cause == run.Recheck && stop.Behind {
		stop.Reason = fmt.Sprintf("`%s` has moved, and the pull request now conflicts with it.", s.Run.Setup.BaseBranch)
		if round.Tested != "" {
			stop.Reason = fmt.Sprintf("`%s` has moved, and merging the pull request would now break it.", s.Run.Setup.BaseBranch)
		}
	}
	return &run.Failure{Stop: stop, Refused: true, Final: true}, nil
}
