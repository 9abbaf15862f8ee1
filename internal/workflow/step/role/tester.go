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
	"proofmill/internal/lang"
	"proofmill/internal/lang/withhold"
	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
	"proofmill/internal/text/usertext"
	"proofmill/internal/workflow/amend"
	"proofmill/internal/workflow/workdir"
)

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
		may = func(c git.Change) bool { return round.HoldsOut(c.Path) && c.New.Blob != "" }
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
		if err := s.answerDisputes(ctx, from, tree); err != nil {
			return nil, err
		}
		return s.acceptTests(ctx, answer, from, tree)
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

func (s *Play) acceptTests(ctx context.Context, answer envelope.Tests, from, tree string) (run.Outcome, error) {
	round := s.Run.Round()
	round.Proofs = slices.Clone(round.Proofs)
	for _, proof := range answer.Criteria {
		round.Proofs = slices.DeleteFunc(round.Proofs, func(old envelope.CriterionTests) bool { return old.ID == proof.ID })
	}
	round.Proofs, round.TesterSummary = append(round.Proofs, answer.Criteria...), answer.Summary
	if answer.Suffice && round.Cause == run.Review && (round.Summary == "" || round.TestsSuffice) {
		round.TestsSuffice, round.Summary, round.Replies = true, answer.Summary, append(answer.Replies, round.Replies...)
	}
	if err := s.takeTests(ctx, tree, answer); err != nil {
		return nil, err
	}
	outcome, amended, err := s.Amender.Amend(ctx, run.Amendment{
		Files: answer.Needs, Criteria: answer.NewCriteria, ChangesTests: answer.ChangesTests, Untestable: answer.Untestable, Dropped: answer.Dropped, Requested: true,
	})
	pause, asks := outcome.(run.Pause)
	if !amended || !asks || err != nil {
		return outcome, err
	}
	plan := s.Run.Plan()
	round.Proofs = slices.DeleteFunc(round.Proofs, func(proof envelope.CriterionTests) bool { return !amend.HasCriterion(plan.Body.Criteria, proof.ID) })
	changes, err := s.Dir.Repo.Changes(ctx, from, tree)
	if err == nil && isDone(plan, round.Proofs, changes) {
		pause.Resume = s.Run.Setup.Pipeline.Route(pipeline.Position{Node: s.Run.Node, Passive: s.Run.Passive, Outputs: s.Run.Outputs, Traversals: s.Run.Traversals})
	}
	if pause.Resume == "" {
		err = errors.Join(err, s.noteAmendment(envelope.Tester))
	}
	return pause, err
}

// isDone reports whether the tester's changes already hold all that its amendment would allow, so that it need not be called again.
func isDone(plan *run.Plan, proofs []envelope.CriterionTests, changes []git.Change) bool {
	edited := slices.ContainsFunc(changes, func(change git.Change) bool { return change.Old.Blob != "" })
	untested := slices.ContainsFunc(plan.Body.Criteria, func(criterion judge.Criterion) bool {
		named := slices.ContainsFunc(proofs, func(proof envelope.CriterionTests) bool { return proof.ID == criterion.ID && len(proof.Tests) > 0 })
		return criterion.NeedsTests() && criterion.Priority == judge.Must && !named
	})
	return len(plan.Amendment.Files) == 0 && !untested && (edited || len(plan.Amendment.ChangesTests) == 0)
}

// acceptRecheck keeps the criteria's tests as they were named, so a wrong test can be corrected but not dropped.
func (s *Play) acceptRecheck(ctx context.Context, from, tree string) error {
	round := s.Run.Round()
	correction, err := s.Dir.Repo.Diff(ctx, from, tree)
	if err != nil {
		return err
	}
	round.Correction, round.Rechecking, round.LastFailure = usertext.Clip(round.Correction+correction, 16<<10), false, ""
	return s.takeTests(ctx, tree, envelope.Tests{})
}

// takeTests makes tree the tester's line, and puts what is not held out into the work.
func (s *Play) takeTests(ctx context.Context, tree string, answer envelope.Tests) error {
	round := s.Run.Round()
	changes, err := s.Dir.Repo.Changes(ctx, round.TesterStart, tree)
	if err != nil {
		return err
	}
	files, visible, err := s.untouchedTests(ctx, changes)
	if err != nil {
		return err
	}
	if err := s.holdOut(ctx, changes, answer); err != nil {
		return err
	}
	for _, change := range changes {
		seen, err := s.Dir.AsBuilderSees(ctx, change.New)
		if err != nil {
			return err
		}
		files, visible = append(files, change.New), append(visible, seen)
	}
	round.TesterFiles, round.Candidate = files, ""
	if _, err := s.Dir.Bench.Files(ctx, tree); err != nil { // the work is often this very tree, which then need not be built
		return err
	}
	work, err := s.Dir.Bench.WithTests(ctx, round.Work, visible)
	if err != nil {
		return err
	}
	return s.Dir.SetWork(ctx, work)
}

// holdOut settles which of the tester's changes the builder does not see. What was held out stays so.
func (s *Play) holdOut(ctx context.Context, changes []git.Change, answer envelope.Tests) error {
	round := s.Run.Round()
	var files []string
	tests := map[string][]string{}
	for _, change := range changes {
		whole := slices.Contains(round.HeldOut, change.Path) || slices.ContainsFunc(answer.HeldOut, func(name string) bool { return path.Clean(name) == change.Path })
		names, leavesNone, err := s.testsToCut(ctx, change, slices.Concat(answer.HeldOutTests, round.HeldOutTests[change.Path]))
		switch {
		case err != nil:
			return err
		case change.Old.Blob == "" && (whole || leavesNone):
			files = append(files, change.Path)
		case len(names) > 0:
			tests[change.Path] = names
		}
	}
	round.HeldOut, round.HeldOutTests = files, tests
	return nil
}

// testsToCut finds those of some tests that a change adds to a file of tests, and reports whether the file has no others.
func (s *Play) testsToCut(ctx context.Context, change git.Change, tests []string) (names []string, leavesNone bool, err error) {
	if len(tests) == 0 || change.New.Blob == "" || !s.Dir.Bench.Paths().IsTest(change.Path) || !lang.IsCode(change.Path) {
		return nil, false, nil
	}
	edit, err := s.Dir.Bench.EditOf(ctx, change)
	file := withhold.File{Language: s.Dir.Bench.Paths().Of(change.Path), Path: change.Path, Text: edit.After}
	if names = file.Choose(tests, edit.Before); len(names) == 0 {
		return nil, false, err
	}
	return names, !file.Language.Outline(file.Path, file.Without(names)).HoldsTests, err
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
