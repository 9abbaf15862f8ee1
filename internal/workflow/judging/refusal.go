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
	"proofmill/internal/workflow/feedback"
	"proofmill/internal/workflow/render"
)

// Refuse offers an amendment if that would settle the refusal, and otherwise sends the work back.
func (j Judge) Refuse(ctx context.Context, verdict judge.Verdict, told feedback.Feedback) (run.Outcome, error) {
	round := j.Run.Round()
	if len(told.Undeclared) > 0 {
		diff, byTester, err := j.editedTests(ctx)
		if err != nil {
			return nil, err
		}
		if outcome, amended, err := j.Amender.Amend(ctx, run.Amendment{ChangesTests: told.Undeclared, Diff: diff, Requested: byTester}); amended || err != nil {
			return outcome, err
		}
	}
	tell := map[string]string{"": told.Builder, envelope.Tester: cmp.Or(told.Tester, "A must criterion has no test named for it.")}
	round.Rechecking = told.Blame == feedback.HeldOutFails
	outcome, err := j.SendBack(verdict, told.Builder, tell)
	if err != nil {
		return nil, err
	}
	if told.Blame == feedback.HollowTests {
		outcome.Stop.Resume = j.Run.Setup.Pipeline.Playing(envelope.Tester)
	}
	if slices.Contains(j.Record.RefusedBy, merge.Gate.Name) { // no agent can mend this from the old base
		outcome.Final, outcome.Stop.Resume = true, run.Rebase
		outcome.Stop.Remedy = "A retry merges the base's tip into the work and resolves the conflict."
	}
	return outcome, nil
}

// editedTests also reports whether the tester made every one of the edits.
func (j Judge) editedTests(ctx context.Context) (diff string, byTester bool, err error) {
	round := j.Run.Round()
	changes, err := j.Dir.Repo.Changes(ctx, round.Base, round.Candidate)
	paths, byTester := []string{"--"}, true
	for _, change := range changes {
		if change.Old.Blob != "" && (j.Dir.Bench.Paths().IsTest(change.Path) || j.Dir.EditsInline(ctx, change, j.Dir.Bench.Paths().ChangesInline)) {
			paths, byTester = append(paths, change.Path), byTester && slices.Contains(round.TesterFiles, change.New)
		}
	}
	if err != nil || len(paths) == 1 {
		return "", false, err
	}
	diff, err = j.Dir.Repo.Diff(ctx, round.Base, round.Candidate, paths...)
	return diff, byTester, err
}

// SendBack fails the node with what the gates saw, for whichever role the pipeline turns to.
func (j Judge) SendBack(verdict judge.Verdict, output string, texts map[string]string) (*run.Failure, error) {
	tell := map[string]string{}
	for role, text := range texts {
		var err error
		if tell[role], err = render.Note("refused", j.Journal.Redact(text)); err != nil {
			return nil, err
		}
	}
	reason := "Refused by `" + strings.Join(j.Record.RefusedBy, "`, `") + "`."
	return j.CountRepeatedFailure(&run.Failure{Refused: true, Stop: run.Stop{Reason: reason, Remedy: j.testersExcuse(), Output: output}}, verdict.Tree, tell), nil
}

// testersExcuse is what a tester said that left a criterion with no test. With tests held
// out the words could reveal those tests.
func (j Judge) testersExcuse() string {
	said := pipeline.Text(j.Run.Outputs[j.Run.Setup.Pipeline.Playing(envelope.Tester)]["summary"])
	if said == "" || !j.untested() || len(j.Run.Round().HeldOut)+len(j.Run.Round().HeldOutTests) > 0 {
		return ""
	}
	return "The tester named no test for a criterion, and said: “" + usertext.Clip(said, 1000) + "”"
}
