package decide

import (
	"fmt"
	"slices"

	"proofmill/forge"
	"proofmill/internal/record/run"
)

// maxAnswered bounds the replies to one review, each of which is a write.
const maxAnswered = 30

const maxPending = 20

func (d *Decision) askFollowUp(c Commanded, followUp run.FollowUp) {
	d.Out.acknowledge(c)
	followUp.By = c.By
	d.request(followUp)
}

// request starts a round now, or once the current round has ended.
func (d *Decision) request(followUp run.FollowUp) {
	if !d.PullIsOpen() || d.HasAnswered(followUp) {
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
		// What people asked for is kept. Any other round is asked for again by the state of the pull request.
		drop := max(0, slices.IndexFunc(d.Pending, func(next run.FollowUp) bool { return next.Cause != run.Review }))
		d.Pending = slices.Delete(d.Pending, drop, drop+1)
	}
	if !d.Active() {
		d.takePending()
	}
}

// dropStale forgets what was asked about a commit that has been replaced or judged since.
func (d *Decision) dropStale() {
	d.Pending = slices.DeleteFunc(d.Pending, func(next run.FollowUp) bool {
		switch {
		case d.HasAnswered(next), next.For.Head != "" && d.AnswersFor(next.For):
			return true
		case next.Cause == run.Push:
			return d.judged(next.At)
		}
		return next.At != "" && next.At != d.Published().Head
	})
}

func (d *Decision) begin(followUp run.FollowUp) {
	if plan := d.Plan(); plan.Approval == nil {
		d.void(plan)
	}
	d.BeginRound(followUp, d.Now)
	d.proceed(run.Follow)
	d.Out.refreshRequiredCheck()
}

func joined(earlier, later run.FollowUp) run.FollowUp {
	later.Request, later.Remarks = earlier.Request+"\n\n"+later.Request, slices.Concat(earlier.Remarks, later.Remarks)
	later.Sources = slices.Concat(earlier.Sources, later.Sources)
	later.OnlyRemarks, later.Others = earlier.OnlyRemarks && later.OnlyRemarks, append(slices.Clone(earlier.Others), earlier.By)
	return later
}

func (d *Decision) takePending() {
	d.dropStale()
	if len(d.Pending) > 0 && d.PullIsOpen() && !d.Active() {
		next := d.Pending[0]
		d.Pending = d.Pending[1:]
		d.begin(next)
	}
}

// judged reports whether a commit is the published commit, or the commit that a published follow-up began from.
func (d *Decision) judged(commit string) bool {
	published := d.Published()
	return published.Head == commit || (published.Start == commit && published.Cause != "")
}

// FollowUpAsked is a review or a button, from someone with write access.
type FollowUpAsked struct{ run.FollowUp }

func (ev FollowUpAsked) applyTo(d *Decision) { d.request(ev.FollowUp) }

// AddRemark adds a comment on a line to what a follow-up asks.
func AddRemark(followUp *run.FollowUp, comment forge.Comment, words string) {
	followUp.Request += fmt.Sprintf("\n\nComment %d, on %s:%d: %s", comment.ID, comment.Thread.Path, comment.Thread.Line, words)
	followUp.Remarks = append(followUp.Remarks, forge.Comment{ID: comment.ID, InReview: true, Thread: comment.Thread})
}

// answerRemarks tells each thread what a round made of it: once that it stopped, and once what was pushed.
func (d *Decision) answerRemarks() {
	round := d.Round()
	if round == nil || !d.PullIsOpen() {
		return
	}
	for _, remark := range round.Remarks[:min(len(round.Remarks), maxAnswered)] {
		key := fmt.Sprintf("remark %s/%d/%t", d.ID, remark.ID, round.Head != "")
		d.Out.replyUnder(key, Commanded{Comment: remark, On: d.conversation()}, "remark-reply", remark.ID)
	}
}
