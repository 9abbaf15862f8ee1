package node

import (
	"context"
	"slices"

	"proofmill/internal/record/run"
	"proofmill/internal/workflow/step"
	"proofmill/internal/workflow/step/publish"
	"proofmill/internal/workflow/step/role"
)

// Aside does work that changes neither the run's work nor its place. It fails only if ctx ended or the lease was lost.
func (s *Session) Aside(ctx context.Context, r run.Run, aside run.Aside) (result run.AsideResult, err error) {
	r.Node, r.Notes, r.Tell, r.Rounds = aside.Kind, map[string][]string{}, nil, slices.Clone(r.Rounds)
	s.visit = step.NewVisit(r, s.journal)
	defer s.journal.Begin(ctx, len(r.Steps))()

	switch err = s.resume(ctx); {
	case err != nil:
	case aside.Kind == run.Answer:
		result, err = role.Answer{Play: s.steps().play(), Aside: aside}.Do(ctx)
	default:
		result, err = publish.SharePatch{Visit: &s.visit, Dir: s.dir, Store: s.tools.Store}.Do(ctx)
	}
	if lost := interruption(ctx, err); lost != nil || err == nil {
		return result, lost
	}
	result.Trouble = step.Sentence(internalError)
	if outage, transient := outageOf(err); transient {
		result.Trouble, result.Transient = step.Sentence(outage.Reason), true
	}
	return result, nil
}
