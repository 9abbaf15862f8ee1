package decide

import (
	"testing"
	"time"

	"proofmill/internal/record/run"
)

func TestAnAbortedStepStaysAmongTheSteps(t *testing.T) {
	began := noon.Now.Add(-time.Minute)
	r := run.Run{Forge: run.LocalForge, State: run.Running, Due: began}
	r.Node, r.Spent = run.Prepare, run.Spend{USD: 0.5}
	d := Decide(r, IssueSeen{run.Unlabelled}, noon)
	if len(d.Steps) != 1 {
		t.Fatalf("the steps are %+v", d.Steps)
	}
	if step := d.Steps[0]; !step.Aborted || step.Node != run.Prepare || step.Ended.Sub(step.Started) != time.Minute || step.Spent.USD != 0.5 {
		t.Errorf("the step is %+v", step)
	}
	r.Queued = true
	if d := Decide(r, IssueSeen{run.Unlabelled}, noon); len(d.Steps) > 0 {
		t.Errorf("a run that never had a worker has the steps %+v", d.Steps)
	}
}
