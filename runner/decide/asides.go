package decide

import (
	"maps"

	"proofmill/internal/record/brief"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/command"
	"proofmill/internal/workflow/render"
)

const (
	maxAsides     = 10
	maxAsideTries = 4
)

func (d *Decision) putAside(c Commanded, aside run.Aside) {
	if len(d.Asides) >= maxAsides {
		d.Out.Decline(c, "too-much-asked", maxAsides)
		return
	}
	aside.Asked, aside.On, aside.Due = c.Comment, c.On, d.Now
	aside.Asked.Body = ""
	d.Asides = append(d.Asides, aside)
	d.Out.react(c)
}

func (d *Decision) ask(c Commanded, question string) {
	if question == "" {
		d.Out.Decline(c, "needs-text", command.Ask)
		return
	}
	d.putAside(c, run.Aside{Kind: run.Answer, Talk: append(c.Earlier, brief.Remark{Author: c.By.Login, Text: question})})
}

// TakesQuestions says where a question needs no command to be meant for us: under a plan that waits, in a review,
// and wherever it is put to the bot by name.
func TakesQuestions(r run.Run, c Commanded) bool {
	if c.Bot.IsAddressed(c.Comment.Body) && r.Check == nil && r.Waiting != run.ForAnswers && command.Against(r, command.Ask) == "" {
		return true
	}
	return (r.Waiting == run.ForApproval && r.Plan().PostedOn == c.On) || (c.Comment.InReview && r.PullIsOpen())
}

// AsideEnded is the end of a run's first aside. Of the run's progress it changes only the account of what agents did.
type AsideEnded struct {
	run.AsideResult
	Aside run.Aside
}

func (ev AsideEnded) applyTo(d *Decision) {
	if len(d.Asides) == 0 || d.Asides[0].Asked.ID != ev.Aside.Asked.ID || d.Asides[0].Tries != ev.Aside.Tries {
		return
	}
	if ev.Step != nil {
		d.Steps, d.Spent = append(d.Steps, *ev.Step), ev.Spent
		maps.Copy(d.Calls, ev.Calls)
	}
	if first := &d.Asides[0]; ev.Transient && first.Tries+1 < maxAsideTries {
		first.Tries++
		first.Due = d.Now.Add(Backoff(2 * first.Tries))
		return
	}
	d.Asides = d.Asides[1:]
	asked := Commanded{Comment: ev.Aside.Asked, On: ev.Aside.On}
	d.Out.Reply(asked, asideReplies[ev.Aside.Kind], render.Aside{Trouble: ev.Trouble, Answer: ev.Answer, Commit: ev.Commit, Ref: ev.Ref, Patch: ev.Patch})
}

// asideReplies names the template that reports each kind of aside.
var asideReplies = map[string]string{run.Answer: "answer", run.SharePatch: "patch"}
