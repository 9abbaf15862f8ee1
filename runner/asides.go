package runner

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"proofmill/internal/record/brief"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/workflow/command"
	"proofmill/internal/workflow/node"
	"proofmill/internal/workflow/render"
)

const (
	maxAsides     = 10
	maxAsideTries = 4
)

func (d *decision) putAside(c commanded, aside run.Aside) {
	if len(d.Asides) >= maxAsides {
		d.decline(c, "too-much-asked", maxAsides)
		return
	}
	aside.Asked, aside.On, aside.Due = c.comment, c.on, d.now
	aside.Asked.Body = ""
	d.Asides = append(d.Asides, aside)
	d.react(c)
}

func (d *decision) ask(c commanded, question string) {
	if question == "" {
		d.decline(c, "needs-text", command.Ask)
		return
	}
	d.putAside(c, run.Aside{Kind: run.Answer, Talk: append(c.earlier, brief.Remark{Author: c.by.Login, Text: question})})
}

// takesQuestions says where a question needs no command to be meant for us: under a plan that waits, and in a review.
func takesQuestions(r run.Run, c commanded) bool {
	return (r.Waiting == run.ForApproval && r.Plan().PostedOn == c.on) || (c.comment.InReview && r.PullIsOpen())
}

// baseMoved is a hint that the pull request may have come to conflict.
type baseMoved struct{}

func (baseMoved) applyTo(d *decision) {
	if mayConflict(d.Run) {
		d.Asides = append(d.Asides, run.Aside{Kind: run.FindConflicts, Due: d.now})
	}
}

// mayConflict is false where that is known already, or is about to be looked at.
func mayConflict(r run.Run) bool {
	// The first aside may have fetched the base already.
	awaited := slices.ContainsFunc(r.Asides[min(1, len(r.Asides)):], func(aside run.Aside) bool { return aside.Kind == run.FindConflicts })
	return r.PullIsOpen() && !r.Published().Verdict.Refused() && !awaited
}

// asideEnded is the end of a run's first aside. Of the run's progress it changes only the account of what agents did.
type asideEnded struct {
	run.AsideResult
	aside run.Aside
}

func (ev asideEnded) applyTo(d *decision) {
	if len(d.Asides) == 0 || d.Asides[0].Asked.ID != ev.aside.Asked.ID || d.Asides[0].Tries != ev.aside.Tries {
		return
	}
	if ev.Step != nil {
		d.Steps, d.Spent = append(d.Steps, *ev.Step), ev.Spent
		maps.Copy(d.Calls, ev.Calls)
	}
	if first := &d.Asides[0]; ev.Transient && first.Tries+1 < maxAsideTries {
		first.Tries++
		first.Due = d.now.Add(backoff(2 * first.Tries))
		return
	}
	d.Asides = d.Asides[1:]
	if ev.aside.Kind != run.FindConflicts {
		asked := commanded{comment: ev.aside.Asked, on: ev.aside.On}
		d.reply(asked, ev.aside.Kind[1:], render.Aside{Trouble: ev.Trouble, Answer: ev.Answer, Commit: ev.Commit, Ref: ev.Ref, Patch: ev.Patch})
	} else if ev.Conflicts && d.Published().Head == ev.Commit {
		d.request(run.FollowUp{Cause: run.Recheck, At: ev.Commit})
	}
}

func (rn *Runner) stepAside(ctx context.Context, session *node.Session, r run.Run, lease store.Lease) (run.Run, error) {
	aside := r.Asides[0]
	result, err := session.Aside(ctx, r, aside)
	if err != nil {
		return r, fmt.Errorf("%s: %w", aside.Kind, err)
	}
	return rn.apply(context.WithoutCancel(ctx), store.Change{Run: lease.Run, Lease: &lease}, asideEnded{result, aside})
}
