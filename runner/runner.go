// Package runner is a run's life: a pure decide(run, event), and the workers that act on it.
//
// Only decide changes a run, and only settle ends one, so the stored state, the
// comments, the checks and the exit status cannot disagree. Authority is asked
// of the forge before an event reaches decide. The command line and the service
// take the same path; a local repository is just another forge.
//
// An approval holds the digests of the plan's comment and of the brief, so what is approved is what is built.
package runner

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"proofmill/internal/operator"
	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/workflow/node"
)

// Runner moves runs along. It is safe for concurrent use.
type Runner struct {
	// Ended, if set before use, hears of each node that ends, with its run as it stood before.
	Ended func(r run.Run, result run.StepResult, took time.Duration)

	tools  *node.Tools
	store  *store.Store
	config operator.Config
	log    *slog.Logger
	local  node.Forge
	// forges maps a name to its connection.
	forges sync.Map
}

// connection is a forge, and how often it is asked what deliveries may have missed.
type connection struct {
	Hosted
	reconcile time.Duration
}

// New returns a runner that reaches local repositories through local.
func New(tools *node.Tools, cfg operator.Config, local node.Forge, log *slog.Logger) *Runner {
	return &Runner{tools: tools, store: tools.Store, config: cfg, local: local, log: log, Ended: func(run.Run, run.StepResult, time.Duration) {}}
}

func (rn *Runner) forge(name string) (connection, error) {
	if found, ok := rn.forges.Load(name); ok {
		return found.(connection), nil
	}
	return connection{}, fmt.Errorf("this process's config has no forge named %q", name)
}

func (rn *Runner) code(r run.Run) (node.Forge, error) {
	if r.Local() {
		return rn.local, nil
	}
	found, err := rn.forge(r.Forge)
	return found.Hosted, err
}

func newRun(forgeName string) run.Run {
	id := make([]byte, 6)
	_, _ = rand.Read(id) // never fails
	return run.Run{
		ID: hex.EncodeToString(id), Forge: forgeName, Created: time.Now(),
		Progress: run.Progress{
			Node: run.Prepare, Outputs: pipeline.Outputs{}, Traversals: map[string]int{}, Calls: map[string]int{}, Notes: map[string][]string{},
		},
	}
}

// deciding makes an event a change for the store. The decision is copied to seen, if that is set.
func (rn *Runner) deciding(change store.Change, ev event, seen *decision) store.Change {
	change.Decide = func(r run.Run) (run.Run, store.Effects, error) {
		decided := decide(r, ev, setting{now: time.Now(), site: rn.tools.Site})
		if seen != nil {
			*seen = decided
		}
		if decided.State != r.State || decided.Waiting != r.Waiting {
			rn.log.Info("run is "+string(decided.State), "run", r.ID, "repository", r.Repo.Name, "issue", r.Issue, "for", decided.Waiting)
		}
		return decided.Run, decided.effects, decided.err
	}
	return change
}

func (rn *Runner) apply(ctx context.Context, change store.Change, ev event) (run.Run, error) {
	return rn.store.Change(ctx, rn.deciding(change, ev, nil))
}
