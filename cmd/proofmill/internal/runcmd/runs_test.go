package runcmd

import (
	"testing"

	"proofmill/internal/record/run"
)

func TestRunsTellsQueuedFromWorking(t *testing.T) {
	for _, tc := range []struct {
		run  run.Run
		held bool
		want string
	}{
		{run.Run{State: run.Running}, true, "working"},
		{run.Run{State: run.Running}, false, "queued"},
		{run.Run{State: run.Running, Outage: "the forge is down"}, false, "paused"},
		{run.Run{State: run.Running, Forge: run.LocalForge}, false, "interrupted"},
		{run.Run{State: run.Accepted, PullClosed: true}, false, "closed"},
		{run.Run{State: run.Waiting, Waiting: run.ForApproval}, false, "waiting for approval"},
	} {
		if got := activity(tc.run, tc.held); got != tc.want {
			t.Errorf("a run that is %s is listed as %s", tc.want, got)
		}
	}
}
