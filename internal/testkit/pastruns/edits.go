package pastruns

import (
	"time"

	"proofmill/internal/judge"
	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
)

// Head is the commit of an accepted run, and of a check.
const Head = head

// AsCheck turns an accepted run into a check of its commit, with a verdict.
func AsCheck(grade judge.Grade) func(*run.Run) {
	return func(r *run.Run) {
		r.Check, r.Plans, r.Spent, r.Brief.Body = &run.Check{Head: head, Against: "main", Binding: true}, nil, run.Spend{}, ""
		r.Setup.Pipeline = &pipeline.Pipeline{Name: run.CheckPipeline, Start: "gates", Nodes: map[string]*pipeline.Node{
			"gates": {Next: pipeline.Edges{{To: "try-faults"}}}, "try-faults": {},
		}}
		gates := run.Step{Node: "gates", Round: 1, Started: r.Created, Ended: r.Created.Add(time.Minute), Summary: "Verdict: " + string(grade) + "."}
		switch suite := &r.Round().Verdict.Results[0]; grade {
		case judge.Review:
			suite.Status, suite.Summary = judge.Unverified, "No tests were found."
		case judge.Refused:
			suite.Status, suite.Summary, gates.RefusedBy = judge.Failed, "1 test fails.", []string{suite.Name}
			r.State, r.Stop = run.Refused, &run.Stop{Reason: "The gates refuse it."}
		}
		r.Steps = []run.Step{r.Steps[0], gates}
	}
}

// InConflict has an accepted run's commit judged again on a base that it conflicts with.
func InConflict(r *run.Run) {
	conflict := judge.Result{Name: "merge", Status: judge.Failed, Summary: "The branch conflicts with the base branch."}
	verdict := &judge.Verdict{Results: []judge.Result{conflict}, LeftOut: []judge.Omission{{Name: "tests", Reason: "An earlier gate failed."}}}
	r.Rounds = append(r.Rounds, run.Round{Number: 2, Base: base, Head: head, Verdict: verdict})
	r.State, r.Stop = run.Refused, &run.Stop{Reason: "`main` has moved, and the pull request now conflicts with it.", Behind: true}
}

// Reworked takes an accepted run back to the moment when its builder has answered the gates' refusal.
func Reworked(r *run.Run) {
	r.State, r.Node, r.Pull, r.Steps = run.Running, "gates", nil, r.Steps[:Refusal+2]
	r.Rounds = []run.Round{{Number: 1, Base: base, Start: base, Work: head, Verdict: Spec{}.refusal().Verdict}}
}
