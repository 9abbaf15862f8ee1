package testrun

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"proofmill/internal/git"
	"proofmill/internal/lang/suite"
	"proofmill/internal/sandbox"
	"proofmill/internal/text/usertext"
)

// maxReport is the largest report or test file that is read back from a box.
const maxReport = 64 << 20

// Execution is one command that ran in the sandbox.
type Execution struct {
	Purpose  string        `json:"purpose"`
	Command  string        `json:"command"`
	Tree     string        `json:"tree"`
	ExitCode int           `json:"exit_code"`
	Duration time.Duration `json:"duration_ns"`
	// Log is the SHA-256 of the stored output, in hex.
	Log string `json:"log_sha256"`
}

// Run is what some or all of the suite came to on one tree.
type Run struct {
	suite.Report
	Commands []Execution `json:"commands"`
	// Output is the end of what the runners that failed printed.
	Output   string        `json:"output,omitempty"`
	Duration time.Duration `json:"duration_ns"`
	// Refused lists the hosts that could not be reached.
	Refused     []string `json:"refused,omitempty"`
	SetupFailed bool     `json:"setup_failed,omitempty"`
}

// Rig runs commands on one tree. Its checkout is fresh, and is made and set
// up only when something has to run. It is for one goroutine at a time.
type Rig struct {
	bench     *Workbench
	rev       string
	keepCache bool

	ws *Workspace
	// shown is the tree that the checkout holds, and setup is how setting it up went.
	shown *view
	setup *SetupError
}

// Rig returns a rig for a commit, or for a tree, which it puts on top of the base.
func (w *Workbench) Rig(rev string) *Rig { return &Rig{bench: w, rev: rev} }

// Switch moves the rig to a tree with the same dependencies. What ran before
// may have left traces, so results are no longer as good as a fresh rig's.
func (r *Rig) Switch(rev string) { r.rev = rev }

// Reset puts back the tracked files that earlier commands changed.
func (r *Rig) Reset(ctx context.Context) error {
	if r.shown == nil {
		return nil
	}
	return r.ws.worktree.Switch(ctx, r.shown.tree)
}

// Close removes the checkout, if one was made.
func (r *Rig) Close() error {
	if r.ws == nil {
		return nil
	}
	return r.ws.Close()
}

// Workspace returns the checkout, set up. The error may be a *SetupError.
func (r *Rig) Workspace(ctx context.Context) (*Workspace, error) {
	v, err := r.bench.view(ctx, r.rev)
	if err == nil && v != r.shown {
		err = r.show(ctx, v)
	}
	if err == nil && r.setup != nil {
		return r.ws, r.setup
	}
	return r.ws, err
}

func (r *Rig) show(ctx context.Context, v *view) (err error) {
	first := r.ws == nil
	if first {
		err = r.open(ctx, v)
	} else {
		err = r.ws.worktree.Switch(ctx, v.tree)
	}
	if err != nil {
		return err
	}
	r.shown = v
	// The repository's own set-up may build the code, and not only install packages.
	if first || r.bench.Config.Setup != "" {
		err = r.ws.setUp(ctx, v)
		if r.setup, _ = errors.AsType[*SetupError](err); r.setup != nil {
			return nil
		}
	}
	return err
}

func (r *Rig) open(ctx context.Context, v *view) (err error) {
	commit := r.rev
	if v.tree == r.bench.base.tree {
		commit = r.bench.Base
	} else if commit == v.tree {
		commit, err = r.bench.Repo.Commit(ctx, git.Commit{Tree: v.tree, Parents: []string{r.bench.Base}, Message: "Trial"})
	}
	if err == nil {
		r.ws, err = r.bench.open(ctx, commit, r.keepCache)
	}
	return err
}

// Shell runs a script and keeps its log. A failed set-up counts as the script's failure.
func (r *Rig) Shell(ctx context.Context, purpose string, script Script) (Outcome, Execution, error) {
	ws, err := r.Workspace(ctx)
	var outcome Outcome
	if failed, ok := errors.AsType[*SetupError](err); ok {
		outcome, err = Outcome{ExitCode: 1, Output: failed.Error(), log: failed.Error()}, nil
	} else if err == nil {
		r.bench.Trace("gate", script.Run)
		script.Env = slices.Concat(unattended, script.Env)
		outcome, err = ws.Shell(ctx, script)
	}
	if err != nil {
		return outcome, Execution{}, err
	}
	execution, err := r.record(ctx, outcome, script.Run)
	execution.Purpose = purpose
	return outcome, execution, err
}

