package testrun

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"path"
	"slices"
	"strings"
	"time"

	"proofmill/internal/git"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
	"proofmill/internal/sandbox"
	"proofmill/internal/workspace"
)

// Experiment is a run on a copy of a tree with some files altered. Nothing of it is cached.
type Experiment struct {
	// Tree is a commit or a tree. It must have the same dependencies as the others of its checkout.
	Tree string
	// Files maps paths to the text that they have for this run alone. A file that the tree lacks is added.
	Files map[string]string
	// Tests are what runs, unless there is a Command.
	Tests testcmd.Selection
	// Command is a script that runs from the repository's root.
	Command string
	// Given has values for the run to read, each from its ValueFile. They can change without anything being built again.
	Given map[string]string
	// Collect names the values to bring back. The run writes each to its ValueFile.
	Collect []string
	// SetUp runs set-up again once the files are altered, for a project whose set-up builds its code.
	SetUp bool
	// Reuse lets a runner's process stay for the next experiment, and a process that has stayed serve this one.
	Reuse bool
	// SameCode says that the next experiments differ from this one only in what they are given and in their tests.
	// Its Files then stay in place, so that nothing is built again.
	SameCode bool
	Limits   Limits
}

// Limits bound an experiment more tightly than the sandbox does. A zero field sets no bound.
type Limits struct {
	Time time.Duration
	// Memory is in bytes. It does not bound set-up.
	Memory int64
}

// MeasureOnly is a bound on memory that is never met. The sandbox watches a bounded command more closely, and a control must be measured as its mutants are.
const MeasureOnly = math.MaxInt64

// Observation is what came of an experiment.
type Observation struct {
	*Run
	// Values has those that were asked for and written.
	Values map[string]string
	// Root is the checkout's path as the run saw it.
	Root string
}

// Relative gives a path that the run saw from the repository's root.
func (o Observation) Relative(place string) string {
	if place == o.Root {
		return "."
	}
	return strings.TrimPrefix(place, o.Root+"/")
}

const (
	valueMark = "@proofmill-value@"
	// valuePrefix is in the home folder, which outlasts each project's command.
	valuePrefix = ".proofmill-value-"
)

// ValueFile stands, in an experiment's files and command, for the path of the file that holds a value. The name is a plain word.
func ValueFile(name string) string { return valueMark + name }

var errTooLong = errors.New("the experiment ran too long")

// Try runs an experiment. Its commands are recorded with the tree as it was before it was altered, unless its files stay in place.
func (c *Checkout) Try(ctx context.Context, e Experiment) (Observation, error) {
	release, err := c.bench.awaitCores(ctx, false)
	if err != nil {
		return Observation{}, err
	}
	defer release()
	limited, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if e.Limits.Time > 0 {
		defer time.AfterFunc(e.Limits.Time, func() { stop(errTooLong) }).Stop()
	}
	run, err := c.runAltered(limited, e)
	if failed, ok := errors.AsType[*workspace.SetupError](err); ok {
		return Observation{Run: failedSetup(failed)}, nil
	}
	if err != nil && errors.Is(context.Cause(limited), errTooLong) {
		run, err = &Run{Report: testresult.Report{TimedOut: true, Incomplete: "it timed out"}}, nil
	}
	if err != nil || c.ws == nil {
		return Observation{Run: run}, err
	}
	seen := Observation{Run: run, Values: map[string]string{}, Root: c.ws.Box.Inside(sandbox.Checkout)}
	for _, name := range e.Collect {
		if value, err := c.ws.Box.ReadFile(sandbox.Home, valuePrefix+name, workspace.MaxReport); err == nil {
			seen.Values[name] = string(value)
		}
	}
	return seen, nil
}

