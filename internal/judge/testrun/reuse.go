package testrun

import (
	"context"
	"time"

	"proofmill/internal/lang/testcmd"
	"proofmill/internal/sandbox"
	"proofmill/internal/workspace"
)

// waitingRunner is a runner's process that stays in the box after a job, and so need not start for the next.
type waitingRunner struct {
	key string
	// serial tells the process from the checkout's earlier ones.
	serial int
	// memory is the process's limit, or zero.
	memory int64
	stop   context.CancelFunc
	// ended gives each job's end, and is closed when the process has gone.
	ended chan jobEnd
}

type jobEnd struct {
	workspace.Outcome
	// last is set if the process ended with the job.
	last bool
	err  error
}

// mayReuse is false where each run must have the box, its services or the host's loopback to itself.
func (c *Checkout) mayReuse(e Experiment) bool {
	w := c.bench
	return e.Reuse && e.Command == "" && !e.SetUp && !w.BaseTree().SetupBuilds && len(w.Config.Services) == 0 && w.Sandbox.Kind() != sandbox.None
}

// HasWaitingRunner reports whether a runner's process waits for the next experiment.
func (c *Checkout) HasWaitingRunner() bool { return c.waiting != nil }

// dismiss ends the waiting runner, if there is one.
func (c *Checkout) dismiss() {
	if c.waiting == nil {
		return
	}
	c.waiting.stop()
	for range c.waiting.ended {
		continue
	}
	c.waiting = nil
}

// workspaceFor is Workspace, but touches nothing if no file needs putting right. That would end a waiting runner, or have the code built again.
func (c *Checkout) workspaceFor(ctx context.Context, e Experiment) (*workspace.Workspace, error) {
	v, err := c.bench.View(ctx, e.Tree)
	keeps := c.waiting != nil && c.mayReuse(e) || e.SameCode && c.shown != nil
	if err == nil && keeps && v.ID == c.shown.ID && c.ws.Worktree().Unchanged(ctx) && !c.addsFiles(e) {
		return c.ws, nil
	}
	return c.Workspace(ctx, e.Tree)
}

// addsFiles is true of an experiment that a waiting runner cannot serve, since a runner may remember which files there are.
func (c *Checkout) addsFiles(e Experiment) bool {
	for name := range e.Files {
		if !c.shown.Tree.Has(".", name) {
			return true
		}
	}
	return false
}

// serves is false if the job may take more memory than the process has room for, or must be bounded and the process is not.
func (r *waitingRunner) serves(job testcmd.Job, memory int64) bool {
	if r == nil || job.Reuse == nil || r.key != job.Reuse.Key {
		return false
	}
	return (r.memory == 0) == (memory == 0) && (memory == 0 || memory+job.Reuse.Growth/2 <= r.memory)
}

// runReusing gives a job to the waiting runner, which it starts if there is none.
func (c *Checkout) runReusing(ctx context.Context, job testcmd.Job, limits Limits, run *Run) (workspace.Outcome, error) {
	started, isNew := time.Now(), c.waiting == nil
	if isNew {
		c.runners++
		c.waiting = c.startRunner(ctx, job, limits.Memory)
	} else {
		if !job.Reuse.Isolates {
			run.ReusedProcess = c.waiting.serial
		}
		if err := c.submit(job.Reuse); err != nil {
			return workspace.Outcome{}, err
		}
	}
	end := jobEnd{last: true}
	select {
	case end = <-c.waiting.ended:
	case <-ctx.Done():
		end.err = ctx.Err()
	case <-time.After(limits.Time):
		end.Outcome = workspace.Outcome{ExitCode: 1, TimedOut: true, Stopped: "it timed out"}
	}
	if end.last {
		c.dismiss()
	}
	if end.err == nil && end.last && end.ExitCode == testcmd.Declined && !isNew {
		if err := c.makeReady(job, limits.Memory); err != nil {
			return workspace.Outcome{}, err
		}
		return c.runReusing(ctx, job, limits, run)
	}
	end.Duration = time.Since(started)
	return end.Outcome, end.err
}

func (c *Checkout) submit(reuse *testcmd.Reuse) error {
	for _, report := range reuse.Reports {
		if err := c.ws.Box.Remove(sandbox.IO, report); err != nil {
			return err
		}
	}
	return c.ws.Box.WriteFile(sandbox.IO, testcmd.RequestFile, reuse.Encoded())
}

func (c *Checkout) startRunner(ctx context.Context, job testcmd.Job, memory int64) *waitingRunner {
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	r := &waitingRunner{key: job.Reuse.Key, serial: c.runners, stop: stop, ended: make(chan jobEnd)}
	if memory > 0 {
		r.memory = memory + job.Reuse.Growth
	}
	output := &workspace.Log{}
	finish := func(end jobEnd) {
		end.Outcome, output = end.WithOutput(output), &workspace.Log{}
		select {
		case r.ended <- end:
		case <-life.Done():
		}
	}
	split := func(line []byte) []byte {
		if exitCode, ends := testcmd.Ends(line); ends {
			finish(jobEnd{Outcome: workspace.Outcome{ExitCode: exitCode}})
		} else {
			output.Keep(line)
		}
		return nil
	}
	ws, script := c.ws, workspace.Script{Run: job.Script, Env: workspace.Unattended, Memory: r.memory}
	go func() {
		defer close(r.ended)
		outcome, err := ws.Run(life, script, nil, &workspace.Log{Watch: split})
		finish(jobEnd{Outcome: outcome, last: true, err: err})
	}()
	return r
}
