package decide

import (
	"testing"
	"time"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/command"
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

func TestTheTimeOfARunMovesOnlyWithNews(t *testing.T) {
	r, _ := awaiting(t, "", envelope.Plan{})
	later := Setting{Now: noon.Now.Add(time.Hour)}
	for text, moves := range map[string]bool{"/proofmill status": false, "/proofmill sign-off": false, "/proofmill abort": true, "/proofmill passive": true} {
		d := Decide(r, Commanded{Commands: command.Parse(text), CanWrite: true}, later)
		if d.Updated.Equal(later.Now) != moves {
			t.Errorf("after %s, the run was updated at %s", text, d.Updated)
		}
	}
}

func TestAbortingAnInterruptedRunCountsNoIdleTime(t *testing.T) {
	r, _ := awaiting(t, "", envelope.Plan{})
	r.State, r.Waiting, r.Due = run.Running, "", noon.Now
	abort := Commanded{Commands: command.Parse("/proofmill abort"), CanWrite: true, Worked: run.Period{From: noon.Now, To: noon.Now.Add(time.Minute)}}
	step := Decide(r, abort, Setting{Now: noon.Now.Add(time.Hour)}).Steps[0]
	if took := step.Ended.Sub(step.Started); took != time.Minute {
		t.Errorf("the step took %s", took)
	}
}
