// Package envelope holds the typed answers that agents give.
//
// An envelope is a claim, never evidence: it is checked against its schema and
// then only tells code where to look.
package envelope

import "proofmill/internal/judge"

// Plan is the planner's proposal. Once approved it fixes the scope and the proofs.
type Plan struct {
	Summary       string             `json:"summary" jsonschema:"The change in one sentence, fit to be a pull request's title."`
	Restatement   string             `json:"restatement,omitempty" jsonschema:"The task in your own words, so that a misunderstanding shows before work starts."`
	Cause         string             `json:"cause,omitempty" jsonschema:"What is wrong or missing in the code today, and why. It goes into the pull request."`
	Steps         []string           `json:"steps" jsonschema:"What will be done, in order."`
	Risks         []string           `json:"risks,omitempty" jsonschema:"What could go wrong or surprise a user."`
	Writes        []string           `json:"writes" jsonschema:"Every file that may change, tests included: paths or globs from the repository's root."`
	Criteria      []judge.Criterion  `json:"criteria" jsonschema:"What counts as done."`
	Questions     []string           `json:"questions,omitempty" jsonschema:"Questions that must be answered before anything can be planned. The run waits for answers."`
	NoChange      string             `json:"no_change,omitempty" jsonschema:"Why nothing needs to change, if so. The run ends with this reason."`
	ChangesTests  []judge.TestChange `json:"changes_tests,omitempty" jsonschema:"Existing tests that may be edited, deleted or skipped."`
	ChangesRunner []string           `json:"changes_runner,omitempty" jsonschema:"Files whose scripts or test runner settings may change. The old settings still judge this run."`
	Toolchain     string             `json:"toolchain,omitempty" jsonschema:"Only for a project with no tests yet: go, node, vitest, jest, pytest or cargo."`
	Kind          string             `json:"kind,omitempty" jsonschema:"What sort of work this is."`
	Size          string             `json:"size,omitempty" jsonschema:"Large work needs design choices or touches many parts."`
	Options       []Option           `json:"options,omitempty" jsonschema:"The approaches that were weighed."`
	Spec          string             `json:"spec,omitempty" jsonschema:"The behaviour to build, as a written specification in Markdown."`
	Version       string             `json:"version,omitempty" jsonschema:"Only for a release: its tag, such as v1.4.0."`
}

// Option is one approach that the planner weighed.
type Option struct {
	Name     string `json:"name"`
	TradeOff string `json:"trade_off"`
	Chosen   bool   `json:"chosen,omitempty"`
}
