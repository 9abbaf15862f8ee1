package node

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/git"
	"proofmill/internal/judge/gates/merge"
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
	if round.Cause != run.Push && round.Cause != run.Recheck && len(round.Foreign) == 0 {
		// The base may have lost this commit since. Only from it can the run's own change be told apart.
		round.Base = s.ownBase()
	}
	switch {
	case round.Cause == run.Review:
		return Outcome{Goto: cmp.Or(flow.Playing(envelope.Tester), s.builderNode())}, nil
	case round.Cause == run.FailedCI:
		return Outcome{Goto: s.builderNode()}, nil
	case round.Cause == run.Conflict && round.Base != round.Tip:
		return s.rebase(ctx)
	}
	return Outcome{Goto: run.Regate}, nil
}

// ownBase is the base of the last commit that the run itself made.
func (s *Session) ownBase() (base string) {
	for _, round := range s.r.Rounds {
		if round.Head != "" && round.Head != round.Start {
			base = round.Base
		}
	}
	return base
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
		round.Base = cmp.Or(round.Base, round.Tip)
		s.repo.Mirrored(round.Base)
	}
	known := round.Start
	round.Start = head
	_, err = s.workbench(ctx)
	if err != nil || head == known {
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

// regate reports on a commit that is already on the branch, whatever the gates say of it.
func (s *Session) regate(ctx context.Context) (Outcome, error) {
	round := s.r.Round()
	verdict, err := s.judge(ctx, round.Start, s.r.Published().Judged)
	if err != nil {
		return Outcome{}, err
	}
	stop := &run.Stop{Reason: fmt.Sprintf("The gates refuse `%.12s`.", round.Start), Output: verdict.Feedback, Resume: run.Follow}
	if !verdict.Refused() {
		if stop.Output, err = s.testMerged(ctx, round.Start); err != nil {
			return Outcome{}, err
		}
	}
	kept, err := s.repo.Reaches(ctx, round.Tip, s.ownBase())
	if err != nil {
		return Outcome{}, err
	}
	stop.Behind = !kept || slices.Contains(s.step.RefusedBy, merge.Gate.Name)
	if round.At != "" && round.Cause == run.Recheck && stop.Behind {
		stop.Reason = fmt.Sprintf("`%s` has moved, and the pull request now conflicts with it.", s.r.Setup.BaseBranch)
	}
	if round.HasFragment, err = s.addsFragment(ctx, round.Start); err != nil {
		return Outcome{}, err
	}
	round.Head = round.Start
	outcome, err := s.report(ctx)
	outcome.End = true
	if round.Verdict.Refused() {
		outcome.Refused, outcome.Final, outcome.Stop = true, true, stop
	}
	return outcome, err
}
