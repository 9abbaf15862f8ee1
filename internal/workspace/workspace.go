package workspace

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"proofmill/internal/environment"
	"proofmill/internal/git"
	"proofmill/internal/lang/testresult"
	"proofmill/internal/sandbox"
	"proofmill/internal/sandbox/egress"
	"proofmill/internal/sandbox/opened"
	"proofmill/internal/text/usertext"
	"proofmill/internal/trees"
)

// Workspace is a throwaway box with a commit checked out.
type Workspace struct {
	Box *sandbox.Box
	// Env and Services go to every command that runs in the box.
	Env      []string
	Services []sandbox.Service

	pool     *Pool
	worktree *git.Worktree
	// spare is nil if the files cannot be used again.
	spare      *spare
	keepsCache bool
	// forGates is set unless an agent or a pipeline's command works in it.
	forGates bool
	// borrowed is set once it has a copy of what a change's own install left.
	borrowed bool
	// placed names the packages that an earlier set-up put in the checkout.
	placed string
	// failed has the installs that failed, by their IDs.
	failed map[string]*SetupError
	// opened has what the installs that ran opened, by their IDs. An entry is nil if that was not seen.
	opened map[string]*opened.Paths
	// used is set after the first set-up, when anything may have run.
	used bool
	// byProducts are the changes that set-up made.
	byProducts []git.Change
}

// Script is a shell command to run in a workspace.
type Script struct {
	Run     string
	Env     []string
	Timeout time.Duration
	Network sandbox.Network
	// Memory, if set, lowers the sandbox's limit. It is in bytes.
	Memory int64
	// Watched asks for the outcome's Opened.
	Watched bool
}

// Outcome is how a script ended.
type Outcome struct {
	ExitCode    int
	TimedOut    bool
	OutOfMemory bool
	// PeakMemory is in bytes, and is zero where it cannot be measured.
	PeakMemory int64
	// Stopped says why the sandbox ended it, and is empty if it ended by itself.
	Stopped  string
	Refused  []string
	Duration time.Duration
	CPU      time.Duration
	// Output is the end of what it printed.
	Output string
	// Opened is what it opened in the checkout, outside installed packages. It is nil unless it was watched and all was seen.
	Opened *opened.Paths

	log string
}

// Open checks a commit out for an agent or a command. After a failed set-up
// the workspace is usable, and the error is a *SetupError.
func (p *Pool) Open(ctx context.Context, commit string, setup bool) (*Workspace, error) {
	v, err := p.View(ctx, commit)
	if err != nil {
		return nil, err
	}
	installs, err := p.installsOf(ctx, v)
	if err != nil {
		return nil, err
	}
	ws, err := p.open(ctx, commit, v, installs.packages(), false)
	if err != nil {
		return nil, err
	}
	switch {
	case setup && len(installs) > 0:
		err = ws.noteByProducts(ctx, v, ws.SetUp(ctx, v))
	case ws.hasPackages(installs.packages()) && installs.builds():
		err = ws.noteByProducts(ctx, v, nil)
	}
	if _, failed := errors.AsType[*SetupError](err); err != nil && !failed {
		return nil, errors.Join(err, ws.Close())
	}
	return ws, err
}

// OpenBare checks a commit out with no packages in it, and does not set it up.
func (p *Pool) OpenBare(ctx context.Context, commit string) (*Workspace, error) {
	v, err := p.View(ctx, commit)
	if err != nil {
		return nil, err
	}
	return p.open(ctx, commit, v, "", false)
}

// open may leave in the checkout the packages that an archive's name stands for.
func (p *Pool) open(ctx context.Context, commit string, v *trees.Tree, packages string, keepCache bool) (*Workspace, error) {
	host := p.Sandbox
	if p.Untrusted && !keepCache {
		host = host.WithRegistriesClosed()
	}
	box, err := host.Open(sandbox.Layout{Mirror: p.Repo.Objects(), Cache: p.Cache, KeepCache: keepCache})
	if err != nil {
		return nil, err
	}
	ws := &Workspace{Box: box, Env: p.variables(box.Inside(sandbox.Cache)), pool: p, keepsCache: keepCache, opened: map[string]*opened.Paths{}}
	ws.Services = slices.Clone(p.provided.Services)
	if err := ws.checkOut(ctx, commit, v, packages); err != nil {
		return nil, errors.Join(err, box.Close())
	}
	return ws, nil
}

