package node

import (
	"context"
	"slices"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/git"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/convention"
)

// allowFragment lets a plan that changes source add the changelog fragment that the repository expects.
func (s *Session) allowFragment(plan *run.Plan) {
	folder := s.r.Setup.Fragments.Folder
	named := slices.ContainsFunc(plan.Body.Writes, func(pattern string) bool {
		return pattern == folder || convention.IsFragment(folder, pattern)
	})
	if folder != "" && plan.WritesSource && !named && !s.r.Setup.Config.IsProtected(folder+"/x") {
		plan.Body.Writes = append(plan.Body.Writes, folder+"/*")
	}
}

func (s *Session) addsFragment(ctx context.Context, commit string) (bool, error) {
	folder := s.r.Setup.Fragments.Folder
	if folder == "" {
		return false, nil
	}
	changes, err := s.repo.Changes(ctx, s.r.Round().Base, commit)
	return slices.ContainsFunc(changes, func(change git.Change) bool {
		return change.Old.Blob == "" && convention.IsFragment(folder, change.Path)
	}), err
}

// askForFragment sends the builder back once. Not every change needs one, so it may then decline.
func (s *Session) askForFragment(ctx context.Context) (Outcome, error) {
	round, fragments := s.r.Round(), s.r.Setup.Fragments
	expected := fragments.Folder != "" && round.Number == 1 && s.r.Approved().WritesSource && !s.r.Setup.Config.IsProtected(fragments.Folder+"/x")
	if !expected || round.AskedFragment || s.node().Role != envelope.Builder || s.r.Tell[envelope.Tester] != "" {
		return Outcome{}, nil
	}
	if added, err := s.addsFragment(ctx, round.Work); added || err != nil {
		return Outcome{}, err
	}
	round.AskedFragment, s.step.Summary = true, "The change has no changelog fragment yet."
	return Outcome{Goto: s.r.Node}, s.note(envelope.Builder, "no-fragment", fragments)
}
