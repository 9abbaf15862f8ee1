package node

import (
	"context"

	"proofmill/internal/record/run"
	"proofmill/internal/workflow/step"
	"proofmill/internal/workflow/step/gate"
)

// Retest tests the published commit's merge with a base that has moved. It leaves no step and no trace,
// since a pull request may see thousands. After an error the verdict stands for the tip that it names.
func (s *Session) Retest(ctx context.Context, r run.Run) (run.RetestResult, Files, error) {
	r.Node, r.Rounds = run.Regate, r.Rounds[:r.Published().Number]
	s.visit = step.NewVisit(r, s.journal)
	if err := s.resume(ctx); err != nil {
		return run.RetestResult{}, Files{}, err
	}
	b := s.steps()
	result, err := gate.Retest{Visit: b.visit, Dir: b.dir, Base: b.base, Judge: b.judge, Attester: b.attester}.Do(ctx)
	if err != nil {
		return run.RetestResult{}, Files{}, err
	}
	return result, Files{Small: s.visit.Files}, nil
}
