package publish

import (
	"cmp"
	"context"
	"errors"

	"proofmill/internal/git"
	"proofmill/internal/judge/gates/merge"
	"proofmill/internal/record/run"
)

const (
	// maxMergeTests keeps a busy base from holding a change back for ever.
	maxMergeTests = 3
)

// meetTip is the last look at the base before publishing. A nil outcome lets the candidate be published.
func (s Publish) meetTip(ctx context.Context) (run.Outcome, error) {
	round := s.Run.Round()
	if outcome, err := s.judgeCandidate(ctx, s.Run.Setup.AddedGates); err != nil || outcome != nil {
		return outcome, err
	}
	round.Tested = round.Base
	for tries := 0; ; tries++ {
		outdated, err := s.lookAtTip(ctx)
		switch {
		case err != nil:
			return nil, err
		case outdated:
			return s.withdraw(ctx)
		case round.Tip == round.Tested || tries == maxMergeTests:
			round.Tip = round.Tested
			return nil, nil
		}
		if outcome, err := s.judgeCandidate(ctx, []string{merge.Gate.Name}); err != nil || outcome != nil {
			return outcome, err
		}
		if err := s.Judge.TestMerged(ctx, round.Candidate); err != nil {
			return nil, err
		}
		if round.Verdict.Refused() {
			return s.withdraw(ctx)
		}
	}
}

// lookAtTip reports whether the base branch was rewritten, or has other rules, since the candidate was judged.
func (s Publish) lookAtTip(ctx context.Context) (outdated bool, err error) {
	if outdated, err = s.Dir.LookAtTip(ctx); err != nil || outdated {
		return outdated, err
	}
	return s.Base.RulesChanged(ctx)
}

func (s Publish) judgeCandidate(ctx context.Context, names []string) (run.Outcome, error) {
	if len(names) == 0 {
		return nil, nil
	}
	verdict, told, err := s.Judge.Gates(ctx, s.Run.Round().Candidate, names)
	if err != nil || !verdict.Refused() {
		return nil, err
	}
	outcome, err := s.Judge.Refuse(ctx, verdict, told)
	if failure, failed := outcome.(*run.Failure); failed {
		failure.Stop.Resume = cmp.Or(failure.Stop.Resume, s.BuilderNode())
	}
	return outcome, err
}

// withdraw takes the candidate back to the gates, on the tip. A try that was cut short may have pushed it already.
func (s Publish) withdraw(ctx context.Context) (run.Outcome, error) {
	round := s.Run.Round()
	head, err := s.Dir.Fetch(ctx, s.Run.Branch)
	if errors.Is(err, git.ErrNoBranch) {
		return s.Rebase.Do(ctx)
	}
	if err != nil {
		return nil, err
	}
	tree, err := s.Dir.Repo.Tree(ctx, head)
	if err != nil {
		return nil, err
	}
	if s.Run.Published() == nil && tree == round.Verdict.Tree {
		round.Replaces = head
	}
	return s.Rebase.Do(ctx)
}
