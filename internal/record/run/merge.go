package run

import (
	"cmp"
	"slices"
	"time"

	"proofmill/internal/judge"
	"proofmill/internal/judge/gates/merge"
)

// NoRules stands for the rules of a commit that has no .proofmill folder.
const NoRules = "none"

// Merge is what a verdict or a sign-off is for. Neither counts for any other merge.
type Merge struct {
	Head string `json:"head"`
	// Into is the base branch.
	Into string `json:"into"`
	// Rules is git's id for the .proofmill folder at that branch's tip, or NoRules.
	Rules string `json:"rules"`
}

// OpenPull is an open pull request of anybody's, as the forge last showed it.
type OpenPull struct {
	Number int `json:"number"`
	Merge
	// Tip is the base branch's commit.
	Tip string `json:"tip"`
	// ChecksAll is set when the rules have every pull request judged.
	ChecksAll bool `json:"checks_all,omitempty"`
	// HasVerdict is set when a run or a check answers for the required check.
	HasVerdict bool `json:"has_verdict,omitempty"`
	// Announced says how the first event that named this head arrived; empty until such an event has.
	Announced Arrival `json:"announced,omitempty"`
}

// Arrival is how an event reached the inbox.
type Arrival string

// A polled event may have happened long before it arrived.
const (
	Delivered Arrival = "delivered"
	Polled    Arrival = "polled"
)

// AnswersFor reports whether the run's verdict on its pull request is about this merge. A
// check answers from its start; a run, once it has published.
func (r Run) AnswersFor(asked Merge) bool {
	// A round that was stored without its rules is compared with them at its next retest.
	sameRules := func(rules string) bool { return rules == "" || rules == asked.Rules }
	if check := r.Check; check != nil {
		rules := check.Rules
		if round := r.Round(); round != nil {
			rules = round.Rules
		}
		return check.Binding && !check.Cancelled && check.Head == asked.Head && check.Against == asked.Into && sameRules(rules)
	}
	round := r.Published()
	return round != nil && !round.Outdated && round.Head == asked.Head && cmp.Or(round.Into, r.Setup.BaseBranch) == asked.Into && sameRules(round.Rules)
}

// Retest is the test of a published commit's merge with a base that has moved since its verdict.
type Retest struct {
	// Due is zero while no retest is wanted.
	Due time.Time `json:"due,omitzero"`
	// Last is when the latest retest ended.
	Last time.Time `json:"last,omitzero"`
}

// InBackground reports whether the next work on the run is only a retest.
func (r Run) InBackground() bool {
	return !r.Retest.Due.IsZero() && r.State != Running && len(r.Asides) == 0 && (r.Due.IsZero() || r.Retest.Due.Before(r.Due))
}

// NeedsRetest reports whether the verdict on the published commit could differ with the base branch at a tip.
func (r Run) NeedsRetest(tip string) bool {
	round := r.Published()
	if round == nil || !r.Retest.Due.IsZero() {
		return false
	}
	if round.Tested != "" || !round.Verdict.Refused() {
		return round.Tested != tip
	}
	// A commit that is refused by itself is refused on any tip, but a conflict may go away.
	return round.HasConflicts() && round.Tip != tip
}

// HasConflicts reports whether the round's commit could not be merged with its tip, so that no merge was tested.
func (r Round) HasConflicts() bool {
	return r.Tested == "" && slices.ContainsFunc(r.Verdict.Results, func(result judge.Result) bool { return result.Name == merge.Gate.Name && result.Blocks() })
}
