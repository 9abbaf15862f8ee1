package decide

import (
	"fmt"
	"slices"
	"strings"

	"proofmill/forge"
	"proofmill/internal/record/run"
	"proofmill/internal/text/usertext"
)

// ApprovalFacts is what the forge said when an approval arrived.
type ApprovalFacts struct {
	BriefDigest string
	// PlanComment is nil if the plan's comment is not there.
	PlanComment *forge.Comment
	// PlanPosted is set if that comment was ever posted.
	PlanPosted bool
}

func PlanKey(runID string, number int) string { return fmt.Sprintf("plan %s/%d", runID, number) }

// CommentDigest ignores what forges change in a body when they store it.
func CommentDigest(body string) string {
	return run.Digest([]byte(strings.TrimSpace(usertext.Lines(body))))
}

// propose posts the latest plan, and voids the plan that it replaces.
func (d *Decision) propose() {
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
	if plan.Amendment != nil && plan.Amendment.Requested && d.mayAllApprove(d.Round().FollowUp) {
		d.grant(run.Approval{By: d.Round().By, ByRequest: true}) // before the comment, which then asks for nothing
	}
	plan.Posted = CommentDigest(d.Out.Comment(PlanKey(d.ID, plan.Number), plan.PostedOn, "plan", plan))
	if d.Preapproved && plan.Amendment == nil {
		d.grant(run.Approval{By: d.Starter})
	}
}

func (d *Decision) mayAllApprove(asked run.FollowUp) bool {
	return d.mayApprove(asked.By) && !slices.ContainsFunc(asked.Others, func(user forge.User) bool { return !d.mayApprove(user) })
}

func (d *Decision) void(plan *run.Plan) {
	if !plan.Replaced {
		plan.Replaced = true
		d.Out.Comment(PlanKey(d.ID, plan.Number), plan.PostedOn, "plan", plan)
	}
}

func (d *Decision) grant(approval run.Approval) {
	approval.At = d.Now
	d.Plan().Approval, d.Preapproved, d.Replanned, d.Setback = &approval, false, "", nil
	d.proceed(d.Node)
}

func (d *Decision) planWaitsOn(number int) bool {
	return d.Waiting == run.ForApproval && d.Plan().PostedOn == number
}

func (d *Decision) mayApprove(user forge.User) bool {
	if d.Local() || d.Setup == nil {
		return true
	}
	rule := d.Setup.Config.Approval
	return (len(rule.Users) == 0 || isNamed(rule.Users, user)) && (!rule.NotAuthor || user.ID != d.Author.ID)
}

func isNamed(logins []string, user forge.User) bool {
	return slices.ContainsFunc(logins, func(login string) bool { return strings.EqualFold(strings.TrimPrefix(login, "@"), user.Login) })
}

// approve binds an approval to the one plan, and the one text of the brief, that the approver could have read.
func (d *Decision) approve(c Commanded, number int) {
	plan, comment := d.Plan(), c.Facts.PlanComment
	switch {
	case !d.planWaitsOn(c.On):
		d.Out.Decline(c, "no-plan-waits", nil)
	case c.Comment.InReview: // its id does not tell whether it came after the plan
		d.Out.Decline(c, "approve-in-conversation", nil)
	case !d.mayApprove(c.By):
		d.Out.Decline(c, "may-not-approve", c.By)
	case number != 0 && number != plan.Number:
		d.Out.Decline(c, "other-plan", number)
	case !d.Local() && (comment == nil && !c.Facts.PlanPosted || comment != nil && comment.ID > c.Comment.ID):
		d.Out.Decline(c, "plan-came-later", nil)
	case !d.Local() && (comment == nil || comment.Edited || CommentDigest(comment.Body) != plan.Posted):
		d.Out.Decline(c, "plan-edited", nil)
	case plan.Amendment == nil && c.Facts.BriefDigest != plan.BriefDigest:
		d.Out.Decline(c, "brief-changed", nil)
	default:
		d.Out.acknowledge(c)
		d.grant(run.Approval{By: c.By, URL: c.Comment.URL})
	}
}

// replan starts over from the brief and the base as they now stand.
func (d *Decision) replan() {
	d.Interrupt = true
	if d.Stop != nil && d.State != run.Aborted && d.Node != run.Prepare {
		d.Setback = d.Stop
	}
	if plan := d.Plan(); plan != nil && plan.Posted == "" {
		d.Plans = d.Plans[:len(d.Plans)-1]
	}
	d.proceed(run.Prepare)
}

// proposeAgain posts a waiting amendment under a new number, when its comment can no longer be trusted.
func (d *Decision) proposeAgain() {
	again := *d.Plan()
	again.Number, again.Posted = again.Number+1, ""
	d.Plans, d.Stop = append(d.Plans, again), nil
	d.wait(run.ForApproval)
}
