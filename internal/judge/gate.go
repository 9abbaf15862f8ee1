package judge

import "context"

// Stage orders gates by cost. A blocking failure in one stage leaves the later stages out.
type Stage int

const (
	// Reading gates look only at git.
	Reading Stage = iota
	// Linting gates run a command that is cheaper than the suite.
	Linting
	// Sampling gates run a small part of the suite.
	Sampling
	// Running gates run tests.
	Running
	// Probing gates need a change that already works.
	Probing
)

// Gate judges one property of a change. It returns its result, and writes nothing that another gate can see.
type Gate struct {
	Name  string
	Stage Stage
	// Advisory gates block nothing, unless a pipeline says otherwise.
	Advisory bool
	// Required gates must have judged whatever is published.
	Required bool
	// Own is set on the gates that the repository asks for, in its config or through its linters' settings.
	Own bool
	// Breakable is set when someone else's commit, merged with the change, could fail the gate.
	Breakable bool
	// FailFast marks a cheap part of a later gate that has the same name. Only a failure is recorded, and it stands for the whole gate.
	FailFast bool

	// Needs are the slow facts that Run asks for. They start with the gate's stage, beside the other gates' work.
	Needs []Need
	// Run judges the change. An error is trouble with the machine; whatever the change does is a result.
	Run func(context.Context, *Pass) (Result, error)
}
