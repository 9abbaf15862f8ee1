package testrun

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"proofmill/internal/git"
	"proofmill/internal/lang/testresult"
	"proofmill/internal/sandbox"
	"proofmill/internal/text/usertext"
)

// Workspace is a throwaway box with a commit checked out.
type Workspace struct {
	Box *sandbox.Box
	// Env and Services go to every command that runs in the box.
	Env      []string
	Services []sandbox.Service

	bench    *Workbench
	worktree *git.Worktree
	// spare is nil if the files cannot be used again.
	spare      *spare
	keepsCache bool
	// used is set after the first set-up, when anything may have run.
	used bool
	// byProducts are the changes that set-up made.
	byProducts []git.Change
}

// SetupError is a set-up that ran and failed.
type SetupError struct {
	Output string
	// Refused lists the hosts that it was not allowed to reach.
	Refused []string
	// Stopped says which of the sandbox's limits ended it, if one did.
	Stopped string
}

func (e *SetupError) headline() string {
	if e.Stopped != "" {
		return "set-up did not finish: " + e.Stopped
	}
	return "set-up failed"
}

func (e *SetupError) Error() string { return e.headline() + ":\n" + e.Output }

func (e *SetupError) run() *Run {
	return &Run{Report: testresult.Report{Incomplete: e.headline()}, Output: e.Output, Refused: e.Refused, Stopped: e.Stopped, SetupFailed: true}
}

// Script is a shell command to run in a workspace.
type Script struct {
	Run     string
	Env     []string
	Timeout time.Duration
	Network sandbox.Network
}

// Outcome is how a script ended.
type Outcome struct {
	ExitCode int
	TimedOut bool
	// Stopped says why the sandbox ended it, and is empty if it ended by itself.
	Stopped  string
	Refused  []string
	Duration time.Duration
	// Output is the end of what it printed.
	Output string

	log string
}

// Open checks a commit out for an agent or a command. After a failed set-up
// the workspace is usable, and the error is a *SetupError.
func (w *Workbench) Open(ctx context.Context, commit string, setup bool) (*Workspace, error) {
	v, err := w.view(ctx, commit)
	if err != nil {
		return nil, err
	}
	ws, err := w.open(ctx, commit, v, v.installed(), false)
	if err != nil {
		return nil, err
	}
	switch {
	case setup && v.Setup != "":
		err = ws.noteByProducts(ctx, v, ws.setUp(ctx, v))
	case ws.hasPackages(v.installed()) && v.Fills().Builds:
		err = ws.noteByProducts(ctx, v, nil)
	}
	if _, failed := errors.AsType[*SetupError](err); err != nil && !failed {
		return nil, errors.Join(err, ws.Close())
	}
	return ws, err
}

// open may leave in the checkout the packages that an archive's name stands for.
func (w *Workbench) open(ctx context.Context, commit string, v *view, packages string, keepCache bool) (*Workspace, error) {
	host := w.Sandbox
	if w.Untrusted && !keepCache {
		host = host.WithRegistriesClosed()
	}
	box, err := host.Open(sandbox.Layout{Mirror: w.Repo.Objects(), Cache: w.Cache, KeepCache: keepCache})
	if err != nil {
		return nil, err
	}
	ws := &Workspace{Box: box, Env: w.base.Env(box.Inside(sandbox.Cache)), bench: w, keepsCache: keepCache}
	for _, name := range slices.Sorted(maps.Keys(w.Config.Env)) {
		ws.Env = append(ws.Env, name+"="+w.Config.Env[name])
	}
	for _, name := range slices.Sorted(maps.Keys(w.Config.Services)) {
		service := w.Config.Services[name]
		ws.Services = append(ws.Services, sandbox.Service{Name: name, Run: service.Run, Ready: service.Ready})
	}
	if err := ws.checkOut(ctx, commit, v, packages); err != nil {
		return nil, errors.Join(err, box.Close())
	}
	return ws, nil
}

// noteByProducts notes what a set-up changed, so that it is not taken for the agent's work, and passes on how that ended.
func (ws *Workspace) noteByProducts(ctx context.Context, v *view, outcome error) error {
	tree, err := ws.worktree.Snapshot(ctx)
	if err == nil {
		ws.byProducts, err = ws.bench.Repo.Changes(ctx, v.tree, tree)
	}
	if err != nil {
		return err
	}
	return outcome
}

// Snapshot returns the tree of the checkout as it stands, less what set-up made and nobody changed since.
func (ws *Workspace) Snapshot(ctx context.Context) (string, error) {
	tree, err := ws.worktree.Snapshot(ctx)
	if err != nil || len(ws.byProducts) == 0 {
		return tree, err
	}
	now, err := ws.bench.Files(ctx, tree)
	if err != nil {
		return "", err
	}
	var undo []git.Entry
	for _, change := range ws.byProducts {
		if now[change.Path].Blob == change.New.Blob {
			undo = append(undo, change.Old)
		}
	}
	return ws.bench.Repo.Edit(ctx, tree, undo)
}

// Shell runs a script in the checkout, with fresh services.
func (ws *Workspace) Shell(ctx context.Context, script Script) (Outcome, error) {
	return ws.run(ctx, script, ws.Services, &log{})
}

func (ws *Workspace) run(ctx context.Context, script Script, services []sandbox.Service, output *log) (Outcome, error) {
	if ws.bench.Sandbox.Kind() == sandbox.None {
		ws.bench.loopback.Lock()
		defer ws.bench.loopback.Unlock()
	}
	// One pipe for both streams keeps their lines in order; only a service that fails to start uses the other.
	shared := &lockedWriter{log: output}
	result, err := ws.Box.Run(ctx, sandbox.Command{
		Argv: []string{"sh", "-c", "exec 2>&1\n" + script.Run}, Env: slices.Concat(ws.Env, script.Env),
		Stdout: shared, Stderr: shared, Network: script.Network, Services: services, Timeout: script.Timeout,
	})
	outcome := Outcome{ExitCode: result.ExitCode, TimedOut: result.TimedOut, Stopped: result.Stopped(), Refused: result.Refused, Duration: result.Duration}
	return outcome.printed(output), err
}

func (o Outcome) printed(output *log) Outcome {
	o.log = testresult.Plain(output.String())
	o.Output = usertext.Tail(o.log, maxOutput)
	return o
}

type lockedWriter struct {
	mu  sync.Mutex
	log *log
}

func (w *lockedWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.log.Write(p)
}

// Log is more of what the script printed than Output: all of it, or its start and its end.
func (o Outcome) Log() string { return o.log }

// Close removes the workspace.
func (ws *Workspace) Close() error {
	ws.shelve()
	return ws.Box.Close()
}
