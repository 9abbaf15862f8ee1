package testrun

import (
	"context"
	"fmt"
	"time"

	"proofmill/internal/lang/testcmd"
	"proofmill/internal/sandbox"
	"proofmill/internal/workspace"
)

// resident is a runner that stays in the box after a run, and so need not start for the next.
type resident struct {
	key string
	// serial tells it from the checkout's other residents.
	serial int
	stop   context.CancelFunc
	// ran gives each run's end, and is closed when the process has gone.
	ran chan residentRun
}

type residentRun struct {
	workspace.Outcome
	// last is set if the process ended with it.
	last bool
	err  error
}

// mayReside is false where each run must have the box, its services or the host's loopback to itself.
func (c *Checkout) mayReside(trial Trial) bool {
	w := c.bench
	return trial.Repeat && !trial.SetUp && w.Config.Setup == "" && len(w.Config.Services) == 0 && w.Sandbox.Kind() != sandbox.None
}

// Resident reports whether a runner waits for the next trial.
func (c *Checkout) Resident() bool { return c.resident != nil }

// dismiss ends the resident, if there is one.
func (c *Checkout) dismiss() {
	if c.resident == nil {
		return
	}
	c.resident.stop()
	for range c.resident.ran {
		continue
	}
	c.resident = nil
}

// workspaceFor is Workspace, but keeps the resident if no file needs putting right, which cannot be done while it runs.
func (c *Checkout) workspaceFor(ctx context.Context, rev string, trial Trial) (*workspace.Workspace, error) {
	v, err := c.bench.View(ctx, rev)
	if err == nil && c.resident != nil && c.mayReside(trial) && v.ID == c.shown.ID && c.ws.Worktree().Unchanged(ctx) {
		return c.ws, nil
	}
	return c.Workspace(ctx, rev)
}

func (c *Checkout) serves(job testcmd.Job) bool {
	return c.resident != nil && job.Resident != nil && c.resident.key == job.Resident.Key
}

// runResident runs a job in the resident, which it starts if there is none.
func (c *Checkout) runResident(ctx context.Context, job testcmd.Job, limit time.Duration, run *Run) (workspace.Outcome, error) {
	started := time.Now()
	if c.resident == nil {
		c.residents++
		c.resident = startResident(ctx, c.ws, job, c.residents)
	} else {
		run.Resident = c.resident.serial
		if err := c.ws.Box.WriteFile(sandbox.IO, testcmd.ResidentRequest, job.Resident.Request); err != nil {
			return workspace.Outcome{}, err
		}
	}
	ended := residentRun{last: true}
	select {
	case ended = <-c.resident.ran:
	case <-ctx.Done():
		ended.err = ctx.Err()
	case <-time.After(limit):
		ended.Outcome = workspace.Outcome{ExitCode: 1, TimedOut: true, Stopped: "it timed out"}
	}
	if ended.last {
		c.dismiss()
	}
	ended.Duration = time.Since(started)
	return ended.Outcome, ended.err
}

func startResident(ctx context.Context, ws *workspace.Workspace, job testcmd.Job, serial int) *resident {
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	r := &resident{key: job.Resident.Key, serial: serial, stop: stop, ran: make(chan residentRun)}
	output := &workspace.Log{}
	end := func(run residentRun) {
		run.Outcome, output = run.WithOutput(output), &workspace.Log{}
		select {
		case r.ran <- run:
		case <-life.Done():
		}
	}
	split := func(line []byte) []byte {
		var run residentRun
		if _, err := fmt.Sscanf(string(line), testcmd.ResidentRan+"%d", &run.ExitCode); err == nil {
			end(run)
		} else {
			output.Keep(line)
		}
		return nil
	}
	go func() {
		defer close(r.ran)
		outcome, err := ws.Run(life, workspace.Script{Run: job.Script, Env: workspace.Unattended}, nil, &workspace.Log{Watch: split})
		end(residentRun{Outcome: outcome, last: true, err: err})
	}()
	return r
}
