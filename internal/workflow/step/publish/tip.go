package publish

import (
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

// meetTip is the last look at the base before publishing. No outcome lets the candidate go out.
func (s Publish) meetTip(ctx context.Context) (run.Outcome, error) {
	round := s.Run.Round()
	round.Tested = round.Base
	for tries := 0; ; tries++ {
		rewritten, err := s.Dir.LookAtTip(ctx)
		switch {
		case err != nil:
			return nil, err
		case rewritten:
			return s.withdraw(ctx)
		case round.Tip == round.Tested || tries == maxMergeTests:
			round.Tip = round.Tested
			return nil, nil
		}
		merges, told, err := s.Judge.Gates(ctx, round.Candidate, []string{merge.Gate.Name})
		if err != nil {
			return nil, err
		}
		if merges.Refused() {
			return s.Judge.Refuse(ctx, merges, told)
		}
		if _, err := s.Judge.TestMerged(ctx, round.Candidate); err != nil {
			return nil, err
		}
		if round.Verdict.Refused() {
			return s.withdraw(ctx)
		}
	}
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
