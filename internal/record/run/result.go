package run

import (
	"proofmill/forge"
	"proofmill/internal/agent/envelope"
	"proofmill/internal/judge"
)

// StepResult is all that came of one visit to a node.
type StepResult struct {
	Outcome Outcome
	// Repo has the repository's current name.
	Repo forge.Repo
	// Progress is nil when the step left nothing to keep.
	Progress *Progress
	// Reported is set when evidence was signed for a commit on the forge.
	Reported bool
	// Gates are the results of the gates that the step ran.
	Gates []judge.Result
}

// AsideResult is all that came of an aside.
type AsideResult struct {
	// Trouble says why the aside could not be done.
	Trouble string
	// Transient is set when a later try may go better.
	Transient bool
	// Commit is the commit that was read.
	Commit string
	Answer envelope.Report
	// Ref is where the patch was pushed.
	Ref string
	// Patch is the patch's text, if that is short.
	Patch string

	// Step is set if an agent was called.
	Step *Step
	// Spent is the run's new total.
	Spent Spend
	// Calls counts the calls of each role.
	Calls map[string]int
}

// RetestResult is all that came of a retest. With no field set, the retest could not be done.
type RetestResult struct {
	// Round is the published round with the new tip, if its verdict holds there too.
	Round *Round
	// Outdated is set when the verdict does not hold on the new tip, so that the commit must be judged again.
	Outdated bool
}
