package role

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/record/run"
	"proofmill/internal/text/usertext"
	"proofmill/internal/workflow/amend"
	"proofmill/internal/workflow/workdir"
)

func (s *Play) needsTester() bool {
	plan := s.Run.Approved()
	sentHere := s.Run.Round().Cause == run.Review || s.Run.Tell[envelope.Tester] != ""
	return sentHere || (!plan.DocsOnly && slices.ContainsFunc(plan.Body.Criteria, judge.Criterion.NeedsTests))
}

// tester works on a line of commits of its own, so that a later call sees its tests and not the builder's code.
func (s *Play) tester(ctx context.Context) (part, error) {
	round := s.Run.Round()
	if round.TesterStart == "" {
		round.TesterStart = round.Work
	}
	from := round.TesterStart
	if len(round.TesterFiles) > 0 {
		tree, err := s.Dir.Bench.WithTests(ctx, from, round.TesterFiles)
		if err != nil {
			return part{}, err
		}
		if from, err = s.Dir.Commit(ctx, tree, "Tests so far"); err != nil {
			return part{}, err
		}
	}
	may := func(c git.Change) bool {
		paths := s.Dir.Bench.Paths()
		return (paths.IsTest(c.Path) || s.Dir.EditsInline(ctx, c, paths.KeepsCode)) && s.Dir.InScope(c.Path)
	}
	if round.Rechecking {
		may = func(c git.Change) bool { return slices.Contains(round.HeldOut, c.Path) && c.New.Blob != "" }
	}
	accept := func(ctx context.Context, fields map[string]any, tree string) (run.Outcome, error) {
		answer, err := envelope.As[envelope.Tests](fields)
		if err != nil {
			return nil, err
		}
		s.keepGateDisputes(answer.GateDisputes)
		if round.Rechecking {
			return nil, s.acceptRecheck(ctx, from, tree)
		}
		return s.acceptTests(ctx, answer, tree)
	}
	return part{from: from, may: may, check: s.checkTests, accept: accept}, nil
}

func (s *Play) checkTests(_ context.Context, fields map[string]any) error {
	answer, err := envelope.As[envelope.Tests](fields)
	if err != nil {
		return err
	}
	for _, proof := range answer.Criteria {
		if !amend.HasCriterion(s.Run.Approved().Body.Criteria, proof.ID) && !amend.HasCriterion(answer.NewCriteria, proof.ID) {
			return fmt.Errorf("the plan has no criterion %q", proof.ID)
		}
	}
	for _, given := range answer.Untestable {
		if !amend.HasCriterion(s.Run.Approved().Body.Criteria, given.ID) {
			return fmt.Errorf("the plan has no criterion %q", given.ID)
		}
	}
	return errors.Join(checkPaths(answer.HeldOut), checkNeeds(answer.Needs), s.checkCriteria(answer.NewCriteria))
}

func (s *Play) acceptTests(ctx context.Context, answer envelope.Tests, tree string) (run.Outcome, error) {
	round := s.Run.Round()
	for _, proof := range answer.Criteria {
		round.Proofs = slices.DeleteFunc(round.Proofs, func(old envelope.CriterionTests) bool { return old.ID == proof.ID })
	}
	round.Proofs = append(round.Proofs, answer.Criteria...)
	if err := s.takeTests(ctx, tree, answer.HeldOut); err != nil {
		return nil, err
	}
	outcome, amended, err := s.Amender.Amend(ctx, run.Amendment{Files: answer.Needs, Criteria: answer.NewCriteria, ChangesTests: answer.ChangesTests, Untestable: answer.Untestable})
	if amended && err == nil {
		err = s.Note(envelope.Tester, "amended", nil)
	}
	return outcome, err
}

// acceptRecheck keeps the criteria's tests as they were named, so a wrong test can be corrected but not dropped.
func (s *Play) acceptRecheck(ctx context.Context, from, tree string) error {
	round := s.Run.Round()
	correction, err := s.Dir.Repo.Diff(ctx, from, tree)
	if err != nil {
		return err
	}
	round.Correction, round.Rechecking, round.LastFailure = usertext.Clip(round.Correction+correction, 16<<10), false, ""
	return s.takeTests(ctx, tree, nil)
}

// takeTests makes tree the tester's line, and puts what is not held out into the work.
func (s *Play) takeTests(ctx context.Context, tree string, holdOut []string) error {
	round := s.Run.Round()
	changes, err := s.Dir.Repo.Changes(ctx, round.TesterStart, tree)
	if err != nil {
		return err
	}
	files, visible, err := s.untouchedTests(ctx, changes)
	if err != nil {
		return err
	}
	var heldOut []string
	for _, change := range changes {
		named := slices.ContainsFunc(holdOut, func(name string) bool { return path.Clean(name) == change.Path })
		files = append(files, change.New)
		if change.Old.Blob == "" && (named || slices.Contains(round.HeldOut, change.Path)) {
			heldOut, change.New = append(heldOut, change.Path), change.Old
		}
		visible = append(visible, change.New)
	}
	round.TesterFiles, round.HeldOut, round.Candidate = files, heldOut, ""
	if _, err := s.Dir.Bench.Files(ctx, tree); err != nil { // the work is often this very tree, which then need not be built
		return err
	}
	work, err := s.Dir.Bench.WithTests(ctx, round.Work, visible)
	if err != nil {
		return err
	}
	return s.Dir.SetWork(ctx, work)
}

// untouchedTests sorts the tester's earlier files that are back in their original state. Files
// from an earlier round stay the tester's, and in the work all of them are reset to that state.
func (s *Play) untouchedTests(ctx context.Context, changes []git.Change) (kept, restored []git.Entry, err error) {
	round := s.Run.Round()
	if len(round.TesterFiles) == 0 {
		return nil, nil, nil
	}
	start, err := s.Dir.Bench.Files(ctx, round.TesterStart)
	if err != nil {
		return nil, nil, err
	}
	base, err := s.Dir.Bench.Files(ctx, round.Base)
	for _, entry := range round.TesterFiles {
		if slices.ContainsFunc(changes, func(c git.Change) bool { return c.Path == entry.Path }) {
			continue
		}
		found := workdir.EntryAt(start, entry.Path)
		restored = append(restored, found)
		if found.Blob != base[entry.Path].Blob {
			kept = append(kept, found)
		}
	}
	return kept, restored, err
}
