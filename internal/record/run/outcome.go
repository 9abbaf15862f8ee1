package run

import "time"

// Outcome is how a step ended. A step that passed has no outcome, and the pipeline's edges then say what follows.
type Outcome interface{ isOutcome() }

// Goto continues at a node, whatever the edges say.
type Goto struct{ Node string }

// End accepts the run, whatever the edges say.
type End struct{}

// Pause waits for a person or for other work.
type Pause struct {
	For Wait
	// Resume is the node that follows the wait, if not the node that paused.
	Resume string
}

// Failure follows the node's on_failure edges.
type Failure struct {
	// Stop says why the run ends if no edge leads on.
	Stop Stop
	// Refused is set when the failure is a gate's verdict.
	Refused bool
	// Final forbids every edge.
	Final bool
}

// Outage is a transient error. The same node is tried again later, at no cost to the pipeline's budgets.
type Outage struct {
	// Reason is shown to everyone.
	Reason string
	// Cause is the error, which only the operator is shown.
	Cause string
	// RetryAfter is the least time to wait.
	RetryAfter time.Duration
}

func (Goto) isOutcome()     {}
func (End) isOutcome()      {}
func (Pause) isOutcome()    {}
func (*Failure) isOutcome() {}
func (Outage) isOutcome()   {}
