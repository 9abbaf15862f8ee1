package decide

import (
	"time"

	"proofmill/forge"
	"proofmill/internal/record/run"
)

// PullSeen is the pull request of a run or a check, as it now stands.
type PullSeen struct {
	forge.Pull
	// Now is set while the pull request is open.
	Now run.OpenPull
}

func (ev PullSeen) applyTo(d *Decision) {
	switch {
	case d.Merged != "" || d.Published() == nil:
	case ev.MergeCommit != "":
		d.Retest.Due = time.Time{}
		d.merge(ev.MergeCommit)
	case !ev.Open:
		d.PullClosed, d.Retest.Due = true, time.Time{}
		if d.Active() {
			d.halt("The pull request was closed.")
		}
	default:
		reopened := d.PullClosed
		d.PullClosed = false
		d.judgeAsItStands(ev.Now, reopened)
		if reopened && d.Stop != nil {
			d.announceReopening(d.conversation())
		}
	}
}

// judgeAsItStands asks for a round unless the pull request's merge has a verdict, or a round was begun for
// it. A round that ended without one is not begun again unasked, since each such round would cause the next.
func (d *Decision) judgeAsItStands(pull run.OpenPull, reopened bool) {
	round := d.Round()
	switch {
	case d.AnswersFor(pull.Merge):
		d.considerRetest(pull.Tip)
	case d.State == run.Running && round.Head == "" && pull.Head == round.Candidate: // the run has just pushed it
	case round.Head == "" && round.For == pull.Merge && !reopened:
	case pull.Head != d.Published().Head:
		d.request(run.FollowUp{Cause: run.Push, At: pull.Head, For: pull.Merge})
	default:
		d.request(run.FollowUp{Cause: run.Recheck, For: pull.Merge})
	}
}

func (d *Decision) merge(commit string) {
	d.Merged, d.PullClosed, d.Pending = commit, false, nil
	d.Interrupt, d.Unblocks = true, true
	if plan := d.Plan(); plan.Approval == nil {
		d.void(plan)
	}
	d.Rounds = d.Rounds[:d.Published().Number]
	if d.Setup.OffDefault { // a closing keyword works only on the default branch
		d.Out.owe("close "+d.ID, Write{Number: d.Issue, Close: true})
	}
	if after := d.Setup.Pipeline.AfterMerge; after != "" {
		d.Traversals = map[string]int{}
		d.proceed(after)
		return
	}
	d.settle(run.Accepted, nil)
}
