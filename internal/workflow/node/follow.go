package node

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/git"
	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
)

// follow starts a round from the branch as it now stands, whoever pushed to it.
func (s *Session) follow(ctx context.Context) (Outcome, error) {
	round, flow := s.r.Round(), s.r.Setup.Pipeline
	if err := s.takeBranch(ctx); err != nil {
		return Outcome{}, err
	}
	round.Work = round.Start
	if err := s.retakeTests(ctx, nil); err != nil {
		return Outcome{}, err
	}
	s.step.Summary = fmt.Sprintf("Round %d starts from %.12s.", round.Number, round.Start)
	switch {
	case round.Cause == run.Review:
		return Outcome{Goto: cmp.Or(flow.Playing(envelope.Tester), s.builderNode())}, nil
	case round.Cause == run.FailedCI:
		return Outcome{Goto: s.builderNode()}, nil
	case round.Cause == run.Conflict && round.Base != round.Tip:
		round.Merging, round.Base = round.Tip, round.Tip
		return s.absorb(ctx, round.Tip)
	}
	return Outcome{Goto: run.Regate}, nil
}

func (s *Session) builderNode() string {
	flow := s.r.Setup.Pipeline
	return cmp.Or(flow.Playing(envelope.Builder), flow.First(flow.Start, (*pipeline.Node).Writer))
}

// takeBranch makes the branch's head the round's start, and notes what people did to it since the last one.
func (s *Session) takeBranch(ctx context.Context) error {
	round := s.r.Round()
	head, err := s.fetch(ctx, s.r.Branch)
	if err != nil {
		return err
	}
	if round.Tip, err = s.fetchTip(ctx); err != nil {
		return err
	}
	if round.Merging == "" {
		if round.Base, err = s.repo.MergeBase(ctx, head, round.Tip); err != nil {
			return err
		}
		s.repo.Mirrored(round.Base)
	}
	known := round.Start
	round.Start = head
	if _, err = s.workbench(ctx); err != nil || head == known {
		return err
	}
	commits, err := s.repo.Log(ctx, head, round.Tip, known)
	if err != nil {
		return err
	}
	round.Foreign = append(round.Foreign, commits...)
	changes, err := s.repo.Changes(ctx, known, head)
	if err != nil {
		return err
	}
	base, err := s.bench.Files(ctx, round.Base)
	for _, change := range changes {
		round.Exempt = slices.DeleteFunc(round.Exempt, func(e git.Entry) bool { return e.Path == change.Path })
		if change.New != entryAt(base, change.Path) { // else it only came in with the base
			round.Exempt = append(round.Exempt, change.New)
		}
	}
	return err
}

// retakeTests makes the tester's visible files those of the work, after people or a merge changed them.
// One in conflict is given up, since the builder must be free to resolve it.
func (s *Session) retakeTests(ctx context.Context, conflicts []string) error {
	round := s.r.Round()
	files, err := s.bench.Files(ctx, round.Work)
	round.TesterFiles = slices.DeleteFunc(round.TesterFiles, func(e git.Entry) bool { return slices.Contains(conflicts, e.Path) })
	for i, entry := range round.TesterFiles {
		if !slices.Contains(round.HeldOut, entry.Path) {
			round.TesterFiles[i] = entryAt(files, entry.Path)
		}
	}
	return err
}

// absorb merges a commit into the work. The builder resolves any conflict, and the gates judge the result.
func (s *Session) absorb(ctx context.Context, other string) (Outcome, error) {
	round, flow := s.r.Round(), s.r.Setup.Pipeline
	tree, conflicts, err := s.repo.Merge(ctx, round.Work, other)
	if err != nil {
		return Outcome{}, err
	}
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
	if round.TesterStart != "" {
		round.TesterStart = round.Start
	}
	s.step.Summary = fmt.Sprintf("Merged %.12s into the work, with %d files in conflict.", other, len(conflicts))
	if len(conflicts) > 0 {
		return s.restart(s.builderNode()), s.note(envelope.Builder, "conflicts", conflicts)
	}
	return s.restart(flow.First(s.builderNode(), func(n *pipeline.Node) bool { return len(n.Gates) > 0 })), nil
}

// rebase takes in the base's tip: as the new parent before anything is published, and by a merge after.
func (s *Session) rebase(ctx context.Context) (Outcome, error) {
	round := s.r.Round()
	tip, err := s.fetchTip(ctx)
	if err != nil {
		return Outcome{}, err
	}
	if round.Base, round.Tip = tip, tip; s.r.Published() == nil {
		round.Start = tip
	} else {
		round.Merging = tip
	}
	return s.absorb(ctx, tip)
}

// catchUp goes on top of what a person pushed while the round ran.
func (s *Session) catchUp(ctx context.Context) (Outcome, error) {
	if err := s.takeBranch(ctx); err != nil {
		return Outcome{}, err
	}
	return s.absorb(ctx, s.r.Round().Start)
}

// regate reports on a commit that is already on the branch, whatever the gates say of it.
func (s *Session) regate(ctx context.Context) (Outcome, error) {
	round := s.r.Round()
	verdict, err := s.judge(ctx, round.Start, s.r.Published().Judged)
	if err != nil {
		return Outcome{}, err
	}
	round.Head = round.Start
	outcome, err := s.report(ctx)
	if outcome.End = true; verdict.Refused() {
		outcome.Refused, outcome.Final = true, true
		outcome.Stop = &run.Stop{Reason: fmt.Sprintf("The gates refuse `%.12s`.", round.Head), Output: verdict.Feedback, Resume: run.Follow}
	}
	return outcome, err
}
