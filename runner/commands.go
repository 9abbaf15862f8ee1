package runner

import (
	"fmt"
	"strings"

	"proofmill/forge"
	"proofmill/internal/record/brief"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/command"
)

// commanded is a person's comment, or the same asked outside any conversation.
type commanded struct {
	commands []command.Command
	by       forge.User
	canWrite bool
	// comment is zero outside a conversation; on is the issue or pull request that holds it.
	comment forge.Comment
	on      int
	facts   approvalFacts
	queued  bool
	// earlier is what was said before the comment in its thread.
	earlier []brief.Remark
	// issue is how the issue stands now, where a command could start work on it.
	issue *issueSeen
}

func (c commanded) applyTo(d *decision) {
	d.queued = c.queued
	if c.issue != nil {
		d.Withdrawn = c.issue.withdrawn
	}
	if len(c.commands) == 0 {
		d.answer(c)
	}
	for _, asked := range c.commands {
		switch {
		case asked.Bare && !meansUs(d.Run, c.on): // another bot's business
		case asked.Name == command.NearMiss:
			if c.canWrite {
				d.decline(c, "near-miss", asked)
			}
		case asked.Name == command.Help:
			d.inform(c, "help")
		case asked.Name == command.Status:
			d.inform(c, "status-reply")
		case !c.canWrite:
			d.declineOnce(c, "needs-write-access", c.by)
		default:
			d.obey(c, asked)
		}
	}
}

// meansUs reports whether an /approve without our name is ours to answer. On a pull request other bots take it too.
func meansUs(r run.Run, on int) bool {
	if r.Waiting == "" && r.Stop == nil {
		return false
	}
	plan := r.Plan()
	return on == r.Issue || (plan != nil && plan.Approval == nil && plan.PostedOn == on)
}

// answer takes a comment with no command as a question of a writer's, or as the answer to the planner's.
func (d *decision) answer(c commanded) {
	if c.canWrite && takesQuestions(d.Run, c) && command.IsQuestion(c.comment.Body) {
		d.ask(c, command.Words(c.comment.Body))
	}
	if d.Waiting == run.ForAnswers && (c.canWrite || c.by.ID == d.Author.ID) && command.Words(c.comment.Body) != "" {
		d.acknowledge(c)
		d.Feedback = append(d.Feedback, d.remark(c.by, command.Words(c.comment.Body)))
		d.replan()
	}
}

// remark keeps an answer with its questions, since the next planner has not seen them.
func (d *decision) remark(by forge.User, text string) brief.Remark {
	if d.Waiting == run.ForAnswers {
		text = fmt.Sprintf("(asked: %s)\n%s", strings.Join(d.Questions, " "), text)
	}
	return brief.Remark{Author: by.Login, Text: text}
}

func (d *decision) obey(c commanded, asked command.Command) {
	if obstacle := command.Against(d.Run, asked.Name); obstacle != "" {
		d.decline(c, string(obstacle), asked.Name)
		return
	}
	switch asked.Name {
	case command.Approve:
		d.approve(c, asked.Plan)
	case command.Revise:
		d.revise(c, asked.Text)
	case command.Retry:
		d.retry(c, asked.Text)
	case command.Abort:
		d.abort(c)
	case command.Passive:
		d.Passive = true
		d.reply(c, "now-passive", nil)
	case command.Handoff:
		d.reply(c, "handoff", nil)
	case command.SignOff:
		d.signOff(c, asked.Text)
	case command.Resolve:
		d.resolve(c)
	case command.Ask:
		d.ask(c, asked.Text)
	case command.Patch:
		d.putAside(c, run.Aside{Kind: run.SharePatch})
	case command.Recheck:
		d.askFollowUp(c, run.FollowUp{Cause: run.Recheck})
	}
}

func (d *decision) abort(c commanded) {
	d.acknowledge(c)
	d.halt(fmt.Sprintf("`%s` asked for that.", c.by.Login))
}

