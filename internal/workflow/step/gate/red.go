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
	if last := s.Run.Previous(); last != nil && len(s.Run.Notes[envelope.Tester]) == 0 && hasSameTests(last, round) {
		s.Record.Summary = "The tests are those of the last commit, and were seen to fail already."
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
	if sentBack, err := s.lintTests(ctx); err != nil || !verdict.Refused() {
		return sentBack, err
	}
	round.Verdict, round.Judged = &verdict, nil
	return s.Judge.SendBack(verdict, told.Tester, map[string]string{envelope.Tester: told.Tester})
}

func hasSameTests(last, round *run.Round) bool {
	sameNames := func(a, b envelope.CriterionTests) bool { return a.ID == b.ID && slices.Equal(a.Tests, b.Tests) }
	return last.Base == round.Base && last.Verdict != nil && !last.Verdict.Refused() && len(last.TesterFiles) == len(round.TesterFiles) &&
		!slices.ContainsFunc(round.TesterFiles, func(entry git.Entry) bool { return !slices.Contains(last.TesterFiles, entry) }) &&
		slices.EqualFunc(last.Proofs, round.Proofs, sameNames)
}

// lintTests sends linters' findings back to the tester that has just worked. They refuse nothing yet, since the gates judge them with the code.
func (s SeeRed) lintTests(ctx context.Context) (run.Outcome, error) {
	if len(s.Run.Steps) == 0 || s.Run.Steps[len(s.Run.Steps)-1].Role != envelope.Tester {
		return nil, nil
	}
	findings, err := s.Judge.LintTests(ctx)
	if err != nil || findings == "" {
		return nil, err
	}
	s.Record.Summary += " The linters have findings in the tests."
	return run.Goto{Node: s.Run.Steps[len(s.Run.Steps)-1].Node}, s.Note(envelope.Tester, "linted", findings)
}
