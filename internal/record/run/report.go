package run

import (
	"fmt"
	"slices"

	"proofmill/internal/judge"
)

// Report is what one step saw. A round keeps only its latest verdict, so each attempt's
// report is stored beside the run.
type Report struct {
	Verdict *judge.Verdict `json:"verdict,omitempty"`
	// Output is what the tools printed, if the step failed.
	Output string `json:"output,omitempty"`
}

// ReportFile names the stored Report of a step.
func ReportFile(step int) string { return fmt.Sprint("report/", step) }

// Unproved reports whether an accepted run's commit has a must criterion that is not proved, or a blocking gate that is unverified or waived.
func (r Run) Unproved() bool {
	round := r.Published()
	if r.State != Accepted || round == nil || round.Verdict == nil {
		return false
	}
	open := func(p judge.Proof) bool { return p.Priority == judge.Must && p.Status != judge.Passed }
	return slices.ContainsFunc(round.Verdict.Criteria, open) || round.Verdict.Grade() == judge.Review
}

// AwaitsJudgement reports whether a person has yet to sign off, merge or close work that is Unproved, or to sign off a check.
func (r Run) AwaitsJudgement() bool {
	if r.Check != nil {
		return r.LacksSignOff() && !r.Check.Past
	}
	if !r.Unproved() || r.Merged != "" || r.PullClosed {
		return false
	}
	_, signed := r.SignOffs[r.Published().Head]
	verdict := r.Published().Verdict
	return !signed && (verdict.NeedsSignOff() || len(verdict.Waivers()) == 0)
}
