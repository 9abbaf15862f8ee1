package testrun

import (
	"context"
	"fmt"
	"time"

	"proofmill/internal/lang/testcmd"
	"proofmill/internal/sandbox"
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
	Outcome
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
func (c *Checkout) workspaceFor(ctx context.Context, rev string, trial Trial) (*Workspace, error) {
	v, err := c.bench.view(ctx, rev)
	if err == nil && c.resident != nil && c.mayReside(trial) && v.tree == c.shown.tree && c.ws.worktree.Unchanged(ctx) {
		return c.ws, nil
	}
	return c.Workspace(ctx, rev)
}

func (c *Checkout) serves(job testcmd.Job) bool {
	return c.resident != nil && job.Resident != nil && c.resident.key == job.Resident.Key
}

// runResident runs a job in the resident, which it starts if there is none.
func (c *Checkout) runResident(ctx context.Context, job testcmd.Job, limit time.Duration, run *Run) (Outcome, error) {
	started := time.Now()
	if c.resident == nil {
		c.residents++
		c.resident = c.ws.startResident(ctx, job, c.residents)
	} else {
		run.Resident = c.resident.serial
		if err := c.ws.Box.WriteFile(sandbox.IO, testcmd.ResidentRequest, job.Resident.Request); err != nil {
			return Outcome{}, err
		}
	}
	ended := residentRun{last: true}
	select {
	case ended = <-c.resident.ran:
	case <-ctx.Done():
		ended.err = ctx.Err()
	case <-time.After(limit):
		ended.Outcome = Outcome{ExitCode: 1, TimedOut: true, Stopped: "it timed out"}
	}
	if ended.last {
		c.dismiss()
	}
	ended.Duration = time.Since(started)
	return ended.Outcome, ended.err
}

func (ws *Workspace) startResident(ctx context.Context, job testcmd.Job, serial int) *resident {
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	r := &resident{key: job.Resident.Key, serial: serial, stop: stop, ran: make(chan residentRun)}
	output := &log{}
	end := func(run residentRun) {
		run.Outcome, output = run.printed(output), &log{}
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
			output.keep(line)
		}
		return nil
	}
	go func() {
		defer close(r.ran)
		outcome, err := ws.run(life, Script{Run: job.Script, Env: unattended}, nil, &log{watch: split})
		end(residentRun{Outcome: outcome, last: true, err: err})
	}()
	return r
}
