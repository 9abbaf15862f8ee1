package run

import "proofmill/internal/judge"

// CheckPipeline stands where a pipeline's name would. No file can have it.
const CheckPipeline = "@check"

// Check makes a run a check: it judges a commit that somebody else made, with no plan and no agent.
// On a forge, the run's Issue is the pull request's number and its Author the pull request's.
type Check struct {
	Head string `json:"head"`
	// Against is what people call the base: a branch, or in a local repository any revision.
	Against string `json:"against"`
	// Tip is the commit that Against names, in a local repository.
	Tip string `json:"tip,omitempty"`
	// Rules names the base branch's rules when the check was asked for.
	Rules string `json:"rules,omitempty"`
	// Cancelled is set when the pull request changed or closed before there was a verdict.
	Cancelled bool `json:"cancelled,omitempty"`
	// Past is set while the pull request is closed, stands at another merge or has a later check.
	Past bool `json:"past,omitempty"`
	// Untrusted is set for code from a fork, or from someone without write access.
	Untrusted bool `json:"untrusted,omitempty"`
	// Binding is set when the verdict goes to the required check.
	Binding bool `json:"binding,omitempty"`
	// Quick leaves out the mutants, which are slow to try and never change the verdict.
	Quick bool `json:"quick,omitempty"`
	// Fresh ignores cached results.
	Fresh bool `json:"fresh,omitempty"`
}

// Grade is empty until the gates have reported.
func (r Run) Grade() judge.Grade {
	if round := r.Published(); round != nil && round.Verdict != nil {
		return round.Verdict.Grade()
	}
	return ""
}

// CheckVerdict is Grade for a check, and empty for any other run.
func (r Run) CheckVerdict() judge.Grade {
	if r.Check == nil {
		return ""
	}
	return r.Grade()
}

// LacksSignOff reports whether a check's verdict holds the required check until somebody signs it off.
func (r Run) LacksSignOff() bool {
	if r.CheckVerdict() != judge.Review || !r.Check.Binding {
		return false
	}
	_, signed := r.SignOffs[r.Published().Head]
	return !signed && r.Published().Verdict.NeedsSignOff()
}

// Binds reports whether the run's verdict on a commit goes to the required check.
func (r Run) Binds() bool { return r.Check == nil || r.Check.Binding }
