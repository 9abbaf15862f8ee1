package testrun

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"slices"

	"proofmill/internal/git"
	"proofmill/internal/lang"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/sandbox"
	"proofmill/internal/text/usertext"
)

// maxReport is the largest report or test file that is read back from a box.
const maxReport = 64 << 20

// Checkout runs commands one after another, on trees with the same dependencies.
// It is made and set up only when something has to run. What ran before may
// have left traces, so its results are never kept. It is for one goroutine at a time.
type Checkout struct {
	bench *Workbench
	// fillsCache is set on the one checkout that measures the base.
	fillsCache bool

	ws *Workspace
	// shown is the tree that it holds, and setup is how setting that up went.
	shown *view
	setup *SetupError
	// altered is set while what set-up built may hold a trial's code.
	altered bool
	// resident is nil unless a runner waits in the box. Residents counts those that there have been.
	resident  *resident
	residents int
}

// Checkout returns a new checkout, which the caller must close.
func (w *Workbench) Checkout() *Checkout { return &Checkout{bench: w} }

// Close removes the checkout, if one was made.
func (c *Checkout) Close() error {
	if c.ws == nil {
		return nil
	}
	c.dismiss()
	return c.ws.Close()
}

// Workspace returns the checkout, set up, with the tracked files of a commit or tree. The error may be a *SetupError.
func (c *Checkout) Workspace(ctx context.Context, rev string) (*Workspace, error) {
	v, err := c.bench.view(ctx, rev)
	if err != nil {
		return nil, err
	}
	c.dismiss()
	first := c.ws == nil
	if first {
		err = c.open(ctx, rev, v)
	} else {
		err = c.ws.worktree.Switch(ctx, v.tree)
	}
	if err != nil {
		return nil, err
	}
	moved := c.shown == nil || c.shown.tree != v.tree
	c.shown = v
	// The repository's own set-up may build the code, and not only install packages.
	if first || moved && c.bench.Config.Setup != "" {
		err = c.setUp(ctx, v)
		c.setup, _ = errors.AsType[*SetupError](err)
	}
	if c.setup != nil {
		return c.ws, c.setup
	}
	return c.ws, err
}

func (c *Checkout) setUp(ctx context.Context, v *view) error {
	var lacking []lang.Library
	if c.fillsCache {
		lacking = c.bench.lackingLibraries() // set-up makes their folders
	}
	err := c.ws.setUp(ctx, v)
	for i := 0; i < len(lacking) && err == nil; i++ {
		err = c.ws.borrow(ctx, lacking[i])
	}
	return err
}

func (c *Checkout) open(ctx context.Context, commit string, v *view) (err error) {
	switch {
	case v.tree == c.bench.base.tree:
		commit = c.bench.Base
	case commit == v.tree:
		commit, err = c.bench.Repo.Commit(ctx, git.Commit{Tree: v.tree, Parents: []string{c.bench.Base}, Message: "Trial"})
		if err != nil {
			return err
		}
	}
	c.ws, err = c.bench.open(ctx, commit, v, v.installed(), c.fillsCache)
	return err
}

// Shell runs a script in the tree that Workspace last showed, and keeps its log. A failed set-up counts as the script's failure.
func (c *Checkout) Shell(ctx context.Context, purpose string, script Script) (outcome Outcome, execution Execution, err error) {
	if c.setup != nil {
		outcome = Outcome{ExitCode: 1, Output: c.setup.Error(), log: c.setup.Error()}
	} else {
		c.bench.Trace("gate", script.Run)
		script.Env = slices.Concat(c.ws.GateEnv(), script.Env)
		outcome, err = c.ws.Shell(ctx, script)
	}
	if err != nil {
		return outcome, execution, err
	}
	execution, err = c.record(ctx, outcome, script.Run)
	execution.Purpose = purpose
	return outcome, execution, err
}

func (c *Checkout) record(ctx context.Context, outcome Outcome, command string) (Execution, error) {
	digest, err := c.bench.Store.KeepBlob(ctx, []byte(outcome.log))
	return Execution{Command: command, Tree: c.shown.tree, ExitCode: outcome.ExitCode, Duration: outcome.Duration, Log: digest}, err
}

