package runner

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"proofmill/internal/judge"
	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/workflow/render"
)

const (
	// lookAgain is how often a run that waits for other work asks whether that is done.
	lookAgain = 15 * time.Minute
	// maxOutages comes to about two days at the longest wait.
	maxOutages = 600
	maxBackoff = 5 * time.Minute
)

// setting is all that deciding knows beside the run and the event.
type setting struct {
	now  time.Time
	site render.Site
}

// event is something that happened to a run.
type event interface{ applyTo(*decision) }

// decision is a run as an event leaves it, with what must follow.
type decision struct {
	run.Run
	setting
	effects store.Effects
	// said holds the replies that have no comment to go to; declined, that a command was not carried out.
	said     []string
	declined bool
	// queued says that no worker is free for a run that goes on.
	queued bool
	err    error
}

// decide uses no clock, network or disk.
func decide(r run.Run, ev event, at setting) decision {
	d := decision{Run: r, setting: at}
	if r.Inspection != nil {
		return d.inspecting(ev)
	}
	ev.applyTo(&d)
	d.Updated = at.now
	d.updateStatus()
	return d
}

// started is a new run.
type started struct{ queued bool }

func (ev started) applyTo(d *decision) {
	d.queued = ev.queued
	d.proceed(run.Prepare)
}

// dequeued is a worker taking up a run that was told it is queued.
type dequeued struct{}

func (dequeued) applyTo(d *decision) { d.Queued = false }

// expired is the end of the time for which a plan or a question waits.
type expired struct{}

func (expired) applyTo(d *decision) {
	if d.State != run.Waiting || d.Due.After(d.now) {
		return
	}
	stop := &run.Stop{Reason: fmt.Sprintf("Nobody answered in %s, so the plan expired.", render.Span(d.view().Expiry()))}
	if d.Waiting == run.ForAnswers || d.Plan().Amendment == nil {
		stop.Resume = run.Prepare
	}
	d.settle(run.Aborted, stop)
}

// finished is a node's end.
type finished struct {
	run.StepResult
	// after is how many steps the run had when the node began, so that a result counts once.
	after int
}

