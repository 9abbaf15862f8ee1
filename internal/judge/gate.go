package judge

import "context"

// Stage orders gates by cost. A blocking failure in one stage leaves the later ones out.
type Stage int

// The stages.
const (
	// Reading gates look only at git.
	Reading Stage = iota
	// Checking gates run a command that is cheaper than the suite.
	Checking
	// Running gates run tests.
	Running
	// Probing gates need a change that already works.
	Probing
)

// Gate is one check. It returns its result, and writes nothing that another gate can see.
type Gate struct {
	Name  string
	Stage Stage
	// Advisory gates block nothing, unless a pipeline says otherwise.
	Advisory bool
	// Required gates must have judged whatever is published.
	Required bool
	// Own is set on the gates that the repository's config asks for, and on the checks that it declares elsewhere.
	Own bool
	// Breakable is set when someone else's commit, merged with the change, could fail it.
	Breakable bool

	// Run judges the change. An error is trouble with the machine; whatever the change does is a result.
	Run func(context.Context, *Pass) (Result, error)
	// Screen, if set, runs with the reading gates. If it fails, that is the gate's result.
	Screen func(context.Context, *Pass) (Result, error)
	// Sample, if set, runs a small part of the gate's work ahead of its stage, unless the change is refused by then.
	// If it fails, that is the gate's result, and the stage is left out.
	Sample func(context.Context, *Pass) (Result, error)
	// Ahead, if set, starts beside the first gate of its stage, to have ready what Run will ask for.
	Ahead func(context.Context, *Pass)
}
