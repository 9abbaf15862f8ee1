package node

import (
	"context"
	"slices"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates"
	"proofmill/internal/judge/gates/necessity"
	"proofmill/internal/lang"
	"proofmill/internal/record/pipeline"
)

// catchPrompt makes a tester's node the one that writes tests for faults which the work's tests miss.
const catchPrompt = "catch"

func catches(node *pipeline.Node) bool {
	return node != nil && node.Role == envelope.Tester && node.Prompt == catchPrompt
}

// uncaught lists a verdict's faults that no test would notice.
func uncaught(verdict *judge.Verdict) []judge.Fault {
	if verdict == nil || verdict.Lines == nil {
		return nil
	}
	return slices.Concat(verdict.Lines.With(judge.Missed), verdict.Lines.With(judge.NotRun))
}

// catchFaults can only add to work that has passed. Whatever goes wrong in it, that work stands as it was.
func (s *Session) catchFaults(ctx context.Context, node *pipeline.Node) (Outcome, error) {
	round := s.r.Round()
	faults := uncaught(round.Verdict)
	if len(faults) == 0 || round.Candidate == "" {
		s.step.Summary = "No fault was missed."
		return Outcome{}, nil
	}
	if _, err := s.workbench(ctx); err != nil {
		return Outcome{}, err
	}
	s.r.Tell = nil
	if err := s.note(envelope.Tester, "missed", faults); err != nil {
		return Outcome{}, err
	}
	role := part{from: round.Candidate, may: func(c git.Change) bool { return s.inScope(c.Path) && s.addsTests(ctx, c) }}
	_, tree, outcome, err := s.perform(ctx, node, role)
	if err != nil {
		return Outcome{}, err
	}
	if outcome.Stop != nil {
		s.step.Summary = "No test was added. " + outcome.Stop.Reason
		return Outcome{}, nil
	}
	tree, err = s.hold(ctx, node, role, tree)
	if err != nil {
		return Outcome{}, err
	}
	delete(s.r.Notes, envelope.Tester)
	s.step.Summary, err = s.keepIfCatching(ctx, tree)
	return Outcome{}, err
}

func (s *Session) addsTests(ctx context.Context, change git.Change) bool {
	paths := s.bench.Paths()
	edit, err := s.bench.EditOf(ctx, change)
	adds := err == nil && change.New.Blob != "" && (edit.Added || lang.OnlyAdds(edit.Before, edit.After))
	return adds && (paths.IsTest(change.Path) || paths.KeepsCode(edit))
}

// keepIfCatching takes the new tests if every gate holds with them as it did without, and they catch a fault that was missed.
func (s *Session) keepIfCatching(ctx context.Context, tree string) (summary string, err error) {
	round := s.r.Round()
	changes, err := s.repo.Changes(ctx, round.Candidate, tree)
	if err != nil || len(changes) == 0 {
		return "No test was added.", err
	}
	before := *round
	if err := s.addTests(ctx, changes); err != nil {
		return "", err
	}
	subject, err := s.subjectOf(ctx, round.Candidate)
	if err != nil {
		return "", err
	}
	verdict, err := gates.Judge(ctx, s.bench, subject.Request(), round.Judged)
	if err != nil {
		return "", err
	}
	caught := newlyCaught(before.Verdict, &verdict)
	switch {
	case verdict.Refused() || weakens(*before.Verdict, verdict):
		summary = "The new tests were dropped: the gates do not pass with them."
	case caught == 0:
		summary = "The new tests were dropped: they catch none of the missed faults."
	default:
		s.showVerdict(&verdict)
		round.Verdict = &verdict
		return "New tests catch " + judge.Plural(caught, "more fault") + ".", nil
	}
	*round = before
	return summary, nil
}

func (s *Session) addTests(ctx context.Context, changes []git.Change) error {
	round := s.r.Round()
	files := slices.Clone(round.TesterFiles)
	var visible []git.Entry
	for _, change := range changes {
		files = append(slices.DeleteFunc(files, func(e git.Entry) bool { return e.Path == change.Path }), change.New)
		if !slices.Contains(round.HeldOut, change.Path) {
			visible = append(visible, change.New)
		}
	}
	round.TesterFiles = files
	work, err := s.bench.Edit(ctx, round.Work, visible)
	if err == nil {
		err = s.setWork(ctx, work)
	}
	if err == nil {
		_, err = s.makeCandidate(ctx)
	}
	return err
}

func weakens(before, after judge.Verdict) bool {
	return slices.ContainsFunc(after.Results, func(now judge.Result) bool {
		return now.Name != necessity.Gate.Name && now.Status != judge.Passed &&
			slices.ContainsFunc(before.Results, func(was judge.Result) bool { return was.Name == now.Name && was.Status == judge.Passed })
	})
}

// newlyCaught tells faults apart by their text, since a test beside the code may move its lines.
func newlyCaught(before, after *judge.Verdict) int {
	if after.Lines == nil {
		return 0
	}
	count := 0
	for _, was := range uncaught(before) {
		same := func(f judge.Fault) bool { return f.Path == was.Path && f.Before == was.Before && f.After == was.After }
		if slices.ContainsFunc(after.Lines.With(judge.Caught), same) && !slices.ContainsFunc(uncaught(after), same) {
			count++
		}
	}
	return count
}

// alreadyJudged reports whether a node's gates have spoken of the work as it stands. That is taken only of
// necessity, which nothing but the tree decides, and of what the catching of faults has just judged.
func (s *Session) alreadyJudged(ctx context.Context, node *pipeline.Node) (bool, error) {
	round := s.r.Round()
	afterCatching := len(s.r.Steps) > 0 && catches(s.r.Setup.Pipeline.Nodes[s.r.Steps[len(s.r.Steps)-1].Node])
	unjudged := slices.ContainsFunc(node.Gates, func(name string) bool {
		return !slices.Contains(round.Judged, name) || name != necessity.Gate.Name && !afterCatching
	})
	if unjudged || round.Candidate == "" || round.Verdict == nil || round.Verdict.Refused() {
		return false, nil
	}
	tree, err := s.repo.Tree(ctx, round.Candidate)
	return tree == round.Verdict.Tree, err
}