func (ev finished) applyTo(d *decision) {
	if len(d.Steps) != ev.after {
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
	if ev.Reported && d.Inspection == nil {
		d.report()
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
		if outcome.Final || !d.takeEdge(true) {
			d.fail(outcome)
		}
	default:
		if !d.takeEdge(false) {
			d.end()
		}
	}
}

func (d *decision) proceed(to string) {
	d.State, d.Waiting, d.Stop, d.Node, d.Due, d.Queued = run.Running, "", nil, to, d.now, d.queued
}

func (d *decision) park(outage run.Outage) {
	d.Outage, d.OutageCause, d.Outages = outage.Reason, outage.Cause, d.Outages+1
	if d.Outages > maxOutages {
		d.settle(run.Failed, &run.Stop{Reason: "It gave up waiting, because " + outage.Reason + "."})
		return
	}
	d.Due = d.now.Add(max(outage.RetryAfter, backoff(d.Outages)))
}

func backoff(failures int) time.Duration { return min(time.Second/2<<min(failures, 10), maxBackoff) }

func (d *decision) wait(reason run.Wait) {
	d.State, d.Waiting, d.Due = run.Waiting, reason, d.now.Add(lookAgain)
	if reason == run.ForApproval || reason == run.ForAnswers {
		d.Due = d.now.Add(d.view().Expiry())
	}
	if d.Local() {
		d.Due = time.Time{}
	}
	switch reason {
	case run.ForAnswers:
		d.comment(fmt.Sprintf("questions %s/%d", d.ID, len(d.Steps)), d.Issue, "questions", nil)
	case run.ForApproval:
		d.propose()
	}
}

// takeEdge reports false if no edge of the pipeline leads on.
func (d *decision) takeEdge(failed bool) bool {
	next := d.Setup.Pipeline.Route(pipeline.Position{Node: d.Node, Failed: failed, Passive: d.Passive, Outputs: d.Outputs, Traversals: d.Traversals})
	if next != "" {
		d.proceed(next)
	}
	return next != ""
}

func (d *decision) fail(outcome *run.Failure) {
	stop, state := &outcome.Stop, run.Failed
	if outcome.Refused {
		state = run.Refused
	}
	var failed *pipeline.Node
	if d.Setup != nil {
		failed = d.Setup.Pipeline.Nodes[d.Node]
	}
	if failed != nil && len(failed.Gates) > 0 && d.Round().Head != "" && !d.Round().Verdict.Refused() {
		d.settle(run.Accepted, nil) // published work stands, though a later advisory look at it could not finish
		return
	}
	if failed != nil && stop.Resume == "" && (outcome.Refused || failed.Run != "") {
		stop.Resume = fallback(failed)
	}
	d.settle(state, stop)
}

// fallback is the node that a failure goes to when nothing special is known about it.
func fallback(failed *pipeline.Node) string {
	for _, edge := range failed.OnFailure {
		if !slices.ContainsFunc(slices.Collect(maps.Values(edge.When)), func(want any) bool { return want != false }) {
			return edge.To
		}
	}
	return ""
}

// end settles a run that has no edge left. Reaching the end earns nothing by itself.
func (d *decision) end() {
	round := d.Round()
	failure, failing := d.standingFailure()
	switch {
	case d.CheckVerdict() == judge.Refused:
		d.settle(run.Refused, &run.Stop{Reason: fmt.Sprintf("The gates refuse `%.12s`.", round.Head), Resume: run.Prepare})
	case round.Head != "" && round.Verdict.Refused():
		d.settle(run.Refused, &run.Stop{Reason: "A gate refused the work after it was published.", Resume: run.Follow})
	case round.Head != "":
		d.settle(run.Accepted, nil)
	case failing && len(failure.RefusedBy) > 0:
		d.settle(run.Refused, &run.Stop{Reason: failure.Summary, Resume: failure.Node})
	case failing:
		d.postReport()
		d.settle(run.Failed, &run.Stop{Reason: failure.Summary, Resume: failure.Node})
	case d.view().Publishes():
		d.settle(run.Failed, &run.Stop{Reason: fmt.Sprintf("The pipeline ended at `%s` without publishing.", d.Node), Resume: run.Prepare})
	default:
		d.postReport()
		d.settle(run.Accepted, nil)
	}
}

// standingFailure finds a node of this round whose latest visit failed.
func (d *decision) standingFailure() (run.Step, bool) {
	seen := map[string]bool{}
	for _, step := range slices.Backward(d.Steps) {
		if step.Node == run.Prepare || step.Round != len(d.Rounds) {
			break
		}
		if step.Failed && !step.Aborted && !seen[step.Node] {
			return step, true
		}
		seen[step.Node] = true
	}
	return run.Step{}, false
}

// settle is the one way in which a run ends.
func (d *decision) settle(state run.State, stop *run.Stop) {
	if stop != nil {
		stop.Resume = cmp.Or(stop.Resume, d.Node)
	}
	d.State, d.Stop, d.Waiting, d.Due, d.Queued = state, stop, "", time.Time{}, false
	d.Outage, d.OutageCause, d.Outages = "", "", 0
	d.Endings++
	if d.Inspection != nil {
		return
	}
	d.dropStale() // the comment says whether more work follows
	key := fmt.Sprintf("ended %s/%d", d.ID, d.Endings)
	if stop != nil {
		d.comment(key, d.conversation(), "stopped", nil)
	} else if round := d.Round(); d.Merged == "" && round.Cause != "" && round.Head != round.Start {
		d.comment(key, d.conversation(), "followed-up", nil)
	}
	d.answerRemarks()
	d.takePending()
}
