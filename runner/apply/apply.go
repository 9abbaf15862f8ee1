// Package apply stores decisions: a run's change, the writes that it owes and the task that caused it, in one transaction.
package apply

import (
	"context"
	"encoding/json"
	"log/slog"
	"time"

	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/workflow/render"
	"proofmill/runner/decide"
)

// Applier is safe for concurrent use.
type Applier struct {
	Store *store.Store
	Site  render.Site
	// RetestInterval is as in a decide.Setting.
	RetestInterval time.Duration
	Log            *slog.Logger
}

// Setting is what a decision that is made now knows.
func (a Applier) Setting() decide.Setting {
	return decide.Setting{Now: time.Now(), Site: a.Site, RetestInterval: a.RetestInterval}
}

// Apply returns a stored run as an event leaves it.
func (a Applier) Apply(ctx context.Context, change store.Change, ev decide.Event) (run.Run, error) {
	change.Decide = a.deciding(ev, nil)
	return a.Store.Change(ctx, change)
}

// Ask applies an event from outside a forge's conversation, and returns what was decided.
func (a Applier) Ask(ctx context.Context, runID string, ev decide.Event) (*decide.Decision, error) {
	var decided decide.Decision
	_, err := a.Store.Change(ctx, store.Change{Run: runID, Decide: a.deciding(ev, &decided)})
	return &decided, err
}

// Create stores a new run with its first event, and finishes the task that caused it, if one did.
func (a Applier) Create(ctx context.Context, r run.Run, cause *store.Task, ev decide.Event) (run.Run, error) {
	return a.Store.Create(ctx, r, store.Change{Cause: cause, Decide: a.deciding(ev, nil)})
}

// deciding copies the decision to seen, if that is set.
func (a Applier) deciding(ev decide.Event, seen *decide.Decision) func(run.Run) (run.Run, store.Effects, error) {
	return func(r run.Run) (run.Run, store.Effects, error) {
		decided := decide.Decide(r, ev, a.Setting())
		if seen != nil {
			*seen = *decided
		}
		if decided.State != r.State || decided.Waiting != r.Waiting {
			a.Log.Info("run is "+string(decided.State), "run", r.ID, "repository", r.Repo.Name, "issue", r.Issue, "for", decided.Waiting)
		}
		writes, err := Tasks(decided.Out)
		return decided.Run, store.Effects{Writes: writes, Interrupt: decided.Interrupt, Unblocks: decided.Unblocks}, err
	}
}

// Tasks turns what is owed into tasks for the outbox.
func Tasks(out *decide.Outbound) (tasks []store.Task, err error) {
	for _, write := range out.Writes {
		body, err := json.Marshal(write)
		if err != nil {
			return nil, err
		}
		tasks = append(tasks, store.Task{Key: write.Key, Topic: write.Topic, Body: body})
	}
	return tasks, out.Err
}