func (c *Checkout) runAltered(ctx context.Context, e Experiment) (run *Run, err error) {
	selection, err := c.bench.runnable(ctx, e.Tests)
	if err != nil {
		return nil, err
	}
	if e, err = c.withLastingFiles(ctx, e); err != nil {
		return nil, err
	}
	ws, err := c.workspaceFor(ctx, e)
	if err != nil {
		return nil, err
	}
	placeValues := c.valuePlacer()
	files := overlay{ws: ws}
	defer func() { err = errors.Join(err, files.undo()) }()
	for name, text := range e.Files {
		if err := files.put(name, []byte(placeValues.Replace(text))); err != nil {
			return nil, err
		}
	}
	if (len(e.Files) > 0 || c.altered) && (e.SetUp || c.shown.SetupBuilds) {
		c.altered = len(e.Files) > 0
		if err := ws.SetUp(ctx, c.shown); err != nil {
			return nil, err
		}
	}
	for _, name := range slices.Concat(e.Collect, slices.Collect(maps.Keys(e.Given))) {
		if err := ws.Box.Remove(sandbox.Home, valuePrefix+name); err != nil {
			return nil, err
		}
	}
	for name, value := range e.Given {
		if err := ws.Box.WriteFile(sandbox.Home, valuePrefix+name, []byte(value)); err != nil {
			return nil, err
		}
	}
	if e.Command != "" {
		return c.runCommand(ctx, placeValues.Replace(e.Command), e.Limits.Memory)
	}
	options := runOptions{altered: true, skips: true, files: slices.Collect(maps.Keys(e.Files)), reuse: c.mayReuse(e), memory: e.Limits.Memory, added: files.added}
	if e.SameCode {
		options.kept = path.Join(ws.Box.Inside(sandbox.Home), ".proofmill-kept", c.shown.ID)
	}
	return c.runProjects(ctx, selection, options)
}

// withLastingFiles makes an experiment's files part of its tree, if the next experiments have the same code.
func (c *Checkout) withLastingFiles(ctx context.Context, e Experiment) (_ Experiment, err error) {
	if e.SameCode && len(e.Files) > 0 {
		e.Tree, err = c.Write(ctx, e.Tree, e.Files)
		e.Files = nil
	}
	return e, err
}

func (c *Checkout) valuePlacer() *strings.Replacer {
	return strings.NewReplacer(valueMark, path.Join(c.ws.Box.Inside(sandbox.Home), valuePrefix))
}

// Write returns a tree with some files altered or added, for this checkout's experiments. The error may be a *workspace.SetupError.
func (c *Checkout) Write(ctx context.Context, rev string, files map[string]string) (string, error) {
	v, err := c.bench.View(ctx, rev)
	if err == nil && c.ws == nil {
		_, err = c.Workspace(ctx, rev)
	}
	if err != nil {
		return "", err
	}
	var entries []git.Entry
	for name, text := range files {
		like := cmp.Or(v.Entries[name], git.Entry{Path: name, Mode: git.ModeFile})
		entry, err := c.bench.Write(ctx, like, c.valuePlacer().Replace(text))
		if err != nil {
			return "", err
		}
		entries = append(entries, entry)
	}
	return c.bench.Edit(ctx, v.ID, entries)
}

func (c *Checkout) runCommand(ctx context.Context, command string, memory int64) (*Run, error) {
	outcome, err := c.ws.Shell(ctx, workspace.Script{Run: command, Env: c.ws.GateEnv(), Memory: memory})
	if err != nil {
		return nil, err
	}
	run := &Run{Output: outcome.Output}
	err = c.addCommand(ctx, run, outcome, command)
	run.HoldAgainst(outcome.ExitCode)
	return run, err
}

// runOptions are how one run of tests differs from another.
type runOptions struct {
	// skips allows a run of the whole suite to take the base's results for the projects that nothing changed reaches.
	skips bool
	// watches has each project's inputs observed.
	watches bool
	// files are those that an experiment alters or adds.
	files   []string
	altered bool
	reuse   bool
	// kept is testcmd.Site's Kept.
	kept   string
	memory int64
	// added are the files that the checkout has besides its tree's.
	added []string
}

func (o runOptions) filesWith(tracked []string) []string {
	if len(o.added) == 0 {
		return tracked
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(tracked, o.added))))
}

// SetsUp reports whether anything runs before the tests.
func (w *Workbench) SetsUp() bool { return len(w.BaseTree().Installs) > 0 }
