package decide

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"proofmill/internal/judge"
	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
)

func (d *Decision) fail(outcome *run.Failure) {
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
func (d *Decision) end() {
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
		d.Out.postReport()
		d.settle(run.Failed, &run.Stop{Reason: failure.Summary, Resume: failure.Node})
	case d.Out.view().Publishes():
		d.settle(run.Failed, &run.Stop{Reason: fmt.Sprintf("The pipeline ended at `%s` without publishing.", d.Node), Resume: run.Prepare})
	default:
		d.Out.postReport()
		d.settle(run.Accepted, nil)
	}
}

// standingFailure finds a node of this round whose latest visit failed.
func (d *Decision) standingFailure() (run.Step, bool) {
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
func (d *Decision) settle(state run.State, stop *run.Stop) {
	if stop != nil {
		stop.Resume = cmp.Or(stop.Resume, d.Node)
	}
	d.State, d.Stop, d.Waiting, d.Due, d.Queued = state, stop, "", time.Time{}, false
	d.Outage, d.OutageCause, d.Outages = "", "", 0
	d.Endings++
	d.Out.lookAgainAtPull()
	if d.Check != nil {
		return
	}
	d.Out.refreshRequiredCheck()
	d.dropStale() // the comment says whether more work follows
	key := fmt.Sprintf("ended %s/%d", d.ID, d.Endings)
	if stop != nil {
		d.Out.Comment(key, d.conversation(), "stopped", nil)
	} else if round := d.Round(); d.Merged == "" && round.Cause != "" && round.Head != round.Start {
		d.Out.Comment(key, d.conversation(), "followed-up", nil)
	}
	d.answerRemarks()
	d.takePending()
}

// keepUnfinished records the node at work as a step. Otherwise a retry would take over its place and its trace.
func (d *Decision) keepUnfinished(aborted bool) {
	if d.State != run.Running || d.Queued {
		return
	}
	step := run.Step{
		Node: d.Node, Round: len(d.Rounds), Started: d.Due, Ended: d.Now,
		Failed: true, Aborted: aborted, Summary: "It did not finish.", Spent: d.SpentOutsideSteps(),
	}
	if d.Due.IsZero() || d.Due.After(d.Now) { // it was parked
		step.Started = d.Now
	}
	if !d.worked.From.IsZero() {
		step.Started, step.Ended = d.worked.From, d.worked.To
	}
	d.Steps = append(d.Steps, step)
}

func (d *Decision) halt(reason string) {
	d.keepUnfinished(true)
	d.Interrupt, d.Pending, d.Asides = true, nil, nil
	d.settle(run.Aborted, &run.Stop{Reason: reason})
}

// conversation is where the run's people now talk.
func (d *Decision) conversation() int {
	if d.Pull != nil {
		return d.Pull.Number
	}
	return d.Issue
}
