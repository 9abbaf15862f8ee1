// Package approve is the step at which a plan waits for a person.
package approve

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/step"
	"proofmill/internal/workflow/survey"
	"proofmill/internal/workflow/workdir"
)

// Approval waits for a person to approve the latest plan.
type Approval struct {
	*step.Visit
	Dir  *workdir.Dir
	Base survey.Base
	// JustPrepared is set when the base was read under this lease, so that it cannot have moved far.
	JustPrepared bool
}

// Do is visited twice: to ask, and to go on from wherever the base has moved meanwhile.
func (s Approval) Do(ctx context.Context) (run.Outcome, error) {
	plan := s.Run.Plan()
	if plan.Approval == nil {
		s.Record.Summary = fmt.Sprintf("Plan %d is ready.", plan.Number)
		return run.Pause{For: run.ForApproval}, nil
	}
	s.Record.Summary = fmt.Sprintf("%s approved plan %d.", plan.Approval.By.Login, plan.Number)
	round := s.Run.Round()
	if s.JustPrepared || round.Work != round.Base {
		return nil, nil
	}
	tip, err := s.Dir.FetchTip(ctx)
	if err != nil || tip == round.Base {
		return nil, err
	}
	if s.Run.Replanned, err = s.outdated(ctx, tip); err != nil {
		return nil, err
	}
	if s.Run.Replanned != "" {
		s.Record.Summary = s.Run.Replanned
		return run.Goto{Node: run.Prepare}, nil
	}
	*round = run.Round{Number: round.Number, Hints: round.Hints, Into: round.Into, Rules: round.Rules, Base: tip, Tip: tip, Start: tip, Work: tip}
	s.Record.Summary += fmt.Sprintf(" The base moved, so work goes on from %.12s.", tip)
	return s.Base.RunBaseline(ctx, nil)
}

// outdated says why a plan no longer fits the base's tip, if it does not.
func (s Approval) outdated(ctx context.Context, tip string) (string, error) {
	changes, err := s.Dir.Repo.Changes(ctx, s.Run.Round().Base, tip)
	for _, change := range changes {
		if strings.HasPrefix(change.Path, pipeline.Dir+"/") {
			return fmt.Sprintf("`%s` changed on the base after the last plan was made.", change.Path), nil
		}
		if change.New.Blob == "" && slices.Contains(s.Run.Plan().Body.Writes, change.Path) {
			return fmt.Sprintf("`%s`, which the last plan names, is gone from the base.", change.Path), nil
		}
	}
	return "", err
}
