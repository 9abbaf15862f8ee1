package decide

import (
	"slices"
	"strings"
	"time"

	"proofmill/forge"
	"proofmill/internal/judge"
	"proofmill/internal/record/run"
)

func (d *Decision) signOff(c Commanded, commit string) {
	switch {
	case !d.mayApprove(c.By):
		d.Out.Decline(c, "may-not-approve", c.By)
	case !strings.HasPrefix(d.Published().Head, commit):
		d.Out.Decline(c, "other-commit", nil)
	case d.takeSignOff(c):
		d.postChecks()
		d.rewritePull()
	}
}

// takeSignOff binds a sign-off to the verdict that the signer could have read: a verdict for the pull
// request as it now stands, from a round that had begun by then. It reports whether the sign-off is new.
func (d *Decision) takeSignOff(c Commanded) bool {
	published, written := d.Published(), c.Comment.Created
	tooEarly := !written.IsZero() && written.Before(published.Began.Truncate(time.Second)) // forges count whole seconds
	if tooEarly || (c.Pull != nil && !d.AnswersFor(c.Pull.Merge)) {
		d.Out.Decline(c, "sign-off-outdated", c.Pull)
		return false
	}
	d.Out.acknowledge(c)
	if _, done := d.SignOffs[published.Head]; done {
		return false
	}
	if d.SignOffs == nil {
		d.SignOffs = map[string]forge.User{}
	}
	d.SignOffs[published.Head] = c.By
	return true
}

// dropStaleSignOff follows a new verdict on a commit. The sign-off of an earlier verdict
// stands only for the same base, rules and doubts.
func (d *Decision) dropStaleSignOff() {
	now := d.Published()
	for _, earlier := range slices.Backward(d.Rounds[:now.Number-1]) {
		if earlier.Head != now.Head {
			continue
		}
		otherRules := earlier.Rules != "" && earlier.Rules != now.Rules
		if earlier.Outdated || earlier.Into != now.Into || otherRules || !slices.Equal(doubts(earlier), doubts(*now)) {
			delete(d.SignOffs, now.Head)
		}
		return
	}
}

// doubts names the blocking gates of a round that did not pass.
func doubts(round run.Round) (gates []string) {
	for _, result := range round.Verdict.Results {
		if result.Status != judge.Passed && !result.Advisory {
			gates = append(gates, result.Name)
		}
	}
	slices.Sort(gates)
	return gates
}
