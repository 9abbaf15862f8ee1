package node

import (
	"cmp"
	"context"
	"fmt"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/record/pipeline"
)

// rebase brings the work onto the base's tip. A branch that people have seen is merged with it. Only where that
// would bring back what a forced push took off the base, and the branch holds no person's commit, is it made anew.
func (s *Session) rebase(ctx context.Context) (Outcome, error) {
	round := s.r.Round()
	rewritten, err := s.lookAtTip(ctx)
	if err != nil {
		return Outcome{}, err
	}
	settings, outcome, err := s.configAtTip(ctx)
	if err != nil || outcome.Stop != nil {
		return outcome, err
	}
	setup := *s.r.Setup
	setup.Config = settings
	s.r.Setup = &setup
	if rewritten {
		s.repo.Rewritten(round.Tip)
	}
	published := s.r.Published() != nil
	if published && round.Replaces == "" && (!rewritten || len(round.Foreign) > 0) {
		round.Base, round.Merging = round.Tip, round.Tip
		return s.absorb(ctx, round.Tip)
	}
	if published {
		round.Replaces = cmp.Or(round.Replaces, round.Start)
	}
	tree, conflicts, err := s.repo.Carry(ctx, round.Base, round.Work, round.Tip)
	if err != nil {
		return Outcome{}, err
	}
	round.Base, round.Start, round.Merging = round.Tip, round.Tip, ""
	s.step.Summary = fmt.Sprintf("Carried the work onto %.12s, with %d files in conflict.", round.Tip, len(conflicts))
	return s.goOnFrom(ctx, tree, conflicts)
}

// catchUp goes on top of what a person pushed while the round ran.
func (s *Session) catchUp(ctx context.Context) (Outcome, error) {
	round := s.r.Round()
	if round.Replaces != "" { // their commit is never overwritten, so the base comes in by a merge after all
		round.Start, round.Merging, round.Replaces = round.Replaces, round.Base, ""
	}
	if err := s.takeBranch(ctx); err != nil {
		return Outcome{}, err
	}
	return s.absorb(ctx, round.Start)
}

// absorb merges a commit into the work.
func (s *Session) absorb(ctx context.Context, other string) (Outcome, error) {
	tree, conflicts, err := s.repo.Merge(ctx, s.r.Round().Work, other)
	if err != nil {
		return Outcome{}, err
	}
	s.step.Summary = fmt.Sprintf("Merged %.12s into the work, with %d files in conflict.", other, len(conflicts))
	return s.goOnFrom(ctx, tree, conflicts)
}

// goOnFrom makes a merged tree the work. The builder resolves any conflict, and the gates judge the result.
func (s *Session) goOnFrom(ctx context.Context, tree string, conflicts []string) (outcome Outcome, err error) {
	round, flow := s.r.Round(), s.r.Setup.Pipeline
	if round.Work, err = s.commit(ctx, tree, "Work in progress"); err != nil {
		return Outcome{}, err
	}
	if _, err := s.workbench(ctx); err != nil {
		return Outcome{}, err
	}
	if err := s.retakeTests(ctx, conflicts); err != nil {
		return Outcome{}, err
	}
	round.Candidate, round.Conflicts, s.r.Tell = "", conflicts, nil
	round.Verdict, round.Judged = nil, nil // the same tree may add something else to another base
	if round.TesterStart != "" {
		round.TesterStart = round.Start
	}
	if len(conflicts) > 0 {
		return s.restart(s.builderNode()), s.note(envelope.Builder, "conflicts", conflicts)
	}
	return s.restart(flow.First(s.builderNode(), func(n *pipeline.Node) bool { return len(n.Gates) > 0 })), nil
}
