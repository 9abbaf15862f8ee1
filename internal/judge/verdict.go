package judge

import "slices"

// Verdict is what a set of gates saw on one tree.
type Verdict struct {
	Tree     string     `json:"tree"`
	Results  []Result   `json:"gates"`
	LeftOut  []Omission `json:"left_out,omitempty"`
	Criteria []Proof    `json:"criteria,omitempty"`
	// Suite counts the full suite on the head; nil if it did not run or names no tests.
	Suite *Counts `json:"suite,omitempty"`
	// Excused names the failing tests that do not count against the change, and Excuses says why.
	Excused []string `json:"excused,omitempty"`
	Excuses []Excuse `json:"excuses,omitempty"`
	// NotRun are the projects and files whose tests are no part of the suite.
	NotRun       []string     `json:"not_run,omitempty"`
	Dependencies []Dependency `json:"dependencies,omitempty"`
	// Lines accounts for the changed lines of source.
	Lines *Lines `json:"lines,omitempty"`

	// Feedback is what the builder is told: findings and the runner's own
	// output, with nothing from or about a held-out test but its criterion.
	Feedback string `json:"-"`
	// HeldOutFailure is set when only held-out tests failed: the failure, for the tester.
	HeldOutFailure string `json:"-"`
	// HollowTests is set when tests that cannot fail stand against the change: what was seen, for the tester.
	HollowTests string `json:"-"`
	// TesterFindings is set when all that fails is the repository's own gates, in the tester's files: those findings.
	TesterFindings string `json:"-"`
	// Undeclared is set when all that stands against the change is existing
	// tests that it edited, and that pass as edited but not in their base
	// versions. A person may approve them as an amendment.
	Undeclared []TestChange `json:"-"`
}

// Refused reports whether a blocking gate failed.
func (v Verdict) Refused() bool { return slices.ContainsFunc(v.Results, Result.Blocks) }

// Grade is a verdict in one word.
type Grade string

// The grades. Review means that nothing is broken, but a person must look.
const (
	Clean   Grade = "clean"
	Review  Grade = "review"
	Refused Grade = "refused"
)

// Grade is never changed by an advisory gate.
func (v Verdict) Grade() Grade {
	switch {
	case v.Refused():
		return Refused
	case slices.ContainsFunc(v.Results, func(r Result) bool { return r.Status == Unverified && !r.Advisory }):
		return Review
	}
	return Clean
}

// Omission says why a gate was left out: it had nothing to judge, or an earlier one failed.
type Omission struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// Proof is how one criterion stands.
type Proof struct {
	Criterion
	Status Status      `json:"status"`
	Note   string      `json:"note,omitempty"` // why it is not proved
	Tests  []ProofTest `json:"tests,omitempty"`
	// Code is where the tests caught a fault, as path:line.
	Code []string `json:"code,omitempty"`
	// Fails says how the tests were seen to fail with the new code loaded, as in "with wrong results from sum".
	Fails string `json:"fails,omitempty"`

	// Doubted is set when the tests went from red to green and still prove nothing, and Hollow when they are to blame for that.
	Doubted bool `json:"-"`
	Hollow  bool `json:"-"`
	// At is the code that raised the doubt.
	At Place `json:"-"`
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

// Excuse is a failure that proves nothing.
type Excuse struct {
	Test  string `json:"test"`
	Error string `json:"error"`
	// Reason is empty for a failure of the base itself.
	Reason string `json:"reason,omitempty"`
}

// Dependency is a package that the change adds, moves or drops.
type Dependency struct {
	Manifest string `json:"manifest"`
	Name     string `json:"name"`
	From     string `json:"from,omitempty"`
	To       string `json:"to,omitempty"`
}
