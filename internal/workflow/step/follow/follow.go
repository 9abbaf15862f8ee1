// Package follow begins a round on an open pull request.
package follow

import (
	"cmp"
	"context"
	"fmt"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/step"
	"proofmill/internal/workflow/survey"
	"proofmill/internal/workflow/workdir"
)

// Follow begins a round from the pull request's branch.
type Follow struct {
	*step.Visit
	Dir    *workdir.Dir
	Base   survey.Base
	Rebase step.Step
}

// Do starts a round from the branch as it now stands, whoever pushed to it.
func (s Follow) Do(ctx context.Context) (run.Outcome, error) {
	round, flow := s.Run.Round(), s.Run.Setup.Pipeline
	if err := s.Dir.TakeBranch(ctx); err != nil {
		return nil, err
	}
	round.Work = round.Start
	if err := s.Dir.RetakeTests(ctx, nil); err != nil {
		return nil, err
	}
	s.Record.Summary = fmt.Sprintf("Round %d starts from %.12s.", round.Number, round.Start)
	if round.Cause != run.Push && round.Cause != run.Recheck && len(round.Foreign) == 0 {
		// The base may have lost this commit since. The run's own change can be told apart only from this commit.
		round.Base = s.Run.OwnBase()
	}
	if outcome, err := s.Base.AdoptRules(ctx, round.Base); err != nil || outcome != nil {
		return outcome, err
	}
	round.InheritWaivers(*s.Run.Published())
	if _, err := s.Dir.Workbench(ctx); err != nil {
		return nil, err
	}
	switch {
	case round.Cause == run.Review:
		return run.Goto{Node: cmp.Or(flow.Playing(envelope.Tester), s.BuilderNode())}, nil
	case round.Cause == run.FailedCI:
		return run.Goto{Node: s.BuilderNode()}, nil
	case round.Cause == run.Conflict && round.Base != round.Tip:
		return s.Rebase.Do(ctx)
	}
	return run.Goto{Node: run.Regate}, nil
}
