package decide

import (
	"fmt"
	"strings"

	"proofmill/forge"
	"proofmill/internal/record/brief"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/command"
)

// Commanded is a person's comment, or the same asked outside any conversation.
type Commanded struct {
	Commands []command.Command
	By       forge.User
	CanWrite bool
	// Bot is the account that the comment may mention.
	Bot command.Bot
	// IsAdmin is asked of the forge only for a waiver.
	IsAdmin bool
	// Comment is zero outside a conversation.
	Comment forge.Comment
	// Key names the comment among all events.
	Key string
	// On is the issue or pull request that holds the comment.
	On    int
	Facts ApprovalFacts
	// Queued is set when no worker is free.
	Queued bool
	// Worked is when a local run's current node was last at work, which may be long ago.
	Worked run.Period
	// Earlier is what was said before the comment in its thread.
	Earlier []brief.Remark
	// Issue is how the issue stands now, where a command could start work on it.
	Issue *IssueSeen
	// Pull is how the run's open pull request stands now; nil outside a forge's conversation.
	Pull *run.OpenPull
}

func (c Commanded) applyTo(d *Decision) {
	d.queued, d.worked = c.Queued, c.Worked
	if c.Issue != nil {
		d.Withdrawn = c.Issue.Withdrawn
	}
	if len(c.Commands) == 0 {
		d.answer(c)
	}
	defer d.sayWhatStillFails(c, d.waiverCount())
	for _, asked := range c.Commands {
		switch {
		case asked.Bare && !MeansUs(d.Run, c.On): // another bot's business
		case asked.Name == command.NearMiss:
			if c.CanWrite {
				d.Out.Decline(c, "near-miss", asked)
			}
		case asked.Name == command.Help:
			d.Out.Inform(c, "help")
		case asked.Name == command.Status:
			d.Out.Inform(c, "status-reply")
		case !c.CanWrite:
			d.Out.DeclineOnce(c, "needs-write-access", c.By)
		default:
			d.obey(c, asked)
		}
	}
}

// MeansUs reports whether an /approve without our name is ours to answer. On a pull request other bots take it too.
func MeansUs(r run.Run, on int) bool {
	if r.Waiting == "" && r.Stop == nil {
		return false
	}
	plan := r.Plan()
	return on == r.Issue || (plan != nil && plan.Approval == nil && plan.PostedOn == on)
}

// answer takes a comment with no command as a writer's question, or as the answer to the planner's questions.
func (d *Decision) answer(c Commanded) {
	if c.CanWrite && TakesQuestions(d.Run, c) && c.Bot.IsQuestion(c.Comment.Body) {
		d.ask(c, command.Words(c.Comment.Body))
	}
	if d.Waiting == run.ForAnswers && (c.CanWrite || c.By.ID == d.Author.ID) && command.Words(c.Comment.Body) != "" {
		d.Out.acknowledge(c)
		d.Feedback = append(d.Feedback, d.remark(c.By, command.Words(c.Comment.Body)))
		d.replan()
	}
}

// remark keeps an answer with its questions, since the next planner has not seen them.
func (d *Decision) remark(by forge.User, text string) brief.Remark {
	if d.Waiting == run.ForAnswers {
		text = fmt.Sprintf("(asked: %s)\n%s", strings.Join(d.Questions, " "), text)
	}
	return brief.Remark{Author: by.Login, Text: text}
}

func (d *Decision) obey(c Commanded, asked command.Command) {
	if obstacle := command.Against(d.Run, asked.Name); obstacle != "" {
		d.Out.Decline(c, string(obstacle), asked.Name)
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
		d.Out.Reply(c, "now-passive", nil)
	case command.Handoff:
		d.Out.Reply(c, "handoff", nil)
	case command.SignOff:
		d.signOff(c, asked.Text)
	case command.Resolve:
		d.resolve(c)
	case command.Ask:
		d.ask(c, asked.Text)
	case command.Patch:
		d.putAside(c, run.Aside{Kind: run.SharePatch})
	case command.Draft:
		d.draft(c)
	case command.Waive:
		d.waive(c, asked.Text)
	case command.Recheck:
		d.askFollowUp(c, run.FollowUp{Cause: run.Recheck})
	}
}

func (d *Decision) abort(c Commanded) {
	d.Out.acknowledge(c)
	d.halt(fmt.Sprintf("`%s` asked for that.", c.By.Login))
}

func (d *Decision) revise(c Commanded, feedback string) {
	switch {
	case feedback == "":
		d.Out.Decline(c, "needs-text", command.Revise)
	case d.Published() != nil:
		followUp := run.FollowUp{Cause: run.Review, Request: c.By.Login + ": " + feedback}
		if c.Key != "" {
			followUp.Sources = []string{c.Key}
		}
		if c.Comment.Thread.ID != 0 {
			followUp.Request, followUp.OnlyRemarks = c.By.Login+" asks for a change.", true
			AddRemark(&followUp, c.Comment, feedback)
		}
		d.askFollowUp(c, followUp)
	default:
		d.Out.acknowledge(c)
		d.restoreLabel()
		d.Feedback = append(d.Feedback, d.remark(c.By, feedback))
		d.replan()
	}
}

func (d *Decision) resolve(c Commanded) {
	if d.Published() == nil {
		d.retry(c, "")
		return
	}
	d.askFollowUp(c, run.FollowUp{Cause: run.Conflict})
}

func (d *Decision) retry(c Commanded, hint string) {
	d.restoreLabel()
	switch {
	case d.State == run.Running:
		d.Due = d.Now
	case d.amendmentIsOpen():
		d.proposeAgain()
	case d.State == run.Waiting || (d.Stop.Resume == run.Prepare && d.Published() == nil):
		d.PastFixes = d.PastFixes || d.Waiting == run.ForOtherFix
		if hint != "" {
			d.Feedback = append(d.Feedback, d.remark(c.By, hint))
		}
		d.replan()
	case d.Stop.Resume == run.Prepare: // planning again would lose sight of the pull request
		d.begin(d.Round().FollowUp)
	case d.Stop.Resume == run.Follow && d.Round().Head != "" && d.Drafted && hint != "":
		d.begin(run.FollowUp{Cause: run.Review, By: c.By, Request: c.By.Login + ": " + hint})
	case d.Stop.Resume == run.Follow && d.Round().Head != "":
		d.begin(run.FollowUp{Cause: run.Recheck, By: c.By})
	default:
		d.resume(hint)
	}
	d.Out.acknowledge(c)
}

// amendmentIsOpen reports whether the run waits for an amendment's approval, or was stopped while it did.
func (d *Decision) amendmentIsOpen() bool {
	plan := d.Plan()
	unanswered := plan != nil && plan.Amendment != nil && plan.Approval == nil && !plan.Replaced
	return unanswered && d.Node != run.Prepare && d.Approved() != nil
}

// resume gives the pipeline's budgets back, since a person chose to go on. The operator's caps stay spent.
func (d *Decision) resume(hint string) {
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

// Relabelled is a writer's new label on the issue of an active run.
type Relabelled struct {
	// ID is the labelling's id.
	ID       int64
	Pipeline string
}

func (ev Relabelled) applyTo(d *Decision) {
	d.Labelling = max(d.Labelling, ev.ID)
	if ev.Pipeline != "" && !strings.EqualFold(ev.Pipeline, d.PipelineName()) && d.Active() && d.Approved() == nil {
		d.Requested = ev.Pipeline
		d.replan()
	}
}
