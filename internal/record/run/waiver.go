package run

import (
	"slices"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates/merge"
)

// Waiver is a waiver with what it was given for. Its round names the base branch and the rules.
type Waiver struct {
	judge.Waiver
	Gate string `json:"gate"`
	Tree string `json:"tree"`
	Tip  string `json:"tip"`
}

// WaiversOn lists the waivers that hold for a tree. The gate merge is about one tip, and so is its waiver.
func (r Round) WaiversOn(tree string) judge.Waivers {
	waivers := judge.Waivers{}
	for _, given := range r.Waivers {
		if given.Tree == tree && (given.Gate != merge.Gate.Name || given.Tip == r.Tip) {
			waivers[given.Gate] = given.Waiver
		}
	}
	return waivers
}

// IsWaived reports whether a person has given a waiver for the tree that was last judged.
func (r Round) IsWaived() bool { return r.Verdict != nil && len(r.WaiversOn(r.Verdict.Tree)) > 0 }

// InheritWaivers keeps the waivers of an earlier round if this round judges the very same merge again.
func (r *Round) InheritWaivers(earlier Round) {
	if r.Cause == Recheck && r.Start == earlier.Head && r.Into == earlier.Into && r.Rules == earlier.Rules && !earlier.Outdated {
		r.Waivers = slices.Clone(earlier.Waivers)
	}
}

// Unwaived lists the gates that refuse the round's tree and have no waiver yet.
func (r Round) Unwaived() []judge.Result {
	if r.Verdict == nil {
		return nil
	}
	verdict := *r.Verdict
	verdict.Waive(r.WaiversOn(verdict.Tree))
	return slices.DeleteFunc(verdict.Results, func(result judge.Result) bool { return !result.Blocks() })
}

// LastRefusal is the latest step in which a gate refused the work; zero if there is none.
func (p Progress) LastRefusal() Step {
	for _, step := range slices.Backward(p.Steps) {
		if len(step.RefusedBy) > 0 {
			return step
		}
	}
	return Step{}
}

// GateDispute is an agent's objection to a gate, for a person to read.
type GateDispute struct {
	Role string `json:"role"`
	envelope.GateDispute
}
