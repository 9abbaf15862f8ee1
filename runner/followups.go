package runner

import (
	"slices"

	"proofmill/forge"
	"proofmill/internal/record/run"
)

const maxPending = 20

func (d *decision) askFollowUp(c commanded, followUp run.FollowUp) {
	d.acknowledge(c)
	followUp.By = c.by
	d.request(followUp)
}

// request starts a round now, or once the one under way has ended.
func (d *decision) request(followUp run.FollowUp) {
	if !d.PullIsOpen() {
		return
	}
	if d.Waiting == run.ForApproval && followUp.Cause == run.Review { // a review of the amendment replaces it
		d.begin(joined(d.Round().FollowUp, followUp))
		return
	}
	if last := len(d.Pending) - 1; last >= 0 && d.Pending[last].Cause == followUp.Cause {
		if followUp.Cause == run.Review {
			followUp = joined(d.Pending[last], followUp)
		}
		d.Pending = d.Pending[:last]
	}
	d.Pending = append(d.Pending, followUp)
	if len(d.Pending) > maxPending {
		d.Pending = d.Pending[1:]
	}
	if !d.Active() {
		d.takePending()
	}
}

func joined(earlier, later run.FollowUp) run.FollowUp {
	later.Request, later.Remarks = earlier.Request+"\n\n"+later.Request, slices.Concat(earlier.Remarks, later.Remarks)
	return later
}

func (d *decision) takePending() {
	d.dropStale()
	if len(d.Pending) > 0 && d.PullIsOpen() && !d.Active() {
		next := d.Pending[0]
		d.Pending = d.Pending[1:]
		d.begin(next)
	}
}

// dropStale forgets what was asked about a commit that has been replaced or judged since.
func (d *decision) dropStale() {
	d.Pending = slices.DeleteFunc(d.Pending, func(next run.FollowUp) bool {
		if next.Cause == run.Push {
			return d.judged(next.At)
		}
		return next.At != "" && next.At != d.Published().Head
	})
}

// judged reports whether a commit is, or lies behind, one that the gates reported on.
func (d *decision) judged(commit string) bool {
	published := d.Published()
	return published.Head == commit || (published.Start == commit && published.Cause != "")
}

func (d *decision) begin(followUp run.FollowUp) {
	if plan := d.Plan(); plan.Approval == nil {
		d.void(plan)
	}
	last := d.Published()
	d.Rounds = append(d.Rounds, run.Round{
		Number: len(d.Rounds) + 1, FollowUp: followUp, Base: last.Base, Tip: last.Tip, Start: last.Head, Work: last.Head,
		TesterFiles: slices.Clone(last.TesterFiles), Proofs: slices.Clone(last.Proofs),
		Foreign: slices.Clone(last.Foreign), Exempt: slices.Clone(last.Exempt),
	})
	d.Traversals, d.Tell, d.Notes = map[string]int{}, nil, map[string][]string{}
	d.proceed(run.Follow)
}

// followUpAsked is a review or a button, from someone with write access.
type followUpAsked struct{ run.FollowUp }

func (ev followUpAsked) applyTo(d *decision) { d.request(ev.FollowUp) }

// pullSeen is the run's pull request as it now stands.
type pullSeen struct{ forge.Pull }

func (ev pullSeen) applyTo(d *decision) {
	switch {
	case d.Merged != "" || d.Published() == nil:
	case ev.MergeCommit != "":
		d.merge(ev.MergeCommit)
	case !ev.Open:
		d.PullClosed = true
		if d.Active() {
			d.halt("The pull request was closed.")
		}
	default:
		reopened := d.PullClosed
		d.PullClosed = false
		if ev.Head != d.Published().Head && ev.Head != d.Round().Candidate && ev.Head != "" {
			d.request(run.FollowUp{Cause: run.Push, At: ev.Head})
		}
		if reopened && d.Stop != nil {
			d.announceReopening(d.conversation())
		}
	}
}

func (d *decision) merge(commit string) {
	d.Merged, d.PullClosed, d.Pending = commit, false, nil
	d.effects.Interrupt, d.effects.Unblocks = true, true
	if plan := d.Plan(); plan.Approval == nil {
		d.void(plan)
	}
	d.Rounds = d.Rounds[:d.Published().Number]
	if d.Setup.OffDefault { // a closing keyword works only on the default branch
		d.write("close "+d.ID, write{Number: d.Issue, Close: true})
	}
	if after := d.Setup.Pipeline.AfterMerge; after != "" {
		d.Traversals = map[string]int{}
		d.proceed(after)
		return
	}
	d.settle(run.Accepted, nil)
}
