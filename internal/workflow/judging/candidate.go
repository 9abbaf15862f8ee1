package judging

import (
	"cmp"
	"context"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/git"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/render"
	"proofmill/internal/workflow/step"
)

// MakeCandidate makes the exact commit that will be published if it passes.
func (j Judge) MakeCandidate(ctx context.Context) (run.Outcome, error) {
	round := j.Run.Round()
	if _, err := j.Dir.Workbench(ctx); err != nil {
		return nil, err
	}
	tree, err := j.Dir.WithHeldOut(ctx)
	if err != nil {
		return nil, err
	}
	start, err := j.Dir.Repo.Tree(ctx, round.Start)
	if err != nil {
		return nil, err
	}
	if tree == start && round.Merging == "" {
		outcome := j.NothingToChange(cmp.Or(round.Summary, "the agents left every file as it was."))
		outcome.Stop.Resume = j.Run.Setup.Pipeline.Playing(envelope.Builder)
		return outcome, nil
	}
	if err := render.CheckSubject(j.Run, j.Run.Approved().Body); err != nil && round.Number == 1 { // the base has changed the pattern since
		outcome := step.GiveUp("The plan's summary no longer matches the repository's `commit.pattern`.", "", err.Error())
		outcome.Stop.Resume = run.Prepare
		return outcome, nil
	}
	message, err := j.Dir.CommitMessage(ctx)
	if err != nil {
		return nil, err
	}
	if round.HasFragment, err = j.Dir.AddsFragment(ctx, tree); err != nil {
		return nil, err
	}
	round.Candidate, err = j.Dir.Author(ctx, git.Commit{Tree: tree, Parents: j.Dir.Parents(), Message: message})
	return nil, err
}
