package role

import (
	"context"
	"slices"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/convention"
)

// allowFragment lets a plan that changes source add the changelog fragment that the repository expects.
func (s *Play) allowFragment(plan *run.Plan) {
	folder := s.Run.Setup.Fragments.Folder
	named := slices.ContainsFunc(plan.Body.Writes, func(pattern string) bool {
		return pattern == folder || convention.IsFragment(folder, pattern)
	})
	if folder != "" && plan.WritesSource && !named && !s.Run.Setup.Config.IsProtected(folder+"/x") {
		plan.Body.Writes = append(plan.Body.Writes, folder+"/*")
	}
}

// askForFragment sends the builder back once. Not every change needs a fragment, so the builder may then decline.
func (s *Play) askForFragment(ctx context.Context) (run.Outcome, error) {
	round, fragments := s.Run.Round(), s.Run.Setup.Fragments
	expected := fragments.Folder != "" && round.Number == 1 && s.Run.Approved().WritesSource && !s.Run.Setup.Config.IsProtected(fragments.Folder+"/x")
	if !expected || round.AskedFragment || s.Node().Role != envelope.Builder || s.Run.Tell[envelope.Tester] != "" {
		return nil, nil
	}
	if added, err := s.Dir.AddsFragment(ctx, round.Work); added || err != nil {
		return nil, err
	}
	round.AskedFragment, s.Record.Summary = true, "The change has no changelog fragment yet."
	return run.Goto{Node: s.Run.Node}, s.Note(envelope.Builder, "no-fragment", fragments)
}