func (d *decision) halt(reason string) {
	d.keepUnfinished(true)
	d.effects.Interrupt, d.Pending, d.Asides = true, nil, nil
	d.settle(run.Aborted, &run.Stop{Reason: reason})
}

func (d *decision) revise(c commanded, feedback string) {
	switch {
	case feedback == "":
		d.decline(c, "needs-text", command.Revise)
	case d.Published() != nil:
		followUp := run.FollowUp{Cause: run.Review, Request: c.by.Login + ": " + feedback}
		if c.comment.Thread.ID != 0 {
			followUp.Request = c.by.Login + " asks for a change."
			addRemark(&followUp, c.comment, feedback)
		}
		d.askFollowUp(c, followUp)
	default:
		d.acknowledge(c)
		d.restoreLabel()
		d.Feedback = append(d.Feedback, d.remark(c.by, feedback))
		d.replan()
	}
}

func (d *decision) resolve(c commanded) {
	if d.Published() == nil {
		d.retry(c, "")
		return
	}
	d.askFollowUp(c, run.FollowUp{Cause: run.Conflict})
}

func (d *decision) retry(c commanded, hint string) {
	d.restoreLabel()
	switch {
	case d.State == run.Running:
		d.Due = d.now
	case d.amendmentIsOpen():
		d.proposeAgain()
	case d.State == run.Waiting || (d.Stop.Resume == run.Prepare && d.Published() == nil):
		d.PastFixes = d.PastFixes || d.Waiting == run.ForOtherFix
		if hint != "" {
			d.Feedback = append(d.Feedback, d.remark(c.by, hint))
		}
		d.replan()
	case d.Stop.Resume == run.Prepare: // planning again would lose sight of the pull request
		d.begin(d.Round().FollowUp)
	case d.Stop.Resume == run.Follow && d.Round().Head != "":
		d.begin(run.FollowUp{Cause: run.Recheck, By: c.by})
	default:
		d.resume(hint)
	}
	d.acknowledge(c)
}

// amendmentIsOpen reports whether the run waits for an amendment's approval, or was stopped while it did.
func (d *decision) amendmentIsOpen() bool {
	plan := d.Plan()
	unanswered := plan != nil && plan.Amendment != nil && plan.Approval == nil && !plan.Replaced
	return unanswered && d.Node != run.Prepare && d.Approved() != nil
}

// resume gives the pipeline's budgets back, since a person chose to go on. The operator's caps stay spent.
func (d *decision) resume(hint string) {
	round := d.Round()
	round.LastFailure, round.Restarts, round.Rechecking, d.Traversals = "", 0, false, map[string]int{}
	if hint != "" {
		round.Hints = append(round.Hints, hint)
		if next := d.Setup.Pipeline.Nodes[d.Stop.Resume]; next != nil && next.Role != "" {
			d.Notes[next.Role] = append(d.Notes[next.Role], "A maintainer's hint: "+hint)
		}
	}
	d.proceed(d.Stop.Resume)
}

func (d *decision) signOff(c commanded, commit string) {
	published := d.Published()
	switch {
	case !d.mayApprove(c.by):
		d.decline(c, "may-not-approve", c.by)
	case !strings.HasPrefix(published.Head, commit):
		d.decline(c, "other-commit", nil)
	default:
		d.acknowledge(c)
		if d.SignOffs == nil {
			d.SignOffs = map[string]forge.User{}
		}
		if _, done := d.SignOffs[published.Head]; !done {
			d.SignOffs[published.Head] = c.by
			d.postChecks()
			d.rewritePull()
		}
	}
}

// relabelled is a writer's new label on the issue of an active run.
type relabelled struct {
	id       int64
	pipeline string
}

func (ev relabelled) applyTo(d *decision) {
	d.Labelling = max(d.Labelling, ev.id)
	if ev.pipeline != "" && !strings.EqualFold(ev.pipeline, d.PipelineName()) && d.Active() && d.Approved() == nil {
		d.Requested = ev.pipeline
		d.replan()
	}
}
