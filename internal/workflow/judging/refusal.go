package judging

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates/merge"
	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
	"proofmill/internal/text/usertext"
	"proofmill/internal/workflow/render"
)

func (j Judge) Refuse(ctx context.Context, verdict judge.Verdict) (run.Outcome, error) {
	round := j.Run.Round()
	if len(verdict.Undeclared) > 0 {
		diff, err := j.editedTests(ctx)
		if err != nil {
			return nil, err
		}
		if outcome, amended, err := j.Amender.Amend(ctx, run.Amendment{ChangesTests: verdict.Undeclared, Diff: diff}); amended || err != nil {
			return outcome, err
		}
	}
	tell := map[string]string{"": verdict.Feedback, envelope.Tester: verdict.HeldOutFailure}
	round.Rechecking = verdict.HeldOutFailure != ""
	if !round.Rechecking {
		tell[envelope.Tester] = cmp.Or(verdict.HollowTests, verdict.TesterFindings, "A must criterion has no test named for it.")
	}
	outcome, err := j.SendBack(verdict, tell)
	if err != nil {
		return nil, err
	}
	if verdict.HollowTests != "" {
		outcome.Stop.Resume = j.Run.Setup.Pipeline.Playing(envelope.Tester)
	}
	if slices.Contains(j.Record.RefusedBy, merge.Gate.Name) { // no agent can mend this from the old base
		outcome.Final, outcome.Stop.Resume = true, run.Rebase
		outcome.Stop.Remedy = "A retry merges the base's tip into the work and resolves the conflict."
	}
	return outcome, nil
}

func (j Judge) editedTests(ctx context.Context) (string, error) {
	round := j.Run.Round()
	changes, err := j.Dir.Repo.Changes(ctx, round.Base, round.Candidate)
	paths := []string{"--"}
	for _, change := range changes {
		if change.Old.Blob != "" && (j.Dir.Bench.Paths().IsTest(change.Path) || j.Dir.EditsInline(ctx, change, j.Dir.Bench.Paths().ChangesInline)) {
			paths = append(paths, change.Path)
		}
	}
	if err != nil || len(paths) == 1 {
		return "", err
	}
	return j.Dir.Repo.Diff(ctx, round.Base, round.Candidate, paths...)
}

// SendBack fails the node with what the gates saw, for whichever role the pipeline turns to.
func (j Judge) SendBack(verdict judge.Verdict, feedback map[string]string) (*run.Failure, error) {
	tell := map[string]string{}
	for role, text := range feedback {
		var err error
		if tell[role], err = render.Note("refused", j.Journal.Redact(text)); err != nil {
			return nil, err
		}
	}
	reason := "Refused by `" + strings.Join(j.Record.RefusedBy, "`, `") + "`."
	return j.CountRepeatedFailure(&run.Failure{Refused: true, Stop: run.Stop{Reason: reason, Remedy: j.testersExcuse(), Output: verdict.Feedback}}, verdict.Tree, tell)
}

// testersExcuse is what a tester said that left a criterion with no test. With tests held out it could give them away.
func (j Judge) testersExcuse() string {
	said := pipeline.Text(j.Run.Outputs[j.Run.Setup.Pipeline.Playing(envelope.Tester)]["summary"])
	if said == "" || !j.untested() || len(j.Run.Round().HeldOut) > 0 {
		return ""
	}
	return "The tester named no test for a criterion, and said: “" + usertext.Clip(said, 1000) + "”"
}
