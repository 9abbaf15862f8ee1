package agent

import (
	"fmt"
	"time"

	"proofmill/internal/agent/proxy"
	"proofmill/internal/sandbox"
)

// Call is one task, or one correction, for an agent.
type Call struct {
	Role    string
	Attempt int
	// Prompt is complete on its own.
	Prompt string
	// FollowUp is sent instead of Prompt when Session can be resumed.
	FollowUp string
	// Session comes from an earlier Reply, in any Box on any machine.
	Session []byte
	// Schema is the envelope's JSON Schema.
	Schema   []byte
	Env      []string
	Services []sandbox.Service
	// Network is what the agent may reach besides its model.
	Network sandbox.Network
	Limit   Limit
	// Trace is called with events as they happen, one at a time and never after Run returns. It may be nil.
	Trace func(Event)
}

// Limit bounds one Call. A zero Time means the sandbox's limit; zero Tokens or USD means none.
type Limit struct {
	Time   time.Duration
	Tokens int64
	USD    float64
}

// Reply is what came of a Call. Usage is filled in even when Run fails.
type Reply struct {
	// Envelope is unchecked: it may be empty or malformed.
	Envelope []byte
	// Session is empty when the agent cannot resume.
	Session []byte
	Usage   Usage
}

// Usage is what the model proxy counted.
type Usage = proxy.Usage

// The kinds of Event.
const (
	EventText    = "text"
	EventTool    = "tool"
	EventResult  = "result"
	EventUsage   = "usage"
	EventRefused = "refused"
	EventWarning = "warning"
	EventLog     = "log"
)

// Event is one entry for the trace, already redacted.
type Event struct {
	Kind string
	Text string
	// Usage is the cost of one model call. A Reply's usage is the sum over its events.
	Usage Usage
}

// BusyError is a rate limit, overload or outage that outlasted a few short retries.
type BusyError = proxy.BusyError

// LimitError says that the agent was stopped at a limit.
type LimitError struct {
	// What names the limit: time, tokens, money, memory, processes, disk or output.
	What string
	// Unpriced explains a limit on money that a model of unknown price helped to reach.
	Unpriced string
}

func (e *LimitError) Error() string { return "the agent reached its limit on " + e.What }

// ExitError says that the agent failed by itself. Output is the end of what it said, redacted.
type ExitError struct {
	Code   int
	Output string
}

func (e *ExitError) Error() string {
	if e.Output == "" {
		return fmt.Sprintf("the agent exited with status %d", e.Code)
	}
	return fmt.Sprintf("the agent exited with status %d: %s", e.Code, e.Output)
}
