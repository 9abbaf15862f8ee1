package role

import (
	"context"
	"slices"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates"
	"proofmill/internal/judge/gates/necessity"
	"proofmill/internal/lang"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/judging"
)

// CatchMutants has the tester write tests for the mutants that the work's tests miss.
type CatchMutants struct{ *Play }

// Do can only add to work that has passed. Whatever goes wrong in it, that work stands as it was.
func (s CatchMutants) Do(ctx context.Context) (run.Outcome, error) {
	node, round := s.Node(), s.Run.Round()
	mutants := s.Judge.NewlyMissed(round.Verdict)
	if len(mutants) == 0 || round.Candidate == "" {
		s.Record.Summary = "No mutant was missed."
		return nil, nil
	}
	if _, err := s.Dir.Workbench(ctx); err != nil {
		return nil, err
	}
	s.Run.Tell = nil
	if err := s.Note(envelope.Tester, "missed", mutants); err != nil {
		return nil, err
	}
	role := part{from: round.Candidate, may: func(c git.Change) bool { return s.Dir.InScope(c.Path) && s.addsTests(ctx, c) }}
	_, tree, outcome, err := s.perform(ctx, node, role)
	if err != nil {
		return nil, err
	}
	if failure, failed := outcome.(*run.Failure); failed {
		s.Record.Summary = "No test was added. " + failure.Stop.Reason
		return nil, nil
	}
	tree, err = s.rollBack(ctx, node, role, tree)
	if err != nil {
		return nil, err
	}
	delete(s.Run.Notes, envelope.Tester)
	s.Record.Summary, err = s.keepIfCatching(ctx, tree)
	return nil, err
}

func (s CatchMutants) addsTests(ctx context.Context, change git.Change) bool {
	paths := s.Dir.Bench.Paths()
	edit, err := s.Dir.Bench.EditOf(ctx, change)
	adds := err == nil && change.New.Blob != "" && (edit.Added || lang.OnlyAdds(edit.Before, edit.After))
	return adds && (paths.IsTest(change.Path) || paths.KeepsCode(edit))
}

// keepIfCatching keeps the new tests if every gate ends as it did without them, and they catch a missed mutant.
func (s CatchMutants) keepIfCatching(ctx context.Context, tree string) (summary string, err error) {
	round := s.Run.Round()
	changes, err := s.Dir.Repo.Changes(ctx, round.Candidate, tree)
	if err != nil || len(changes) == 0 {
		return "No test was added.", err
	}
	before := *round
	if err := s.addTests(ctx, changes); err != nil {
		return "", err
	}
	subject, err := s.Judge.SubjectOf(ctx, round.Candidate)
	if err != nil {
		return "", err
	}
	request, err := s.Judge.Request(ctx, subject, round.Judged)
	if err != nil {
		return "", err
	}
	verdict, err := gates.Judge(ctx, s.Dir.Bench, request, round.Judged)
	if err != nil {
		return "", err
	}
	caught := newlyCaught(before.Verdict, &verdict)
	switch {
	case verdict.Refused() || weakens(*before.Verdict, verdict):
		summary = "The new tests were dropped: the gates do not pass with them."
	case caught == 0:
		summary = "The new tests were dropped: they catch none of the missed mutants."
	default:
		s.Show(&verdict)
		round.Verdict = &verdict
		return "New tests catch " + judge.Plural(caught, "more mutant") + ".", nil
	}
	*round = before
	return summary, nil
}

func (s CatchMutants) addTests(ctx context.Context, changes []git.Change) error {
	round := s.Run.Round()
	files := slices.Clone(round.TesterFiles)
	var visible []git.Entry
	for _, change := range changes {
		files = append(slices.DeleteFunc(files, func(e git.Entry) bool { return e.Path == change.Path }), change.New)
		seen, err := s.Dir.AsBuilderSees(ctx, change.New)
		if err != nil {
			return err
		}
		visible = append(visible, seen)
	}
	round.TesterFiles = files
	work, err := s.Dir.Bench.Edit(ctx, round.Work, visible)
	if err == nil {
		err = s.Dir.SetWork(ctx, work)
	}
	if err == nil {
		_, err = s.Judge.MakeCandidate(ctx)
	}
	return err
}

func weakens(before, after judge.Verdict) bool {
	return slices.ContainsFunc(after.Results, func(now judge.Result) bool {
		return now.Name != necessity.Gate.Name && now.Status != judge.Passed &&
			slices.ContainsFunc(before.Results, func(was judge.Result) bool { return was.Name == now.Name && was.Status == judge.Passed })
	})
}

func newlyCaught(before, after *judge.Verdict) int {
	if necessity.Lines.Of(after) == nil {
		return 0
	}
	count := 0
	for _, was := range judging.MissedMutants(before) {
		if slices.ContainsFunc(necessity.Lines.Of(after).With(necessity.Caught), was.IsSame) && !slices.ContainsFunc(judging.MissedMutants(after), was.IsSame) {
			count++
		}
	}
	return count
}
