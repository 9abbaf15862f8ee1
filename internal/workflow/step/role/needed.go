package role

import (
	"context"
	"slices"

	"proofmill/forge"
	"proofmill/internal/agent/envelope"
	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/record/run"
)

// whyNotNeeded says why a role has no work at this node. It is empty if the role may have some.
func (s *Play) whyNotNeeded(ctx context.Context, role string) (string, error) {
	switch round := s.Run.Round(); {
	case role == envelope.Tester && s.Run.Tell[role] == "":
		return s.whyNoTester(), nil
	case role == envelope.Builder && len(s.newsFor(role)) == 0:
		return s.whyNoBuilder(), nil
	case role == envelope.Reviewer && round.Cause == run.Review && round.Opinion == nil && len(s.Node().Outputs) == 0:
		changes, err := s.Dir.Repo.Changes(ctx, round.Start, round.Work)
		if len(changes) > 0 && !slices.ContainsFunc(changes, func(c git.Change) bool { return !s.Dir.Bench.Paths().IsDoc(c.Path) }) {
			return "Only docs changed, as a person asked.", nil
		}
		return "", err
	}
	return "", nil
}

func (s *Play) whyNoTester() string {
	plan, round := s.Run.Approved(), s.Run.Round()
	onCode := func(remark forge.Comment) bool { return !s.Dir.Bench.Paths().IsDoc(remark.Thread.Path) }
	first := s.lastStep(func(step run.Step) bool { return step.Role == envelope.Tester }) == nil
	switch {
	case first && round.OnlyRemarks && !slices.ContainsFunc(round.Remarks, onCode):
		return "Every remark is on docs."
	case plan.DocsOnly, round.Cause != run.Review && !slices.ContainsFunc(plan.Body.Criteria, judge.Criterion.NeedsTests):
		return "No criterion needs a new test."
	}
	return ""
}

// whyNoBuilder leaves it to the gates to say whether finished work passes tests that were changed after it.
func (s *Play) whyNoBuilder() string {
	round := s.Run.Round()
	last := s.lastStep(func(step run.Step) bool { return step.Role != "" })
	if last == nil || last.Role != envelope.Tester {
		return ""
	}
	switch built := s.lastStep(func(step run.Step) bool { return step.Node == s.Run.Node && step.Role != "" }); {
	case built == nil && round.TestsSuffice:
		return "The request asks only for tests."
	case built != nil && !built.Failed:
		return "Only tests changed since the builder finished."
	}
	return ""
}

// lastStep is the round's latest step of some kind, or nil.
func (s *Play) lastStep(is func(run.Step) bool) *run.Step {
	for i, step := range slices.Backward(s.Run.Steps) {
		if step.Round == len(s.Run.Rounds) && is(step) {
			return &s.Run.Steps[i]
		}
	}
	return nil
}

// skip forgets the parts of a node's last envelope that would send the work round again.
func (s *Play) skip(role, why string) {
	s.Record.Summary = why
	delete(s.Run.Notes, role)
	for _, field := range []string{"disputes", "verdict"} {
		delete(s.Run.Outputs[s.Run.Node], field)
	}
}
