package step

import (
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/render"
)

// CountRepeatedFailure tells agents of a failure. The second identical failure adds a warning, and the third ends the run.
func (v *Visit) CountRepeatedFailure(outcome *run.Failure, tree string, tell map[string]string) (*run.Failure, error) {
	round, failure := v.Run.Round(), v.Run.Node+" "+tree+" "+outcome.Stop.Reason
	if round.LastFailure != failure {
		round.LastFailure, round.Repeats = failure, 0
	}
	v.Run.Tell = tell
	round.Repeats++
	if round.Repeats > 2 {
		outcome.Final = true
		outcome.Stop.Reason += " It failed the same way three times with no change in the diff."
	}
	if round.Repeats == 1 {
		return outcome, nil
	}
	rule, err := render.Note("repeated", nil)
	for role := range tell {
		tell[role] += "\n\n" + rule
	}
	return outcome, err
}
