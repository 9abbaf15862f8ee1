// Package decide holds the rules of a run's life: what an event makes of a run, and what is then owed to the forge.
//
// It uses no clock, network or disk, and the linter holds it to that. Only Decide changes a run, and only settle
// ends one, so the stored state, the comments, the checks and the exit status cannot disagree.
// Authority is asked of the forge before an event gets here.
package decide

import (
	"cmp"
	"fmt"
	"time"

	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/render"
)

// Setting is all that deciding knows beside the run and the event.
type Setting struct {
	Now  time.Time
	Site render.Site
	// RetestInterval is the least time between two retests of one pull request.
	RetestInterval time.Duration
}

// Event is something that happened to a run.
type Event interface{ applyTo(*Decision) }

// Decision is a run as an event leaves it, with what must follow.
type Decision struct {
	run.Run
	Setting
	Out *Outbound
	// Interrupt takes the run from the worker that holds its lease.
	Interrupt bool
	// Unblocks wakes the repository's runs that wait for other work.
	Unblocks bool

	// queued is set when no worker is free for a run that goes on.
	queued bool
	// worked is as in Commanded.
	worked run.Period
}

// Decide applies an event to a run.
func Decide(r run.Run, ev Event, at Setting) *Decision {
	d := &Decision{Run: r, Setting: at}
	d.Out = &Outbound{run: &d.Run, site: at.Site, now: at.Now}
	before := milestones(r)
	if r.Check != nil {
		check{d}.apply(ev)
	} else {
		ev.applyTo(d)
		d.Out.updateStatus()
	}
	if milestones(d.Run) != before || d.Updated.IsZero() {
		d.Updated = at.Now
	}
	if _, ownEnd := ev.(Retested); r.InBackground() && !d.InBackground() && !ownEnd {
		d.Interrupt = true // a retest gives way to all other work
	}
	return d
}

// milestones changes whenever something happens to a run that a person would call news. A look at the
// forge, a reply, and a retest that confirms the verdict are none.
func milestones(r run.Run) string {
	waivers, approved := 0, r.Plan() != nil && r.Plan().Approval != nil
	if round := r.Round(); round != nil {
		waivers = len(round.Waivers)
	}
	return fmt.Sprintln(r.State, r.Waiting, r.Node, r.Queued, r.Outage, r.Blockers, r.Endings, r.Passive, r.Merged, r.PullClosed, r.Withdrawn,
		r.SignOffs, r.AwaitsJudgement(), len(r.Steps), len(r.Plans), len(r.Rounds), len(r.Pending), waivers, approved)
}

const (
	// lookAgain is how often a run that waits for other work asks whether that is done.
	lookAgain = 15 * time.Minute
	// maxOutages comes to about two days at the longest wait.
	maxOutages = 600
	maxBackoff = 5 * time.Minute
)

// Started is a new run.
type Started struct {
	// Queued is set when no worker is free.
	Queued bool
}

func (ev Started) applyTo(d *Decision) {
	d.queued = ev.Queued
	d.proceed(run.Prepare)
}

// Dequeued is a worker taking up a run that was told it is queued.
type Dequeued struct{}

func (Dequeued) applyTo(d *Decision) { d.Queued = false }

// Enqueued is a run that no worker was free to take up.
type Enqueued struct{}

func (Enqueued) applyTo(d *Decision) { d.Queued = d.State == run.Running && !d.Due.After(d.Now) }

// Expired is the end of the time for which a plan or a question waits.
type Expired struct{}

func (Expired) applyTo(d *Decision) {
	if d.State != run.Waiting || d.Due.After(d.Now) {
		return
	}
	stop := &run.Stop{Reason: fmt.Sprintf("Nobody answered in %s, so the plan expired.", render.Span(d.Out.view().Expiry()))}
	if d.Waiting == run.ForAnswers || d.Plan().Amendment == nil {
		stop.Resume = run.Prepare
	}
	d.settle(run.Aborted, stop)
}

// Finished is a node's end.
type Finished struct {
	run.StepResult
	// After is how many steps the run had when the node began, so that a result counts once.
	After int
}

func (ev Finished) applyTo(d *Decision) {
	if len(d.Steps) != ev.After {
		return
	}
	if ev.Progress != nil {
		d.Progress, d.Repo = *ev.Progress, ev.Repo
	}
	if outage, transient := ev.Outcome.(run.Outage); transient {
		d.park(outage)
		return
	}
	if ev.Progress == nil {
		d.keepUnfinished(false)
	}
	d.Outage, d.OutageCause, d.Outages = "", "", 0
	if ev.Reported && d.Check == nil {
		d.dropStaleSignOff()
		d.Out.report()
	}
	switch outcome := ev.Outcome.(type) {
	case run.Pause:
		d.Node = cmp.Or(outcome.Resume, d.Node)
		d.wait(outcome.For)
	case run.Goto:
		d.proceed(outcome.Node)
	case run.End:
		d.end()
	case *run.Failure:
		if outcome.Final || outcome.Refused && d.keepsWork() || !d.takeEdge(true) {
			d.fail(outcome)
		}
	default:
		if !d.takeEdge(false) {
			d.end()
		}
	}
}

func (d *Decision) proceed(to string) {
	d.State, d.Waiting, d.Stop, d.Node, d.Due, d.Queued = run.Running, "", nil, to, d.Now, d.queued
}

func (d *Decision) park(outage run.Outage) {
	d.Outage, d.OutageCause, d.Outages = outage.Reason, outage.Cause, d.Outages+1
	if d.Outages > maxOutages {
		d.settle(run.Failed, &run.Stop{Reason: "It gave up waiting, because " + outage.Reason + "."})
		return
	}
	d.Due = d.Now.Add(max(outage.RetryAfter, Backoff(d.Outages)))
}

// Backoff is the wait after so many failures in a row.
func Backoff(failures int) time.Duration { return min(time.Second/2<<min(failures, 10), maxBackoff) }

func (d *Decision) wait(reason run.Wait) {
	d.State, d.Waiting, d.Due = run.Waiting, reason, d.Now.Add(lookAgain)
	if reason == run.ForApproval || reason == run.ForAnswers {
		d.Due = d.Now.Add(d.Out.view().Expiry())
	}
	if d.Local() {
		d.Due = time.Time{}
	}
	switch reason {
	case run.ForAnswers:
		d.Out.Comment(fmt.Sprintf("questions %s/%d", d.ID, len(d.Steps)), d.Issue, "questions", nil)
	case run.ForApproval:
		d.propose()
	}
}

// takeEdge reports false if no edge of the pipeline leads on.
func (d *Decision) takeEdge(failed bool) bool {
	next := d.Setup.Pipeline.Route(pipeline.Position{Node: d.Node, Failed: failed, Passive: d.Passive || d.keepsWork(), Outputs: d.Outputs, Traversals: d.Traversals})
	if next != "" {
		d.proceed(next)
	}
	return next != ""
}
