package runner

import (
	"fmt"
	"slices"
	"strings"

	"proofmill/forge"
	"proofmill/internal/record/run"
	"proofmill/internal/text/usertext"
)

// approvalFacts is what the forge said when an approval arrived.
type approvalFacts struct {
	briefDigest string
	// planComment is nil if the plan's comment is not there; planPosted tells whether it ever was.
	planComment *forge.Comment
	planPosted  bool
}

func planKey(runID string, number int) string { return fmt.Sprintf("plan %s/%d", runID, number) }

// commentDigest ignores what forges change in a body when they store it.
func commentDigest(body string) string {
	return run.Digest([]byte(strings.TrimSpace(usertext.Lines(body))))
}

// propose posts the latest plan, and voids what it replaces.
func (d *decision) propose() {
	plan := d.Plan()
	if plan.Posted != "" {
		return
	}
	for i := range d.Plans[:len(d.Plans)-1] {
		if earlier := &d.Plans[i]; plan.Amendment == nil || earlier.Approval == nil {
			d.void(earlier)
		}
	}
	plan.PostedOn = d.conversation()
	plan.Posted = commentDigest(d.comment(planKey(d.ID, plan.Number), plan.PostedOn, "plan", plan))
	if d.Preapproved && plan.Amendment == nil {
		d.grant(run.Approval{By: d.Starter})
	}
}

func (d *decision) void(plan *run.Plan) {
	if !plan.Replaced {
		plan.Replaced = true
		d.comment(planKey(d.ID, plan.Number), plan.PostedOn, "plan", plan)
	}
}

func (d *decision) grant(approval run.Approval) {
	approval.At = d.now
	d.Plan().Approval, d.Preapproved, d.Replanned, d.Setback = &approval, false, "", nil
	d.proceed(d.Node)
}

func (d *decision) planWaitsOn(number int) bool {
	return d.Waiting == run.ForApproval && d.Plan().PostedOn == number
}

func (d *decision) mayApprove(user forge.User) bool {
	if d.Local() || d.Setup == nil {
		return true
	}
	rule := d.Setup.Config.Approval
	named := slices.ContainsFunc(rule.Users, func(login string) bool { return strings.EqualFold(strings.TrimPrefix(login, "@"), user.Login) })
	return (len(rule.Users) == 0 || named) && (!rule.NotAuthor || user.ID != d.Author.ID)
}

// approve holds an approval to the one plan, and the one text of the brief, that its giver could have read.
func (d *decision) approve(c commanded, number int) {
	plan, comment := d.Plan(), c.facts.planComment
	switch {
	case !d.planWaitsOn(c.on):
		d.decline(c, "no-plan-waits", nil)
	case c.comment.InReview: // its id does not tell whether it came after the plan
		d.decline(c, "approve-in-conversation", nil)
	case !d.mayApprove(c.by):
		d.decline(c, "may-not-approve", c.by)
	case number != 0 && number != plan.Number:
		d.decline(c, "other-plan", number)
	case !d.Local() && (comment == nil && !c.facts.planPosted || comment != nil && comment.ID > c.comment.ID):
		d.decline(c, "plan-came-later", nil)
	case !d.Local() && (comment == nil || comment.Edited || commentDigest(comment.Body) != plan.Posted):
		d.decline(c, "plan-edited", nil)
	case plan.Amendment == nil && c.facts.briefDigest != plan.BriefDigest:
		d.decline(c, "brief-changed", nil)
	default:
		d.acknowledge(c)
		d.grant(run.Approval{By: c.by, URL: c.comment.URL})
	}
}

// replan starts over from the brief and the base as they now stand.
func (d *decision) replan() {
	d.effects.Interrupt = true
	if d.Stop != nil && d.State != run.Aborted && d.Node != run.Prepare {
		d.Setback = d.Stop
	}
	if plan := d.Plan(); plan != nil && plan.Posted == "" {
		d.Plans = d.Plans[:len(d.Plans)-1]
	}
	d.proceed(run.Prepare)
}

// proposeAgain posts a waiting amendment under a new number, for one whose comment can no longer be trusted.
func (d *decision) proposeAgain() {
	again := *d.Plan()
	again.Number, again.Posted = again.Number+1, ""
	d.Plans, d.Stop = append(d.Plans, again), nil
	d.wait(run.ForApproval)
}
