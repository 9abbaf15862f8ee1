package evidence

import (
	"proofmill/internal/agent/envelope"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates"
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

	// Inferred is set for a check, whose expectations are read from the diff. The fields that
	// follow are then empty, but for Linters.
	Inferred bool `json:"inferred,omitempty"`

	Plan envelope.Plan `json:"plan"`
	// Proofs are the tests that the tester named for each criterion.
	Proofs []envelope.CriterionTests `json:"proofs,omitempty"`
	// TesterFiles maps each path that the tester wrote to its blob id then; empty if deleted.
	TesterFiles map[string]string `json:"tester_files,omitempty"`
	// TesterInline has, for each source file in TesterFiles, the digests of the inline tests that must stay as they are.
	TesterInline map[string][]string `json:"tester_inline,omitempty"`
	// HeldOut are the files of Head that the builder has not seen.
	HeldOut []string `json:"held_out,omitempty"`
	// HeldOutTests has, by file, the tests that were cut out of what the builder saw of it.
	HeldOutTests map[string][]string `json:"held_out_tests,omitempty"`
	// Corrected is set once the tester has changed a held-out test after it failed.
	Corrected bool `json:"corrected,omitempty"`
	// Linters names the linters that were found in Base and could run there.
	Linters []string `json:"checks,omitempty"`
	// Exempt are paths as a person with write access committed them; scope does not judge them.
	Exempt []string `json:"exempt,omitempty"`
}

// Request is the subject as the gates take it.
func (s Subject) Request() gates.Request {
	tests := map[string][]string{}
	for _, proof := range s.Proofs {
		tests[proof.ID] = append(tests[proof.ID], proof.Tests...)
	}
	return gates.Request{Head: s.Head, Tip: s.Tip, Linters: s.Linters, Expect: judge.Expectations{
		Inferred:      s.Inferred,
		Writes:        s.Plan.Writes,
		Criteria:      s.Plan.Criteria,
		Tests:         tests,
		TestChanges:   s.Plan.ChangesTests,
		RunnerChanges: s.Plan.ChangesRunner,
		TesterFiles:   s.TesterFiles,
		TesterInline:  s.TesterInline,
		HeldOut:       s.HeldOut,
		HeldOutTests:  s.HeldOutTests,
		Corrected:     s.Corrected,
		Exempt:        s.Exempt,
	}}
}
