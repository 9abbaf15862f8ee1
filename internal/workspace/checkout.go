package workspace

import (
	"context"
	"errors"
	"slices"

	"proofmill/internal/git"
	"proofmill/internal/lang"
	"proofmill/internal/trees"
)

// Checkout runs commands one after another, on trees with the same dependencies.
// It is made and set up only when something has to run. It is for one goroutine at a time.
type Checkout struct {
	pool       *Pool
	fillsCache bool

	ws    *Workspace
	shown *trees.Tree
	// setup is nil unless setting the shown tree up has failed.
	setup *SetupError
}

// NewCheckout returns a checkout, which the caller must close.
func (p *Pool) NewCheckout() *Checkout { return &Checkout{pool: p} }

// BaseCheckout is NewCheckout for the untouched base alone. What it writes to the cache is kept.
func (p *Pool) BaseCheckout() *Checkout { return &Checkout{pool: p, fillsCache: true} }

// Shown is the tree that Workspace last showed.
func (c *Checkout) Shown() *trees.Tree { return c.shown }

// Close removes the checkout, if one was made.
func (c *Checkout) Close() error {
	if c.ws == nil {
		return nil
	}
	return c.ws.Close()
}

// Workspace returns the checkout, set up, with the tracked files of a commit or tree. The error may be a *SetupError.
func (c *Checkout) Workspace(ctx context.Context, rev string) (*Workspace, error) {
	v, err := c.pool.View(ctx, rev)
	if err != nil {
		return nil, err
	}
	if c.fillsCache && v.ID != c.pool.BaseTree().ID {
		return nil, errors.New("only the base may write the cache")
	}
	first := c.ws == nil
	if first {
		err = c.open(ctx, rev, v)
	} else {
		err = c.ws.worktree.Switch(ctx, v.ID)
	}
	if err != nil {
		return nil, err
	}
	moved := c.shown == nil || c.shown.ID != v.ID
	c.shown = v
	// The repository's own set-up may build the code, and not only install packages.
	if first || moved && v.SetupBuilds {
		err = c.setUp(ctx, v)
		c.setup, _ = errors.AsType[*SetupError](err)
	}
	if c.setup != nil {
		return c.ws, c.setup
	}
	return c.ws, err
}

func (c *Checkout) setUp(ctx context.Context, v *trees.Tree) error {
	var missing []lang.Library
	if c.fillsCache {
		missing = c.pool.missingLibraries() // set-up makes their folders
	}
	err := c.ws.SetUp(ctx, v)
	for i := 0; i < len(missing) && err == nil; i++ {
		err = c.ws.borrow(ctx, missing[i])
	}
	return err
}

func (c *Checkout) open(ctx context.Context, commit string, v *trees.Tree) (err error) {
	switch {
	case v.ID == c.pool.BaseTree().ID:
		commit = c.pool.Base
	case commit == v.ID:
		commit, err = c.pool.Repo.Commit(ctx, git.Commit{Tree: v.ID, Parents: []string{c.pool.Base}, Message: "Trial"})
		if err != nil {
			return err
		}
	}
	installs, err := c.pool.installsOf(ctx, v)
	if err == nil {
		c.ws, err = c.pool.open(ctx, commit, v, installs.packages(), c.fillsCache)
	}
	if err == nil {
		c.ws.forGates = true
	}
	return err
}

// Shell runs a script in the tree that Workspace last showed, and keeps its log. A failed set-up counts as the script's failure.
func (c *Checkout) Shell(ctx context.Context, purpose string, script Script) (outcome Outcome, execution Execution, err error) {
	if c.setup != nil {
		outcome = Outcome{ExitCode: 1, Output: c.setup.Error(), log: c.setup.Error()}
	} else {
		c.pool.Trace("gate", script.Run)
		script.Env = slices.Concat(c.ws.GateEnv(), script.Env)
		outcome, err = c.ws.Shell(ctx, script)
	}
	if err != nil {
		return outcome, execution, err
	}
	execution, err = c.Record(ctx, outcome, script.Run)
	execution.Purpose = purpose
	return outcome, execution, err
}

// Record stores the log of a command that ran in the shown tree.
func (c *Checkout) Record(ctx context.Context, outcome Outcome, command string) (Execution, error) {
	digest, err := c.pool.Store.KeepBlob(ctx, []byte(outcome.log))
	return Execution{Command: command, Tree: c.shown.ID, ExitCode: outcome.ExitCode, Duration: outcome.Duration, Log: digest}, err
}
