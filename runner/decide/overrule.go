package decide

import (
	"cmp"
	"slices"
	"time"

	"proofmill/internal/judge"
	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/command"
)

func (d *Decision) draft(c Commanded) {
	d.Out.acknowledge(c)
	d.restoreLabel()
	d.proceed(run.Draft)
}

// waive binds a waiver to the verdict that the person could have read.
func (d *Decision) waive(c Commanded, text string) {
	round := d.Round()
	gate, reason, found := command.SplitWaiver(text, round.Unwaived())
	switch obstacle := command.AgainstWaiverOf(d.Run, gate); {
	case !d.mayWaive(c):
		d.Out.DeclineOnce(c, "may-not-waive", c.By)
	case d.waiverIsOutdated(c):
		d.Out.Decline(c, "waiver-outdated", nil)
	case !found:
		d.Out.Decline(c, "waive-which", nil)
	case obstacle != "":
		d.Out.Decline(c, string(obstacle), command.Waive)
	case reason == "":
		d.Out.Decline(c, "waiver-needs-reason", gate.Name)
	default:
		given := judge.Waiver{By: c.By.Login, ByID: c.By.ID, Reason: reason, At: d.Now.UTC(), URL: c.Comment.URL}
		round.Waivers = append(slices.Clip(round.Waivers), run.Waiver{Waiver: given, Gate: gate.Name, Tree: round.Verdict.Tree, Tip: round.Tip})
		d.Out.acknowledge(c)
		d.goOnWaived()
	}
}

func (d *Decision) mayWaive(c Commanded) bool {
	rule := d.Setup.Config.Approval
	return d.Local() || (c.IsAdmin || isNamed(rule.Waivers, c.By)) && (!rule.NotAuthor || c.By.ID != d.Author.ID)
}

func (d *Decision) waiverIsOutdated(c Commanded) bool {
	round := d.Round()
	if round.Head == "" {
		return writtenBefore(c.Comment.Created, d.LastRefusal().Started)
	}
	if round.Outdated || writtenBefore(c.Comment.Created, round.Began) {
		return true
	}
	if c.Pull == nil { // a check's pull request is closed
		return d.Check != nil && !d.Local()
	}
	return c.Pull.Merge != run.Merge{Head: round.Head, Into: cmp.Or(round.Into, d.Setup.BaseBranch), Rules: cmp.Or(round.Rules, c.Pull.Rules)}
}

// writtenBefore allows for forges, which count whole seconds.
func writtenBefore(written, moment time.Time) bool {
	return !written.IsZero() && written.Before(moment.Truncate(time.Second))
}

// goOnWaived has the gates run that the failure left out. The verdict of a commit on the forge
// stays as it is until then, or the required check would pass before they have.
func (d *Decision) goOnWaived() {
	round, flow := d.Round(), d.Setup.Pipeline
	delete(d.SignOffs, round.Head) // those gates may raise other doubts
	switch {
	case d.Check != nil:
		d.Interrupt = true
		d.proceed(flow.Start)
	case round.Head != "":
		d.Interrupt = true
		d.proceed(run.Regate)
	default:
		verdict := *round.Verdict
		verdict.Waive(round.WaiversOn(verdict.Tree))
		round.Verdict = &verdict
		if verdict.Refused() {
			return
		}
		node := d.LastRefusal().Node
		if node == run.Draft {
			node = flow.First(flow.Start, func(n *pipeline.Node) bool { return len(n.Gates) > 0 })
		}
		d.restoreLabel()
		d.proceed(node)
	}
}

// sayWhatStillFails answers a comment whose waivers leave the run stopped, once for all of them.
func (d *Decision) sayWhatStillFails(c Commanded, waiversBefore int) {
	if d.Stop != nil && d.waiverCount() > waiversBefore {
		d.Out.Reply(c, "still-refused", nil)
	}
}

func (d *Decision) waiverCount() int {
	if round := d.Round(); round != nil {
		return len(round.Waivers)
	}
	return 0
}

// keepsWork reports whether a person has waived a gate for the work as it stands. Then no
// finding sends an agent back, since any change would void the waiver.
func (d *Decision) keepsWork() bool { return d.Round() != nil && d.Round().IsWaived() }
