package envelope

import (
	"slices"

	"proofmill/internal/judge"
)

// Tests is the tester's answer.
type Tests struct {
	Summary      string           `json:"summary" jsonschema:"What the builder should know of your tests. Say nothing of what the held-out ones try."`
	Criteria     []CriterionTests `json:"criteria" jsonschema:"The tests that prove each criterion."`
	HeldOutTests []string         `json:"held_out_tests,omitempty" jsonschema:"Names of new tests that code cuts out of the builder's copy of their file."`
	HeldOut      []string         `json:"held_out,omitempty" jsonschema:"New test files that the builder never sees."`
	Needs        []Need           `json:"needs_files,omitempty" jsonschema:"Files outside the plan's writes that the work cannot do without. A person is asked."`

	NewCriteria  []judge.Criterion  `json:"new_criteria,omitempty" jsonschema:"Only when a review asks for behaviour that no criterion covers. One with the id of an existing criterion replaces it."`
	ChangesTests []judge.TestChange `json:"changes_tests,omitempty" jsonschema:"Tests of the base that must change and that the plan does not list. Make the edits too."`
	Untestable   []Untestable       `json:"untestable,omitempty" jsonschema:"Criteria that no test can prove. A person is asked to judge them instead."`
	GateDisputes []GateDispute      `json:"gate_disputes,omitempty" jsonschema:"Gates whose refusal you believe is wrong. They still fail; a person reads your reason."`

	Dropped []Dropped `json:"drops_criteria,omitempty" jsonschema:"Only in a follow-up: criteria that its request has made wrong or pointless."`
	Suffice bool      `json:"tests_suffice,omitempty" jsonschema:"Only in a follow-up that asks for nothing but tests. No builder is called, and summary is the commit message."`
	Replies []Reply   `json:"replies,omitempty" jsonschema:"Only with tests_suffice, if the request has numbered comments: your answer to each."`
}

// Dropped is the tester's reason why a criterion no longer applies.
type Dropped struct {
	ID     string `json:"id"`
	Reason string `json:"reason"`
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
	Disputes []Dispute `json:"disputes,omitempty" jsonschema:"The tester's tests that you believe are wrong. They go back to the tester."`
	Needs    []Need    `json:"needs_files,omitempty" jsonschema:"Files outside the plan's writes that the work cannot do without. A person is asked."`
	Blocked  string    `json:"blocked,omitempty" jsonschema:"Why the plan cannot work, if so. The run stops and a person reads this."`

	GateDisputes []GateDispute `json:"gate_disputes,omitempty" jsonschema:"Gates whose refusal you believe is wrong. They still fail; a person reads your reason."`

	Notes    []string  `json:"notes,omitempty" jsonschema:"What a reviewer should know and the diff does not show, such as a choice that you made."`
	Outdated []string  `json:"outdated,omitempty" jsonschema:"The ids of the risks and notes in your prompt that no longer hold, such as R1 or N2."`
	Sections []Section `json:"sections,omitempty" jsonschema:"Only if you are given headings of the pull request's template: your text for each."`
	Replies  []Reply   `json:"replies,omitempty" jsonschema:"Only if the request has numbered comments: your answer to each."`
}

// Section is the builder's text for one heading of the repository's pull request template.
type Section struct {
	Heading string `json:"heading"`
	Text    string `json:"text"`
}

// Reply is the builder's answer to a reviewer's comment on a line.
type Reply struct {
	Comment int64  `json:"comment" jsonschema:"The comment's number."`
	Text    string `json:"text" jsonschema:"What you did about it, or why you did not."`
}

// Dispute is the builder's objection to a test.
type Dispute struct {
	Test   string `json:"test"`
	Reason string `json:"reason"`
}

// GateDispute is an agent's objection to a gate's refusal.
type GateDispute struct {
	Gate   string `json:"gate"`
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
	ForTester  []Remark `json:"for_tester,omitempty" jsonschema:"What must change in the tests, which the builder may not touch."`
	Remarks    []Remark `json:"remarks,omitempty" jsonschema:"What a maintainer may want to know, and you would not block a merge on."`
}

// AllObjections lists what must change, whoever must change it.
func (r Review) AllObjections() []Remark { return slices.Concat(r.Objections, r.ForTester) }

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
