package publish

import (
	"context"
	"fmt"
	"slices"

	"proofmill/internal/record/run"
	"proofmill/internal/workflow/command"
)

// Draft publishes refused work as it stands, with its failures. It never pushes a secret or a protected path.
type Draft struct{ Publish }

// Do leaves the run refused.
func (s Draft) Do(ctx context.Context) (run.Outcome, error) {
	round := s.Run.Round()
	if outcome, err := s.judgeWhole(ctx); err != nil || outcome != nil {
		return outcome, err
	}
	if outcome, err := s.checkPaths(ctx); err != nil || outcome != nil {
		return outcome, err
	}
	if command.AgainstPushing(s.Run) != "" {
		return s.keepRefused("No draft was opened: the work may hold a secret.", ""), nil
	}
	if !round.Verdict.Refused() { // its required check would pass, although a step of the pipeline did not
		return s.keepRefused("No draft was opened: what refuses the work would not show in its checks.", ""), nil
	}
	if err := s.nameBranch(ctx); err != nil {
		return nil, err
	}
	drafted := s.Run.Drafted
	s.Run.Drafted, round.Tested = true, ""
	head, err := s.pushCandidate(ctx)
	if err == nil {
		err = s.announce(ctx, head)
	}
	if isOutage(err) {
		return nil, err
	}
	if err != nil {
		s.Run.Drafted = drafted
		return s.keepRefused("The forge refused to take the draft.", err.Error()), nil
	}
	stop := run.Stop{Reason: fmt.Sprintf("The gates refuse `%.12s`.", head), Resume: run.Follow, Behind: round.HasConflicts()}
	return &run.Failure{Stop: stop, Refused: true, Final: true}, nil
}

// judgeWhole has the mandatory gates judge work that was refused before it came to them, such as tests with no code yet.
func (s Draft) judgeWhole(ctx context.Context) (run.Outcome, error) {
	round := s.Run.Round()
	if round.Candidate != "" && unjudged(round) == "" {
		if tree, err := s.Dir.Repo.Tree(ctx, round.Candidate); err != nil || tree == round.Verdict.Tree {
			return nil, err
		}
	}
	if outcome, err := s.Judge.MakeCandidate(ctx); err != nil || outcome != nil {
		return outcome, err
	}
	setup := s.Run.Setup
	_, _, err := s.Judge.Gates(ctx, round.Candidate, slices.Concat(setup.Pipeline.GatesBeforePublishing(), setup.AddedGates))
	return nil, err
}
