// Package journal is what a run's steps tell people while they work.
//
// Every text passes its redactor, which knows the operator's secrets and
// those that the run's own work has held.
package journal

import (
	"context"
	"slices"
	"strings"

	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/text/redact"
)

// The kinds of trace event, beside an agent's.
const (
	EventNode     = "node"
	EventPrompt   = "prompt"
	EventEnvelope = "envelope"
	EventCommand  = "command"
	EventGate     = "gate"
	EventPassed   = "passed"
	EventFailed   = "failed"
)

// Journal lasts as long as one lease on a run.
type Journal struct {
	// Watch, if set, is called with each trace event as it happens.
	Watch func(runID string, event store.Event)

	store    *store.Store
	lease    store.Lease
	operator *redact.Redactor
	redactor *redact.Redactor
	secrets  []string
	// trace is nil between steps, and events are then dropped.
	trace *trace
}

// New starts from the redactor of the operator's secrets.
func New(db *store.Store, lease store.Lease, operator *redact.Redactor) *Journal {
	return &Journal{store: db, lease: lease, operator: operator, redactor: operator}
}

// Redact takes every known secret out of a text.
func (j *Journal) Redact(text string) string { return j.redactor.String(text) }

// Redactor is replaced whenever a secret is learnt.
func (j *Journal) Redactor() *redact.Redactor { return j.redactor }

// Secrets lists the secrets that the run's work has held.
func (j *Journal) Secrets() []string { return j.secrets }

// Recall learns the secrets that were found under earlier leases.
func (j *Journal) Recall(ctx context.Context) error {
	list, err := j.store.File(ctx, j.lease.Run, run.SecretsFile)
	if len(list) > 0 {
		j.know(strings.Split(string(list), "\n"))
	}
	return store.IgnoreNotFound(err)
}

// Learn adds secrets to redact from all that the run has shown or will show.
func (j *Journal) Learn(ctx context.Context, secrets []string) error {
	if !j.know(secrets) || j.trace == nil {
		return nil
	}
	return j.trace.redactAgain(ctx, j.Redact)
}

func (j *Journal) know(secrets []string) (anyNew bool) {
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(j.secrets, secrets))))
	if len(all) == len(j.secrets) {
		return false
	}
	j.secrets, j.redactor = all, j.operator.With(all...)
	return true
}

// Begin starts the trace of the step with an index. The function that it returns ends that trace.
func (j *Journal) Begin(ctx context.Context, step int) (end func()) {
	j.trace = startTrace(ctx, j.store, j.lease, step)
	return func() {
		j.trace.close()
		j.trace = nil
	}
}

// Add adds an event to the trace. It is safe for concurrent use within a step.
func (j *Journal) Add(kind, text string) {
	if j.trace != nil {
		j.trace.add(kind, j.Redact(text), j.Watch)
	}
}
