package step

import "proofmill/internal/record/run"

// CountRepeatedFailure tells agents of a failure. Two agents may hear of it; if it then stands on the same tree, the run ends.
func (v *Visit) CountRepeatedFailure(outcome *run.Failure, tree string, tell map[string]string) *run.Failure {
	round, failure := v.Run.Round(), v.Run.Node+" "+tree+" "+outcome.Stop.Reason
	if round.LastFailure != failure {
		round.LastFailure, round.Repeats = failure, 0
	}
	v.Run.Tell = tell
	round.Repeats++
	if round.Repeats > 2 {
		outcome.Final = true
		outcome.Stop.Reason += " The agent was told, and changed nothing."
	}
	return outcome
}
