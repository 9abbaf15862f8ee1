package runner

import "proofmill/internal/record/run"

// keepUnfinished records the node at work as a step. Otherwise a retry would take over its place and its trace.
func (d *decision) keepUnfinished(aborted bool) {
	if d.State != run.Running || d.Queued {
		return
	}
	step := run.Step{
		Node: d.Node, Round: len(d.Rounds), Started: d.Due, Ended: d.now,
		Failed: true, Aborted: aborted, Summary: "It did not finish.", Spent: d.SpentOutsideSteps(),
	}
	if d.Due.IsZero() || d.Due.After(d.now) { // it was parked
		step.Started = d.now
	}
	d.Steps = append(d.Steps, step)
}