// noteByProducts notes what a set-up changed, so that it is not taken for the agent's work, and passes on how that ended.
func (ws *Workspace) noteByProducts(ctx context.Context, v *trees.Tree, outcome error) error {
	tree, err := ws.worktree.Snapshot(ctx)
	if err == nil {
		ws.byProducts, err = ws.pool.Repo.Changes(ctx, v.ID, tree)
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
	now, err := ws.pool.Files(ctx, tree)
	if err != nil {
		return "", err
	}
	var undo []git.Entry
	for _, change := range ws.byProducts {
		if now[change.Path].Blob == change.New.Blob {
			undo = append(undo, change.Old)
		}
	}
	return ws.pool.Repo.Edit(ctx, tree, undo)
}

// Shell runs a script in the checkout, with fresh services.
func (ws *Workspace) Shell(ctx context.Context, script Script) (Outcome, error) {
	return ws.Run(ctx, script, ws.Services, &Log{})
}

// Run runs a script in the checkout with some services, and writes what it prints to a log.
func (ws *Workspace) Run(ctx context.Context, script Script, services []sandbox.Service, output *Log) (Outcome, error) {
	if ws.pool.Sandbox.Kind() == sandbox.None {
		ws.pool.loopback.Lock()
		defer ws.pool.loopback.Unlock()
	}
	// One pipe for both streams keeps their lines in order; only a service that fails to start uses the other.
	shared := &lockedWriter{log: output}
	command := sandbox.Command{
		Argv: []string{"sh", "-c", "exec 2>&1\n" + script.Run}, Env: slices.Concat(ws.Env, script.Env),
		Stdout: shared, Stderr: shared, Network: script.Network, Services: services, Timeout: script.Timeout, Memory: script.Memory,
	}
	if script.Watched {
		command.Unwatched = ws.holdsPackages
	}
	result, err := ws.Box.Run(ctx, command)
	if result.ExitCode != 0 && len(result.Refused) > 0 {
		output.flush()
		output.Keep([]byte("\n" + egress.Refusal(script.Network == sandbox.Setup, result.Refused...) + "\n"))
	}
	outcome := Outcome{
		ExitCode: result.ExitCode, TimedOut: result.TimedOut, OutOfMemory: result.OutOfMemory(), Stopped: result.Stopped(),
		Refused: result.Refused, Duration: result.Duration, CPU: result.CPU, PeakMemory: result.PeakMemory, Opened: result.Opened,
	}
	return outcome.WithOutput(output), err
}

// WithOutput returns the outcome with what a log holds as its output.
func (o Outcome) WithOutput(output *Log) Outcome {
	o.log = testresult.Plain(output.String())
	o.Output = usertext.Tail(o.log, MaxOutput)
	if o.ExitCode != 0 && len(o.log) > MaxOutput {
		o.Output = testresult.Excerpt(o.log, MaxOutput)
	}
	return o
}

type lockedWriter struct {
	mu  sync.Mutex
	log *Log
}

func (l *lockedWriter) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.log.Write(p)
}

// Close removes the workspace.
func (ws *Workspace) Close() error {
	ws.shelve()
	return ws.Box.Close()
}

// SearchPath is the variable that puts the project's own programs before the host's.
func (ws *Workspace) SearchPath() string {
	p := ws.pool
	dirs := p.BaseTree().Programs(ws.Box.Inside(sandbox.Checkout), ws.Box.Inside(sandbox.Cache), p.Linters())
	return "PATH=" + strings.Join(append(dirs, cmp.Or(p.Config.Env["PATH"], p.Sandbox.SearchPath())), ":")
}

// GateEnv is what a gate's command gets besides Env.
func (ws *Workspace) GateEnv() []string { return append(slices.Clone(Unattended), ws.SearchPath()) }

// Environment asks the toolchains, as the checkout now stands.
func (ws *Workspace) Environment(ctx context.Context, v *trees.Tree) (environment.Environment, error) {
	env, err := environment.Observe(ctx, ws.pool.Sandbox, ws.Box, ws.Env, v.Probes)
	return env.With(ws.pool.provided.Versions), err
}

// Worktree is the checkout as git sees it, with all that set-up made.
func (ws *Workspace) Worktree() *git.Worktree { return ws.worktree }
