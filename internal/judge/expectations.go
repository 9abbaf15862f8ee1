package judge

import (
	"maps"
	"slices"
	"strings"

	"proofmill/internal/lang/testresult"
)

// Expectations are what a change may do, and what it claims.
type Expectations struct {
	// Inferred is set when the expectations were read from the diff, and nobody approved them.
	// What would need approval is then shown for review, and not refused.
	Inferred bool
	// Writes are globs of the files that may change.
	Writes []string
	// Criteria are the change's claims.
	Criteria []Criterion
	// Tests names each criterion's tests, by the criterion's ID.
	Tests map[string][]string
	// TestChanges are the existing tests that may change.
	TestChanges []TestChange
	// RunnerChanges are globs of the test runner's settings that may change.
	RunnerChanges []string

	// TesterFiles maps each path that the tester wrote to its blob id then; empty if deleted.
	TesterFiles map[string]string
	// TesterInline has, for each source file in TesterFiles, the digests of the inline tests that must stay as they are.
	TesterInline map[string][]string
	// HeldOut are the files that the builder has not seen.
	HeldOut []string
	// HeldOutTests has, by file, the tests that were cut out of what the builder saw of it.
	HeldOutTests map[string][]string
	// Corrected is set once the tester has changed a held-out test after it failed.
	Corrected bool
	// Exempt are paths as a person with write access committed them.
	Exempt []string
}

// UndeclaredSeverity is the severity of something that the change does without approval.
func (e Expectations) UndeclaredSeverity() Severity {
	if e.Inferred {
		return Warning
	}
	return Failure
}

// IsHeldOut reports whether the builder has not seen a file.
func (e Expectations) IsHeldOut(file string) bool { return slices.Contains(e.HeldOut, file) }

// FilesWithHeldOut lists the files that the builder has not seen, or not whole.
func (e Expectations) FilesWithHeldOut() []string {
	return slices.Concat(e.HeldOut, slices.Sorted(maps.Keys(e.HeldOutTests)))
}

// IsHeldOutTest reports whether the builder has not seen a test of a file. The test's path ends in its own name.
func (e Expectations) IsHeldOutTest(file string, path []string) bool {
	return e.IsHeldOut(file) || slices.ContainsFunc(path, func(name string) bool {
		return slices.Contains(e.HeldOutTests[file], name) || slices.Contains(e.HeldOutTests[file], testresult.WithoutParameters(name))
	})
}

// IsExempt reports whether a file stands as a person left it.
func (e Expectations) IsExempt(file string) bool { return slices.Contains(e.Exempt, file) }

// Names lists the tests of the criteria that keep accepts, once each.
func (e Expectations) Names(keep func(Criterion) bool) []string {
	var names []string
	for _, criterion := range e.Criteria {
		if keep(criterion) {
			names = append(names, e.Tests[criterion.ID]...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Musts lists the criteria that must hold, among those that keep accepts.
func (e Expectations) Musts(keep func(Criterion) bool) []Criterion {
	return slices.DeleteFunc(slices.Clone(e.Criteria), func(c Criterion) bool { return c.Priority != Must || !keep(c) })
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
	Docs       = "docs"
	Manual     = "manual"
	GatePrefix = "gate:"
)

// Proofs lists the ways that need no gate's name.
var Proofs = []string{RedGreen, Preserved, Covers, Stable, Docs, Manual}

// Criterion is one thing that counts as done.
type Criterion struct {
	ID       string `json:"id" jsonschema:"C1, C2, …"`
	Text     string `json:"text" jsonschema:"One behaviour that can be observed."`
	Priority string `json:"priority"`
	Proof    string `json:"proof,omitempty" jsonschema:"red-green (the default), preserved, covers, stable, docs, gate:NAME or manual."`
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

// NeedsTests reports whether the proof rests on named tests.
func (c Criterion) NeedsTests() bool {
	return c.ProvedBy() != Manual && c.Proof != Docs && !strings.HasPrefix(c.Proof, GatePrefix)
}

// ProvedBy returns a filter for the criteria of one proof.
func ProvedBy(proof string) func(Criterion) bool {
	return func(c Criterion) bool { return c.ProvedBy() == proof }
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
