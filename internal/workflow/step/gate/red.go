package gate

import (
	"context"
	"slices"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/git"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/judging"
	"proofmill/internal/workflow/step"
	"proofmill/internal/workflow/workdir"
)

// SeeRed judges the tester's tests before the builder is paid for.
type SeeRed struct {
	*step.Visit
	Dir   *workdir.Dir
	Judge judging.Judge
}

// Do has code watch the tester's tests fail on the base, before the builder is paid for.
func (s SeeRed) Do(ctx context.Context) (run.Outcome, error) {
	round := s.Run.Round()
	named := slices.ContainsFunc(round.Proofs, func(proof envelope.CriterionTests) bool { return len(proof.Tests) > 0 })
	if len(round.TesterFiles) == 0 && !named && len(s.Run.Notes[envelope.Tester]) == 0 {
		s.Record.Summary = "There are no tests to see fail; the gates will say whether the change needed any."
		return nil, nil
	}
	bench, err := s.Dir.Workbench(ctx)
	if err != nil {
		return nil, err
	}
	tree, err := bench.WithTests(ctx, round.Base, round.TesterFiles)
	if err != nil {
		return nil, err
	}
	head, err := s.Dir.Repo.Commit(ctx, git.Commit{Tree: tree, Parents: []string{round.Base}, Message: "Tests alone"})
	if err != nil {
		return nil, err
	}
	verdict, told, err := s.Judge.Tests(ctx, head)
	if err != nil {
		return nil, err
	}
	if !verdict.Refused() {
		return nil, nil
	}
	round.Verdict, round.Judged = &verdict, nil
	return s.Judge.SendBack(verdict, told.Tester, map[string]string{envelope.Tester: told.Tester})
}
