// Package rebase brings a round's work onto commits that came meanwhile.
//
// A person's commit is never overwritten.
package rebase

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/step"
	"proofmill/internal/workflow/survey"
	"proofmill/internal/workflow/workdir"
)

// OntoTip brings the work onto the base branch's tip.
type OntoTip struct {
	*step.Visit
	Dir  *workdir.Dir
	Base survey.Base
}

// OntoBranch brings the work onto what a person pushed to the run's branch while the round ran.
type OntoBranch OntoTip

// Do brings the work onto the base's tip, by a merge if people have seen the branch. The branch is rebuilt only
// if a merge would bring back what a forced push took off the base, and the branch holds no person's commit.
func (s OntoTip) Do(ctx context.Context) (run.Outcome, error) {
	round := s.Run.Round()
	rewritten, err := s.Dir.LookAtTip(ctx)
	if err != nil {
		return nil, err
	}
	if outcome, err := s.Base.AdoptRules(ctx, round.Tip); err != nil || outcome != nil {
		return outcome, err
	}
	if rewritten {
		s.Dir.Repo.Rewritten(round.Tip)
	}
	published := s.Run.Published() != nil
	if published && round.Replaces == "" && (!rewritten || len(round.Foreign) > 0) {
		round.Base, round.Merging = round.Tip, round.Tip
		return s.absorb(ctx, round.Tip)
	}
	if published {
		round.Replaces = cmp.Or(round.Replaces, round.Start)
	}
	tree, conflicts, err := s.Dir.Repo.Carry(ctx, round.Base, round.Work, round.Tip)
	if err != nil {
		return nil, err
	}
	round.Base, round.Start, round.Merging = round.Tip, round.Tip, ""
	s.Record.Summary = fmt.Sprintf("Carried the work onto %.12s, with %d files in conflict.", round.Tip, len(conflicts))
	return s.goOnFrom(ctx, tree, conflicts)
}

// Do merges the branch into the work.
func (s OntoBranch) Do(ctx context.Context) (run.Outcome, error) {
	round := s.Run.Round()
	if round.Replaces != "" { // their commit is never overwritten, so the base comes in by a merge after all
		round.Start, round.Merging, round.Replaces = round.Replaces, round.Base, ""
	}
	if err := s.Dir.TakeBranch(ctx); err != nil {
		return nil, err
	}
	return OntoTip(s).absorb(ctx, round.Start)
}

// absorb merges a commit into the work.
func (s OntoTip) absorb(ctx context.Context, other string) (run.Outcome, error) {
	tree, conflicts, err := s.Dir.Repo.Merge(ctx, s.Run.Round().Work, other)
	if err != nil {
		return nil, err
	}
	s.Record.Summary = fmt.Sprintf("Merged %.12s into the work, with %d files in conflict.", other, len(conflicts))
	return s.goOnFrom(ctx, tree, conflicts)
}

// goOnFrom makes a merged tree the work. The builder resolves any conflict, and the gates judge the result.
func (s OntoTip) goOnFrom(ctx context.Context, tree string, conflicts []string) (outcome run.Outcome, err error) {
	round, flow := s.Run.Round(), s.Run.Setup.Pipeline
	if round.Work, err = s.Dir.Commit(ctx, tree, "Work in progress"); err != nil {
		return nil, err
	}
	if _, err := s.Dir.Workbench(ctx); err != nil {
		return nil, err
	}
	amongTests, err := s.Dir.MergeHeldOut(ctx)
	if err != nil {
		return nil, err
	}
	conflicts = slices.Compact(slices.Sorted(slices.Values(append(conflicts, amongTests...))))
	if err := s.Dir.RetakeTests(ctx, conflicts); err != nil {
		return nil, err
	}
	round.Candidate, round.Conflicts, s.Run.Tell = "", conflicts, nil
	round.Verdict, round.Judged, round.Waivers = nil, nil, nil // the same tree may add something else to another base
	if round.TesterStart != "" {
		round.TesterStart = round.Start
	}
	if len(conflicts) > 0 {
		return s.Restart(s.BuilderNode()), s.Note(envelope.Builder, "conflicts", conflicts)
	}
	return s.Restart(flow.First(s.BuilderNode(), func(n *pipeline.Node) bool { return len(n.Gates) > 0 })), nil
}
