// Package envelope holds the typed answers that agents give.
//
// An envelope is a claim, never evidence: it is checked against its schema and
// then only tells code where to look.
package envelope

import "strings"

// Plan is the planner's proposal. Once approved it fixes the scope and the proofs.
type Plan struct {
	Summary       string       `json:"summary" jsonschema:"The change in one sentence, fit to be a pull request's title."`
	Restatement   string       `json:"restatement,omitempty" jsonschema:"The task in your own words, so that a misunderstanding shows before work starts."`
	Steps         []string     `json:"steps" jsonschema:"What will be done, in order."`
	Risks         []string     `json:"risks,omitempty" jsonschema:"What could go wrong or surprise a user."`
	Writes        []string     `json:"writes" jsonschema:"Every file that may change, tests included: paths or globs from the repository's root."`
	Criteria      []Criterion  `json:"criteria" jsonschema:"What counts as done."`
	Questions     []string     `json:"questions,omitempty" jsonschema:"Questions that must be answered before anything can be planned. The run waits for answers."`
	NoChange      string       `json:"no_change,omitempty" jsonschema:"Why nothing needs to change, if so. The run ends with this reason."`
	ChangesTests  []TestChange `json:"changes_tests,omitempty" jsonschema:"Existing tests that may be edited, deleted or skipped."`
	ChangesRunner []string     `json:"changes_runner,omitempty" jsonschema:"Files whose scripts or test runner settings may change. The old settings still judge this run."`
	Toolchain     string       `json:"toolchain,omitempty" jsonschema:"Only for a project with no tests yet: go, node, vitest, jest, pytest or cargo."`
	Kind          string       `json:"kind,omitempty" jsonschema:"What sort of work this is."`
	Size          string       `json:"size,omitempty" jsonschema:"Large work needs design choices or touches many parts."`
	Options       []Option     `json:"options,omitempty" jsonschema:"The approaches that were weighed."`
	Spec          string       `json:"spec,omitempty" jsonschema:"The behaviour to build, as a written specification in Markdown."`
	Version       string       `json:"version,omitempty" jsonschema:"Only for a release: its tag, such as v1.4.0."`
}

// Option is one approach that the planner weighed.
type Option struct {
	Name     string `json:"name"`
	TradeOff string `json:"trade_off"`
	Chosen   bool   `json:"chosen,omitempty"`
}

// The priorities of a criterion. Only an unproved Must refuses a change.
const (
	Must   = "must"
	Should = "should"
)

// The ways in which a criterion is proved.
const (
	RedGreen   = "red-green"
	Preserved  = "preserved"
	Covers     = "covers"
	Stable     = "stable"
	Manual     = "manual"
	GatePrefix = "gate:"
)

// Criterion is one thing that counts as done.
type Criterion struct {
	ID       string `json:"id" jsonschema:"C1, C2, …"`
	Text     string `json:"text" jsonschema:"One behaviour that can be observed."`
	Priority string `json:"priority"`
	Proof    string `json:"proof,omitempty" jsonschema:"red-green (the default), preserved, covers, stable, gate:NAME or manual."`
	Runs     int    `json:"runs,omitempty" jsonschema:"For the stable proof: how many passes in a row. The default is 10."`
}

// ProvedBy returns the criterion's proof, with the default filled in.
func (c Criterion) ProvedBy() string {
	switch {
	case c.Priority == Manual:
		return Manual
	case c.Proof == "":
		return RedGreen
	}
	return c.Proof
}

// NeedsTests reports whether the proof rests on tests that the tester names.
func (c Criterion) NeedsTests() bool {
	return c.ProvedBy() != Manual && !strings.HasPrefix(c.Proof, GatePrefix)
}

// What a TestChange permits. Each includes editing.
const (
	Edit   = "edit"
	Delete = "delete"
	Skip   = "skip"
)

// TestChange permits a change to existing tests.
type TestChange struct {
	Test   string `json:"test" jsonschema:"A test, a parent test, a file or a glob."`
	Reason string `json:"reason"`
	Action string `json:"action,omitempty" jsonschema:"The default is edit. A renamed test is deleted."`
}
