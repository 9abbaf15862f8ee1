// Package judge judges a commit.
//
// A verdict comes only from what this package read in git or ran in a fresh
// checkout, never from what an agent says it did. It names the tree that it
// was taken on and counts for no other. A gate that could not run has not passed.
package judge

import (
	"proofmill/internal/agent/envelope"
	"proofmill/internal/judge/testrun"
)

// Subject is what is judged. It is plain data, and goes into the evidence so
// that the gates can be run again from the published commit alone.
type Subject struct {
	// Base is the untouched commit that the change is measured from.
	Base string `json:"base"`
	// Head is the candidate, with its held-out tests.
	Head string `json:"head"`
	// Tip is the base branch's current commit, which Head must merge into.
	Tip string `json:"tip,omitempty"`

	Plan envelope.Plan `json:"plan"`
	// Proofs are the tests that the tester named for each criterion.
	Proofs []envelope.CriterionTests `json:"proofs,omitempty"`
	// TesterFiles maps each path that the tester wrote to its blob id then; empty if deleted.
	TesterFiles map[string]string `json:"tester_files,omitempty"`
	// HeldOut are the files of Head that the builder has not seen.
	HeldOut []string `json:"held_out,omitempty"`
	// Corrected is set once the tester has changed a held-out test after it failed.
	Corrected bool `json:"corrected,omitempty"`
	// Exempt are paths as a person with write access committed them; scope does not judge them.
	Exempt []string `json:"exempt,omitempty"`
}

// Status is what a gate or a proof came to.
type Status string

// The statuses. Unverified means that what is needed is missing on the base
// too, or that only a person can judge.
const (
	Passed     Status = "passed"
	Failed     Status = "failed"
	Unverified Status = "unverified"
)

// Severity is how much a finding weighs.
type Severity string

// The severities, spelled as check annotations spell them.
const (
	Failure Severity = "failure"
	Warning Severity = "warning"
	Notice  Severity = "notice"
)

// Finding is one thing that a gate saw.
type Finding struct {
	Gate     string   `json:"gate"`
	Severity Severity `json:"severity"`
	Path     string   `json:"path,omitempty"` // from the repository root; empty if about the whole change
	Line     int      `json:"line,omitempty"` // counted from 1; 0 if about the whole file
	Message  string   `json:"message"`
}

// Result is one gate's outcome.
type Result struct {
	Name     string    `json:"name"`
	Status   Status    `json:"status"`
	Advisory bool      `json:"advisory,omitempty"`
	Summary  string    `json:"summary"` // one plain sentence
	Findings []Finding `json:"findings"`
	// Commands are the executions that the result rests on.
	Commands []Execution `json:"commands,omitempty"`
	// Artifacts are files that the gate kept, such as screenshots.
	Artifacts []Artifact `json:"artifacts,omitempty"`
}

// Execution is one command that ran in the sandbox.
type Execution = testrun.Execution

// Artifact is a stored file.
type Artifact struct {
	Name   string `json:"name"`
	SHA256 string `json:"sha256"`
}

// Omission says why a gate was left out: it had nothing to judge, or an earlier one failed.
type Omission struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// Proof is how one criterion stands.
type Proof struct {
	envelope.Criterion
	Status Status      `json:"status"`
	Note   string      `json:"note,omitempty"` // why it is not proved
	Tests  []ProofTest `json:"tests,omitempty"`
	// Code is where the tests noticed a reverted hunk, as path:line.
	Code []string `json:"code,omitempty"`
}

// ProofTest is one test of a criterion. Before and After are short phrases
// for people: "failed by assertion", "did not build", "passed", "passed 10 times".
type ProofTest struct {
	Name    string `json:"name"`
	Path    string `json:"path,omitempty"`
	Before  string `json:"before"`
	After   string `json:"after"`
	HeldOut bool   `json:"held_out,omitempty"`
}

// Counts sums up one run of a suite.
type Counts struct {
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
}

// Dependency is a package that the change adds, moves or drops.
type Dependency struct {
	Manifest string `json:"manifest"`
	Name     string `json:"name"`
	From     string `json:"from,omitempty"`
	To       string `json:"to,omitempty"`
}

// Verdict is what a set of gates saw on one tree.
type Verdict struct {
	Tree     string     `json:"tree"`
	Results  []Result   `json:"gates"`
	LeftOut  []Omission `json:"left_out,omitempty"`
	Criteria []Proof    `json:"criteria,omitempty"`
	// Suite counts the full suite on the head; nil if it did not run or names no tests.
	Suite *Counts `json:"suite,omitempty"`
	// Excused are the failing tests that also fail on the base, or are listed as flaky.
	Excused      []string     `json:"excused,omitempty"`
	Dependencies []Dependency `json:"dependencies,omitempty"`

	// Feedback is what the builder is told: findings and the runner's own
	// output, with nothing from or about a held-out test but its criterion.
	Feedback string `json:"-"`
	// HeldOutFailure is set when only held-out tests failed: the failure, for the tester.
	HeldOutFailure string `json:"-"`
	// Undeclared is set when all that stands against the change is existing
	// tests that it edited, and that pass as edited but not in their base
	// versions. A person may approve them as an amendment.
	Undeclared []envelope.TestChange `json:"-"`
}

// Refused reports whether a blocking gate failed.
func (v Verdict) Refused() bool {
	for _, result := range v.Results {
		if result.Status == Failed && !result.Advisory {
			return true
		}
	}
	return false
}