func (r *Rig) record(ctx context.Context, outcome Outcome, command string) (Execution, error) {
	digest, err := r.bench.Store.KeepBlob(ctx, []byte(outcome.log))
	return Execution{Command: command, Tree: r.shown.tree, ExitCode: outcome.ExitCode, Duration: outcome.Duration, Log: digest}, err
}

// Test returns the kept result of a selection on this tree, or else runs it and keeps it.
func (r *Rig) Test(ctx context.Context, selection suite.Selection) (*Run, error) {
	v, err := r.bench.view(ctx, r.rev)
	if err != nil {
		return nil, err
	}
	if selection, err = r.bench.runnable(ctx, selection); err != nil {
		return nil, err
	}
	key := r.bench.key(ctx, v, selection)
	if run, err := r.bench.kept(ctx, key); run != nil || err != nil {
		return run, err
	}
	run, err := r.Retest(ctx, selection)
	// A registry that was down or a machine that was busy says nothing lasting about the tree.
	if err != nil || run.SetupFailed || run.TimedOut {
		return run, err
	}
	return run, r.bench.keep(ctx, key, run)
}

func (w *Workbench) kept(ctx context.Context, key string) (*Run, error) {
	data, err := w.Store.Result(ctx, key)
	if data == nil || err != nil {
		return nil, err
	}
	var run Run
	return &run, json.Unmarshal(data, &run)
}

func (w *Workbench) keep(ctx context.Context, key string, run *Run) error {
	data, err := json.Marshal(run)
	if err != nil {
		return err
	}
	return w.Store.KeepResult(ctx, key, data)
}

// Retest runs a selection whether or not it has run before.
func (r *Rig) Retest(ctx context.Context, selection suite.Selection) (*Run, error) {
	v, err := r.bench.view(ctx, r.rev)
	if err != nil || len(v.Units) == 0 && v.Setup == "" {
		return &Run{}, err
	}
	if selection, err = r.bench.runnable(ctx, selection); err != nil {
		return nil, err
	}
	_, err = r.Workspace(ctx)
	if failed, ok := errors.AsType[*SetupError](err); ok {
		return &Run{Report: suite.Report{Incomplete: "set-up failed"}, Output: failed.Output, Refused: failed.Refused, SetupFailed: true}, nil
	} else if err != nil {
		return nil, err
	}
	run, site := &Run{}, r.site()
	if site.Timeout, _, err = r.timeouts(ctx, suite.Go); err != nil {
		return nil, err
	}
	for _, unit := range v.Units {
		if job, selected := unit.Prepare(selection, site); selected && !run.TimedOut {
			if err := r.runJob(ctx, unit, job, run); err != nil {
				return nil, err
			}
		}
	}
	return run, nil
}

func (r *Rig) runJob(ctx context.Context, unit suite.Unit, job suite.Job, run *Run) error {
	_, timeout, err := r.timeouts(ctx, unit.Kind)
	err = errors.Join(err, r.ws.Box.Clear(sandbox.IO), r.ws.Remove(unit.JUnit))
	for name, content := range job.Inputs {
		err = errors.Join(err, r.ws.Box.WriteFile(sandbox.IO, name, content))
	}
	if err != nil {
		return err
	}
	r.bench.Trace("test", unit.Command())
	outcome, err := r.ws.run(ctx, Script{Run: job.Script, Env: unattended, Timeout: timeout}, r.ws.Services, &log{watch: job.Watch})
	if err != nil {
		return err
	}
	report := job.Report(outcome.ExitCode)
	if stopped := outcome.Stopped(); stopped != "" {
		report.Incomplete, report.TimedOut = stopped, outcome.TimedOut
	}
	report.Testing = cmp.Or(report.Testing, outcome.Duration)
	run.Add(report)
	if outcome.ExitCode != 0 || report.Incomplete != "" {
		run.Output = usertext.Tail(run.Output+outcome.Output, maxOutput)
	}
	execution, err := r.record(ctx, outcome, job.Script)
	run.Commands, run.Refused = append(run.Commands, execution), append(run.Refused, outcome.Refused...)
	run.Duration += outcome.Duration
	return err
}

func (r *Rig) site() suite.Site {
	box := r.ws.Box
	return suite.Site{
		Root: box.Inside(sandbox.Checkout), Scratch: box.Inside(sandbox.IO), Files: r.shown.files, Reports: r.ws.Glob,
		Read:        r.ws.ReadFile,
		ReadScratch: func(name string) ([]byte, error) { return box.ReadFile(sandbox.IO, name, maxReport) },
	}
}