// Test is Retest, unless a fresh checkout has given the answer already.
func (c *Checkout) Test(ctx context.Context, rev string, selection testcmd.Selection) (*Run, error) {
	key, err := c.bench.keyOf(ctx, rev, selection)
	if err != nil {
		return nil, err
	}
	if run, err := c.bench.kept(ctx, key); run != nil || err != nil {
		return run, err
	}
	return c.Retest(ctx, rev, selection)
}

// Retest runs a selection whether or not it has run before.
func (c *Checkout) Retest(ctx context.Context, rev string, selection testcmd.Selection) (*Run, error) {
	v, err := c.bench.view(ctx, rev)
	if err != nil || len(v.Units) == 0 && v.Setup == "" {
		return &Run{}, err
	}
	selection, err = c.bench.runnable(ctx, selection)
	if err != nil {
		return nil, err
	}
	_, err = c.Workspace(ctx, rev)
	if failed, ok := errors.AsType[*SetupError](err); ok {
		return failed.run(), nil
	}
	if err != nil {
		return nil, err
	}
	return c.runUnits(ctx, selection, false)
}

func (c *Checkout) runUnits(ctx context.Context, selection testcmd.Selection, mayReside bool) (*Run, error) {
	run := &Run{}
	snapshots := c.snapshots()
	for _, unit := range c.shown.Units {
		if err := c.runUnit(ctx, unit, selection, mayReside, run); err != nil {
			return nil, err
		}
		if run.TimedOut {
			break
		}
	}
	for file, digest := range c.snapshots() {
		if digest != snapshots[file] {
			run.Incomplete = "it rewrote " + file + ", which should have judged it"
		}
	}
	return run, nil
}

// snapshots returns a digest of each snapshot as it now stands on disk.
func (c *Checkout) snapshots() map[string][sha256.Size]byte {
	digests := map[string][sha256.Size]byte{}
	paths := c.bench.Paths()
	for _, file := range c.shown.Tree.Files {
		if paths.IsSnapshot(file) {
			content, _ := c.ws.ReadFile(file) // one that is gone differs too
			digests[file] = sha256.Sum256(content)
		}
	}
	return digests
}

func (c *Checkout) runUnit(ctx context.Context, unit testcmd.Unit, selection testcmd.Selection, mayReside bool, run *Run) error {
	limits, err := c.timeouts(ctx, unit)
	if err != nil {
		return err
	}
	box := c.ws.Box
	job, selected := unit.Prepare(selection, testcmd.Site{
		Root: box.Inside(sandbox.Checkout), Scratch: box.Inside(sandbox.IO), Timeout: limits.tests, Files: c.shown.Tree.Files,
		Glob: c.ws.Glob, Read: c.ws.ReadFile, MayReside: mayReside,
		ReadScratch: func(name string) ([]byte, error) { return box.ReadFile(sandbox.IO, name, maxReport) },
	})
	if !selected {
		return nil
	}
	if err := c.makeReady(job); err != nil {
		return err
	}

	c.bench.Trace("test", unit.Command())
	var outcome Outcome
	if job.Resident != nil {
		outcome, err = c.runResident(ctx, job, limits.whole, run)
	} else {
		outcome, err = c.runJob(ctx, job, limits)
	}
	if err != nil {
		return err
	}
	report := job.Read(outcome.ExitCode)
	if outcome.Stopped != "" {
		report.Incomplete, report.TimedOut = outcome.Stopped, outcome.TimedOut
		run.Stopped = outcome.Stopped
	}
	report.Testing = cmp.Or(report.Testing, outcome.Duration)
	run.Add(report)
	if outcome.ExitCode != 0 || report.Incomplete != "" {
		run.Output = usertext.Tail(run.Output+outcome.Output, maxOutput)
	}
	execution, err := c.record(ctx, outcome, job.Script)
	run.Commands = append(run.Commands, execution)
	run.Refused = append(run.Refused, outcome.Refused...)
	run.Duration += outcome.Duration
	return err
}

// makeReady removes what an earlier job left, unless that job's runner is to serve this one.
func (c *Checkout) makeReady(job testcmd.Job) error {
	if c.serves(job) {
		return c.ws.Box.Remove(sandbox.IO, job.Resident.Report)
	}
	c.dismiss()
	err := errors.Join(c.ws.Box.Clear(sandbox.IO), c.ws.Remove(job.Stale))
	for name, content := range job.Inputs {
		err = errors.Join(err, c.ws.Box.WriteFile(sandbox.IO, name, content))
	}
	return err
}
