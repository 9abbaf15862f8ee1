package node

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates"
	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
	"proofmill/internal/text/usertext"
)

func (s *Session) needsTester() bool {
	plan := s.r.Approved()
	sentHere := s.r.Round().Cause == run.Review || s.r.Tell[envelope.Tester] != ""
	return sentHere || (!plan.DocsOnly && slices.ContainsFunc(plan.Body.Criteria, judge.Criterion.NeedsTests))
}

// tester works on a line of its own, so that when it is called again it sees its tests and not the builder's code.
func (s *Session) tester(ctx context.Context) (part, error) {
	round := s.r.Round()
	if round.TesterStart == "" {
		round.TesterStart = round.Work
	}
	from := round.TesterStart
	if len(round.TesterFiles) > 0 {
		tree, err := s.bench.WithTests(ctx, from, round.TesterFiles)
		if err != nil {
			return part{}, err
		}
		if from, err = s.commit(ctx, tree, "Tests so far"); err != nil {
			return part{}, err
		}
	}
	may := func(c git.Change) bool {
		paths := s.bench.Paths()
		return (paths.IsTest(c.Path) || s.editsInline(ctx, c, paths.KeepsCode)) && s.inScope(c.Path)
	}
	if round.Rechecking {
		may = func(c git.Change) bool { return slices.Contains(round.HeldOut, c.Path) && c.New.Blob != "" }
	}
	accept := func(ctx context.Context, fields map[string]any, tree string) (Outcome, error) {
		answer, err := envelope.As[envelope.Tests](fields)
		if err != nil {
			return Outcome{}, err
		}
		if round.Rechecking {
			return Outcome{}, s.acceptRecheck(ctx, from, tree)
		}
		return s.acceptTests(ctx, answer, tree)
	}
	return part{from: from, may: may, check: s.checkTests, accept: accept}, nil
}

func (s *Session) checkTests(_ context.Context, fields map[string]any) error {
	answer, err := envelope.As[envelope.Tests](fields)
	if err != nil {
		return err
	}
	for _, proof := range answer.Criteria {
		if !hasCriterion(s.r.Approved().Body.Criteria, proof.ID) && !hasCriterion(answer.NewCriteria, proof.ID) {
			return fmt.Errorf("the plan has no criterion %q", proof.ID)
		}
	}
	for _, given := range answer.Untestable {
		if !hasCriterion(s.r.Approved().Body.Criteria, given.ID) {
			return fmt.Errorf("the plan has no criterion %q", given.ID)
		}
	}
	return errors.Join(checkPaths(answer.HeldOut), checkNeeds(answer.Needs), s.checkCriteria(answer.NewCriteria))
}

func (s *Session) acceptTests(ctx context.Context, answer envelope.Tests, tree string) (Outcome, error) {
	round := s.r.Round()
	for _, proof := range answer.Criteria {
		round.Proofs = slices.DeleteFunc(round.Proofs, func(old envelope.CriterionTests) bool { return old.ID == proof.ID })
	}
	round.Proofs = append(round.Proofs, answer.Criteria...)
	if err := s.takeTests(ctx, tree, answer.HeldOut); err != nil {
		return Outcome{}, err
	}
	outcome, amended, err := s.amend(ctx, run.Amendment{Files: answer.Needs, Criteria: answer.NewCriteria, ChangesTests: answer.ChangesTests, Untestable: answer.Untestable})
	if amended && err == nil {
		err = s.note(envelope.Tester, "amended", nil)
	}
	return outcome, err
}

// acceptRecheck keeps the criteria's tests as they were named, so a wrong test can be corrected but not dropped.
func (s *Session) acceptRecheck(ctx context.Context, from, tree string) error {
	round := s.r.Round()
	correction, err := s.repo.Diff(ctx, from, tree)
	if err != nil {
		return err
	}
	round.Correction, round.Rechecking, round.LastFailure = usertext.Clip(round.Correction+correction, 16<<10), false, ""
	return s.takeTests(ctx, tree, nil)
}

// takeTests makes tree the tester's line, and puts what is not held out into the work.
func (s *Session) takeTests(ctx context.Context, tree string, holdOut []string) error {
	round := s.r.Round()
	changes, err := s.repo.Changes(ctx, round.TesterStart, tree)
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
	if _, err := s.bench.Files(ctx, tree); err != nil { // the work is often this very tree, which then need not be built
		return err
	}
	work, err := s.bench.WithTests(ctx, round.Work, visible)
	if err != nil {
		return err
	}
	return s.setWork(ctx, work)
}

// untouchedTests sorts the tester's earlier files that now stand as it found them:
// those of an earlier round stay its own, and in the work all go back to that state.
func (s *Session) untouchedTests(ctx context.Context, changes []git.Change) (kept, restored []git.Entry, err error) {
	round := s.r.Round()
	if len(round.TesterFiles) == 0 {
		return nil, nil, nil
	}
	start, err := s.bench.Files(ctx, round.TesterStart)
	if err != nil {
		return nil, nil, err
	}
	base, err := s.bench.Files(ctx, round.Base)
	for _, entry := range round.TesterFiles {
		if slices.ContainsFunc(changes, func(c git.Change) bool { return c.Path == entry.Path }) {
			continue
		}
		found := entryAt(start, entry.Path)
		restored = append(restored, found)
		if found.Blob != base[entry.Path].Blob {
			kept = append(kept, found)
		}
	}
	return kept, restored, err
}

// entryAt returns a deletion for a path that is absent.
func entryAt(files map[string]git.Entry, path string) git.Entry {
	entry := files[path]
	entry.Path = path
	return entry
}

// judgeTests has code watch the tester's tests fail on the base, before the builder is paid for.
func (s *Session) judgeTests(ctx context.Context) (Outcome, error) {
	round := s.r.Round()
	named := slices.ContainsFunc(round.Proofs, func(proof envelope.CriterionTests) bool { return len(proof.Tests) > 0 })
	if len(round.TesterFiles) == 0 && !named && len(s.r.Notes[envelope.Tester]) == 0 {
		s.step.Summary = "There are no tests to see fail; the gates will say whether the change needed any."
		return Outcome{}, nil
	}
	bench, err := s.workbench(ctx)
	if err != nil {
		return Outcome{}, err
	}
	tree, err := bench.WithTests(ctx, round.Base, round.TesterFiles)
	if err != nil {
		return Outcome{}, err
	}
	head, err := s.repo.Commit(ctx, git.Commit{Tree: tree, Parents: []string{round.Base}, Message: "Tests alone"})
	if err != nil {
		return Outcome{}, err
	}
	verdict, err := gates.JudgeTests(ctx, bench, s.subject(head, nil).Request())
	if err != nil {
		return Outcome{}, err
	}
	s.showVerdict(&verdict)
	if !verdict.Refused() {
		return Outcome{}, nil
	}
	round.Verdict, round.Judged = &verdict, nil
	return s.sendBack(verdict, map[string]string{envelope.Tester: verdict.Feedback})
}

// testersExcuse is what a tester said that left a criterion with no test. With tests held out it could give them away.
func (s *Session) testersExcuse() string {
	said := pipeline.Text(s.r.Outputs[s.r.Setup.Pipeline.Playing(envelope.Tester)]["summary"])
	if said == "" || !s.untested() || len(s.r.Round().HeldOut) > 0 {
		return ""
	}
	return "The tester named no test for a criterion, and said: “" + usertext.Clip(said, 1000) + "”"
}
