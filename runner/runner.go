// Package runner is the workers that move runs along.
//
// The inbox turns events into decisions, a worker does a run's nodes under a lease, and the outbox makes the writes.
// The command line and the service take the same path; a local repository is just another forge.
package runner

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"proofmill/forge"
	"proofmill/internal/operator"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/workflow/node"
	"proofmill/runner/apply"
	"proofmill/runner/inbox"
	"proofmill/runner/outbox"
)

// Hosted is a forge on which people talk to the bot.
type Hosted interface {
	inbox.Forge
	outbox.Forge
	node.HostedForge
	// Refusal is why the forge lately refused the credentials that are in use, if it did. It makes no call.
	Refusal() error
}

// Runner moves runs along. It is safe for concurrent use.
type Runner struct {
	// Ended, if set before use, is called for each node that ends, with its run as it stood before.
	Ended func(r run.Run, result run.StepResult, took time.Duration)

	tools  *node.Tools
	store  *store.Store
	config operator.Config
	log    *slog.Logger
	local  node.Forge
	// forges maps a name to its connection.
	forges sync.Map
	rules  *inbox.RulesCache
}

// connection is a forge, and how often it is asked what deliveries may have missed.
type connection struct {
	Hosted
	reconcile time.Duration
}

// New returns a runner that reaches local repositories through local.
func New(tools *node.Tools, cfg operator.Config, local node.Forge, log *slog.Logger) *Runner {
	return &Runner{tools: tools, store: tools.Store, config: cfg, local: local, log: log, rules: inbox.NewRulesCache(), Ended: func(run.Run, run.StepResult, time.Duration) {}}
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

// Connect adds a forge. It is asked at once what happened while nobody listened, and then
// every poll; with a poll of 0, as often as the config's reconcile.
func (rn *Runner) Connect(ctx context.Context, name string, host Hosted, poll time.Duration) error {
	rn.forges.Store(name, connection{host, cmp.Or(poll, rn.config.Reconcile)})
	return rn.inbox().WatchForge(ctx, name)
}

// queued reports whether a run of this repository that goes on now has to wait its turn.
func (rn *Runner) queued(ctx context.Context, repoKey string) (bool, error) {
	inRepository, overall, err := rn.store.Ahead(ctx, repoKey)
	limit := rn.config.Runs.Overall
	if rn.config.Database == "" {
		limit = min(cmp.Or(limit, rn.config.Runs.PerWorker), rn.config.Runs.PerWorker)
	}
	if inRepository > 0 {
		limit = store.Limits{PerRepository: rn.config.Runs.PerRepository}.Shared(limit)
	}
	return inRepository >= rn.config.Runs.PerRepository || (limit > 0 && overall >= limit), err
}

// Receive stores the events of a forge's delivery durably.
func (rn *Runner) Receive(forgeName, deliveryID string, events []forge.Event) error {
	return rn.applier().Receive(forgeName, deliveryID, events...)
}

// The tools are filled in after New, so these three are made when they are needed.

func (rn *Runner) applier() apply.Applier {
	return apply.Applier{Store: rn.store, Site: rn.tools.Site, RetestInterval: rn.config.Runs.RetestInterval, Log: rn.log}
}

func (rn *Runner) inbox() *inbox.Inbox {
	connect := func(name string) (inbox.Forge, time.Duration, error) {
		found, err := rn.forge(name)
		return found.Hosted, found.reconcile, err
	}
	return &inbox.Inbox{Applier: rn.applier(), Redactor: rn.tools.Redactor, Queued: rn.queued, Connection: connect, Rules: rn.rules}
}

func (rn *Runner) outbox() outbox.Outbox {
	connect := func(name string) (outbox.Forge, error) {
		found, err := rn.forge(name)
		return found.Hosted, err
	}
	return outbox.Outbox{Applier: rn.applier(), Redactor: rn.tools.Redactor, Forge: connect}
}
