package decide

import (
	"strings"

	"proofmill/internal/judge"
	"proofmill/internal/workflow/command"
)

// AnswerUnchecked answers the commands on a pull request that has neither a run nor a check.
func (o *Outbound) AnswerUnchecked(c Commanded) {
	for _, asked := range c.Commands {
		if !o.screen(c, asked) {
			o.sayUnjudged(c, asked.Name)
		}
	}
}

// screen deals with what gets the same answer on anybody's pull request, whatever its verdict. It reports whether it has.
func (o *Outbound) screen(c Commanded, asked command.Command) bool {
	switch {
	case asked.Bare: // another bot's business
	case asked.Name == command.Help:
		o.Inform(c, "check-help")
	case asked.Name == command.NearMiss:
		if c.CanWrite {
			o.Decline(c, "check-near-miss", asked)
		}
	case !c.CanWrite && asked.Name != command.Status:
		o.DeclineOnce(c, "check-needs-write-access", c.By)
	default:
		return false
	}
	return true
}

// sayUnjudged answers on a pull request that is closed, or has no verdict for its merge.
func (o *Outbound) sayUnjudged(c Commanded, asked command.Name) {
	about := map[string]any{"Asked": asked, "Pull": c.Pull}
	switch {
	case !c.CanWrite:
		o.replyOnce(c, "no-check", about)
	case asked == command.Status:
		o.Reply(c, "no-check", about)
	default:
		o.Decline(c, "no-check", about)
	}
}

func (d check) obey(c Commanded, asked command.Command) {
	switch {
	case d.Out.screen(c, asked):
	case d.isBehind(c):
		d.Out.sayUnjudged(c, asked.Name)
	case asked.Name == command.Status:
		d.Out.Inform(c, "check-commands")
	case asked.Name == command.SignOff:
		d.signOff(c, asked.Text)
	case asked.Name == command.Waive && command.Against(d.Run, command.Waive) == "":
		d.waive(c, asked.Text)
	case asked.Name == command.Abort && d.Active():
		d.Out.acknowledge(c)
		d.stop("`" + c.By.Login + "` stopped it.")
	case (asked.Name == command.Retry || asked.Name == command.Recheck) && !d.Active():
		d.Out.acknowledge(c)
		d.again(true)
	default:
		d.Out.Decline(c, "check-declined", asked.Name)
	}
}

// isBehind reports whether the pull request that a command is on has closed, or has left the check's merge.
func (d check) isBehind(c Commanded) bool {
	if c.Pull == nil {
		return c.On != 0
	}
	return c.Pull.Head != d.Check.Head || (d.Binds() && !d.AnswersFor(c.Pull.Merge))
}

// takesSignOff is false of a verdict that is review only for its waivers.
func (d check) takesSignOff() bool {
	return d.Grade() == judge.Review && d.Binds() && d.Published().Verdict.NeedsSignOff()
}

func (d check) signOff(c Commanded, commit string) {
	switch {
	case !d.takesSignOff():
		d.Out.Decline(c, "check-declined", command.SignOff)
	case !d.mayApprove(c.By):
		d.Out.DeclineOnce(c, "may-not-sign-off", c.By)
	case !strings.HasPrefix(d.Check.Head, commit):
		d.Out.Decline(c, "check-other-commit", commit)
	default:
		d.takeSignOff(c)
	}
}
