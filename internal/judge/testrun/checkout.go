package testrun

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"

	"proofmill/internal/git"
	"proofmill/internal/lang"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
	"proofmill/internal/sandbox"
	"proofmill/internal/trees"
	"proofmill/internal/workspace"
)

// Checkout is a workspace.Checkout that runs tests. What ran before may have left traces, so its results are never cached.
type Checkout struct {
	*workspace.Checkout
	bench *Workbench
	// measuresBase is set on the checkout that gets the baseline.
	measuresBase bool
	// besideBase is set on a checkout that runs before there is a baseline.
	besideBase bool

	// ws and shown are what Workspace last returned, and the tree that it then held.
	ws    *workspace.Workspace
	shown *trees.Tree
	// changes are from the base to shown.
	changes []git.Change
	// altered is set while what set-up built may hold an experiment's code.
	altered bool
	// waiting is nil unless a runner waits in the box.
	waiting *waitingRunner
	// runners counts the runners that have waited so far.
	runners int
}

// Checkout returns a new checkout, which the caller must close.
func (w *Workbench) Checkout() *Checkout { return &Checkout{Checkout: w.NewCheckout(), bench: w} }

// Close removes the checkout, if one was made.
func (c *Checkout) Close() error {
	c.dismiss()
	return c.Checkout.Close()
}

// Workspace ends any runner that waits in the checkout, and shows a commit or tree there.
func (c *Checkout) Workspace(ctx context.Context, rev string) (_ *workspace.Workspace, err error) {
	c.dismiss()
	c.ws, err = c.Checkout.Workspace(ctx, rev)
	if c.shown != c.Shown() {
		c.shown = c.Shown()
		c.changes = trees.Differences(c.bench.BaseTree().Entries, c.shown.Entries)
	}
	return c.ws, err
}

// Test is Retest, unless a fresh checkout has given the answer already.
func (c *Checkout) Test(ctx context.Context, rev string, selection testcmd.Selection) (*Run, error) {
	if run, err := c.bench.Known(ctx, rev, selection); run != nil || err != nil {
		return run, err
	}
	return c.Retest(ctx, rev, selection)
}

// Retest runs a selection whether or not it has run before, and skips no project.
func (c *Checkout) Retest(ctx context.Context, rev string, selection testcmd.Selection) (*Run, error) {
	return c.test(ctx, rev, selection, runOptions{})
}

func (c *Checkout) hasBaseline() bool { return !c.measuresBase && !c.besideBase }

func (c *Checkout) test(ctx context.Context, rev string, selection testcmd.Selection, options runOptions) (*Run, error) {
	v, err := c.bench.View(ctx, rev)
	if err != nil || selection.None() || len(v.Projects)+len(v.Installs) == 0 {
		return &Run{}, err
	}
	if c.hasBaseline() {
		if selection, err = c.bench.runnable(ctx, selection); err != nil {
			return nil, err
		}
		release, err := c.bench.awaitCores(ctx, selection.All())
		if err != nil {
			return nil, err
		}
		defer release()
	}
	_, err = c.Workspace(ctx, rev)
	if failed, ok := errors.AsType[*workspace.SetupError](err); ok {
		return failedSetup(failed), nil
	}
	if err != nil {
		return nil, err
	}
	if !selection.All() {
		return c.runProjects(ctx, selection, options)
	}
	env, err := c.ws.Environment(ctx, v)
	if err != nil {
		return nil, err
	}
	run, err := c.runProjects(ctx, selection, options)
	if err == nil {
		run.Environment = &env
	}
	return run, err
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

func (c *Checkout) runProject(ctx context.Context, project lang.Project, selection testcmd.Selection, options runOptions, run *Run) error {
	limits, err := c.timeouts(ctx, project.Unit)
	if err != nil {
		return err
	}
	box := c.ws.Box
	job, selected := project.Prepare(selection, testcmd.Site{
		Root: box.Inside(sandbox.Checkout), Scratch: box.Inside(sandbox.IO), Timeout: limits.forRunner(), Files: options.filesWith(c.shown.Tree.Files),
		Glob: c.ws.Glob, Read: c.ws.ReadFile, MayReuse: options.reuse && len(options.added) == 0, Kept: options.kept,
		ReadScratch: func(name string) ([]byte, error) { return box.ReadFile(sandbox.IO, name, workspace.MaxReport) },
	})
	if !selected {
		return nil
	}
	if err := c.makeReady(job, options.memory); err != nil {
		return err
	}

	c.bench.Trace("test", project.Command())
	var outcome workspace.Outcome
	if job.Reuse != nil {
		run.MayStay = true
		outcome, err = c.runReusing(ctx, job, Limits{Time: limits.forOneRun(), Memory: options.memory}, run)
	} else {
		outcome, err = c.runJob(ctx, job, limits, options)
	}
	if err != nil {
		return err
	}
	report := job.Read(outcome.ExitCode)
	if outcome.Stopped != "" {
		report.Incomplete = outcome.Stopped
	}
	report.Testing = cmp.Or(report.Testing, outcome.Duration)
	run.Add(report)
	run.inputs = c.observe(project, outcome.Opened)
	if outcome.ExitCode != 0 || report.Incomplete != "" {
		run.Output = testresult.Excerpt(run.Output+outcome.Output, workspace.MaxOutput)
	}
	return c.addCommand(ctx, run, outcome, job.Script)
}

// addCommand records a command's log, and adds to a run what the command took and what stopped it.
func (c *Checkout) addCommand(ctx context.Context, run *Run, outcome workspace.Outcome, script string) error {
	if outcome.Stopped != "" {
		run.Stopped, run.TimedOut, run.OutOfMemory = outcome.Stopped, outcome.TimedOut, outcome.OutOfMemory
		run.Incomplete = cmp.Or(run.Incomplete, outcome.Stopped)
	}
	run.PeakMemory = max(run.PeakMemory, outcome.PeakMemory)
	execution, err := c.Record(ctx, outcome, script)
	run.Commands = append(run.Commands, execution)
	run.Refused = append(run.Refused, outcome.Refused...)
	run.Duration, run.CPU = run.Duration+outcome.Duration, run.CPU+outcome.CPU
	return err
}

// makeReady removes what an earlier job left, unless that job's runner is to serve this one.
func (c *Checkout) makeReady(job testcmd.Job, memory int64) error {
	if c.waiting.serves(job, memory) {
		return nil
	}
	c.dismiss()
	err := errors.Join(c.ws.Box.Clear(sandbox.IO), c.ws.Remove(job.Stale))
	for name, content := range job.Inputs {
		err = errors.Join(err, c.ws.Box.WriteFile(sandbox.IO, name, content))
	}
	return err
}
