package decide

import (
	"slices"
	"strings"

	"proofmill/forge"
	"proofmill/internal/judge"
	"proofmill/internal/record/run"
)

func (d *Decision) signOff(c Commanded, commit string) {
	switch {
	case !d.mayApprove(c.By):
		d.Out.Decline(c, "may-not-sign-off", c.By)
	case !strings.HasPrefix(d.Published().Head, commit):
		d.Out.Decline(c, "other-commit", nil)
	case d.takeSignOff(c):
		d.Out.postChecks()
		d.Out.rewritePull()
	}
}

// takeSignOff binds a sign-off to the verdict that the signer could have read: a verdict for the pull
// request as it now stands, from a round that had begun by then. It reports whether the sign-off is new.
func (d *Decision) takeSignOff(c Commanded) bool {
	published := d.Published()
	if writtenBefore(c.Comment.Created, published.Began) || (c.Pull != nil && !d.AnswersFor(c.Pull.Merge)) {
		d.Out.Decline(c, "sign-off-outdated", c.Pull)
		return false
	}
	d.Out.acknowledge(c)
	if _, done := d.SignOffs[published.Head]; done && d.Reviewed != published.Head {
		return false
	}
	d.sign(c.By)
	return true
}

func (d *Decision) sign(by forge.User) {
	if d.SignOffs == nil {
		d.SignOffs = map[string]forge.User{}
	}
	d.SignOffs[d.Published().Head], d.Reviewed = by, ""
}

// ApprovalsSeen is the approving reviews that now stand on a pull request, from people with write access.
type ApprovalsSeen struct {
	Pull      run.OpenPull
	Approvals []forge.Approval
}

// CountsReviews reports whether an approving review, or the withdrawal of one, could change the run's sign-off.
func CountsReviews(r run.Run, pull run.OpenPull) bool {
	if r.Grade() != judge.Review || !r.Setup.Config.Approval.ByReview || !r.AnswersFor(pull.Merge) {
		return false
	}
	_, signed := r.SignOffs[pull.Head]
	return r.Published().Verdict.NeedsSignOff() && (!signed || r.Reviewed == pull.Head)
}

// A review counts as a sign-off would that was written at the same time, and only for as long as it stands.
func (ev ApprovalsSeen) applyTo(d *Decision) {
	if !CountsReviews(d.Run, ev.Pull) {
		return
	}
	head := ev.Pull.Head
	signer, signed := d.SignOffs[head]
	standing := slices.DeleteFunc(slices.Clone(ev.Approvals), func(a forge.Approval) bool { return a.Head != head || !d.mayApprove(a.By) })
	if signed && slices.ContainsFunc(standing, func(a forge.Approval) bool { return a.By.ID == signer.ID }) {
		return
	}
	switch at := slices.IndexFunc(standing, func(a forge.Approval) bool { return !writtenBefore(a.At, d.Published().Began) }); {
	case at >= 0:
		d.sign(standing[at].By)
		d.Reviewed = head
	case signed:
		delete(d.SignOffs, head)
		d.Reviewed = ""
	default:
		return
	}
	if d.Check == nil {
		d.Out.postChecks()
		d.Out.rewritePull()
	}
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
