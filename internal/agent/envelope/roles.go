package envelope

import (
	"proofmill/internal/judge"
)

// Tests is the tester's answer.
type Tests struct {
	Summary  string           `json:"summary"`
	Criteria []CriterionTests `json:"criteria" jsonschema:"The tests that prove each criterion."`
	HeldOut  []string         `json:"held_out,omitempty" jsonschema:"New test files that the builder never sees."`
	Needs    []Need           `json:"needs_files,omitempty" jsonschema:"Files outside the plan's writes that the work cannot do without. A person is asked."`

	NewCriteria  []judge.Criterion  `json:"new_criteria,omitempty" jsonschema:"Only when a review asks for behaviour that no criterion covers. A person is asked."`
	ChangesTests []judge.TestChange `json:"changes_tests,omitempty" jsonschema:"Existing tests that must change and that the plan does not list. A person is asked."`
	Untestable   []Untestable       `json:"untestable,omitempty" jsonschema:"Criteria that no test can prove. A person is asked to judge them instead."`
}

// Untestable is the tester's reason why no test can prove a criterion.
type Untestable struct {
	ID     string `json:"id"`
	Reason string `json:"reason"`
}

// CriterionTests names the tests of one criterion.
type CriterionTests struct {
	ID    string   `json:"id"`
	Tests []string `json:"tests" jsonschema:"Each test's own name as its runner reports it, with or without its suite."`
}

// Work is the answer of a builder or a documenter.
type Work struct {
	Summary  string    `json:"summary" jsonschema:"What you changed and why, for the commit message."`
	Dispute  *Dispute  `json:"dispute,omitempty" jsonschema:"A test of the tester's that you believe is wrong. It goes back to the tester."`
	Disputes []Dispute `json:"disputes,omitempty" jsonschema:"As dispute, for several tests."`
	Needs    []Need    `json:"needs_files,omitempty" jsonschema:"Files outside the plan's writes that the work cannot do without. A person is asked."`
	Blocked  string    `json:"blocked,omitempty" jsonschema:"Why the plan cannot work, if so. The run stops and a person reads this."`
}

// Dispute is the builder's objection to a test.
type Dispute struct {
	Test   string `json:"test"`
	Reason string `json:"reason"`
}

// Need asks for a file outside the approved scope.
type Need struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Review is a reviewer's opinion.
type Review struct {
	Summary    string   `json:"summary"`
	Verdict    string   `json:"verdict"`
	Objections []Remark `json:"objections,omitempty" jsonschema:"What must change, most important first."`
}

// Report is a scout's answer.
type Report struct {
	Summary string   `json:"summary" jsonschema:"What you found, in Markdown."`
	Notes   []Remark `json:"notes,omitempty" jsonschema:"Places in the code. Each path and line is checked."`
}

// Remark is a comment on a place in the code.
type Remark struct {
	Topic string `json:"topic,omitempty" jsonschema:"A heading to group remarks under."`
	Path  string `json:"path,omitempty"`
	Line  int    `json:"line,omitempty"`
	Text  string `json:"text"`
}
