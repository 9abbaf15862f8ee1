// Package inbox asks the forge what an event amounts to, and hands that to package decide.
//
// An event is only a reason to look. How things stand, and who may do what, is read
// from the forge at that moment, so the order and number of events do not matter.
package inbox

import (
	"context"
	"encoding/json"
	"time"

	"proofmill/forge"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/text/redact"
	"proofmill/runner/apply"
	"proofmill/runner/decide"
)

// Inbox is safe for concurrent use.
type Inbox struct {
	apply.Applier
	Redactor *redact.Redactor
	// Queued reports whether a run of a repository that goes on now has to wait its turn.
	Queued func(ctx context.Context, repoKey string) (bool, error)
	// Connection finds a forge by its name, and says how often it is polled.
	Connection func(name string) (Forge, time.Duration, error)
	// Rules caches the rules of commits.
	Rules *RulesCache
}

// handler handles one event.
type handler struct {
	*Inbox
	apply.Received
	host Forge
	task store.Task
}

// Handle handles the event of a task, and finishes or postpones that task.
func (in *Inbox) Handle(ctx context.Context, task store.Task) (err error) {
	h := handler{Inbox: in, task: task}
	if err := json.Unmarshal(task.Body, &h.Received); err != nil {
		return err
	}
	if h.host, _, err = in.Connection(h.Forge); err != nil {
		return err
	}
	switch h.Kind {
	case forge.IssueChanged:
		return h.issueChanged(ctx)
	case forge.Commented:
		return h.commented(ctx)
	case forge.Echoed:
		return h.dropDuplicate(ctx)
	case forge.Queued:
		return h.queuedForMerge(ctx)
	case forge.Reviewed, forge.Remarked, forge.CIFailed:
		return h.onOwnPull(ctx)
	case forge.Rerun, forge.SignedOff:
		return h.pressed(ctx)
	case forge.RepoChanged, forge.Installed:
		err = in.Store.Hasten(ctx, h.Forge)
	default:
		if h.Number > 0 {
			_, err = h.syncPull(ctx)
		} else {
			err = in.followBases(ctx, watched{Forge: h.Forge, Repo: h.Repo}, h.host, h.Branch)
		}
	}
	if err != nil {
		return err
	}
	return h.finish(ctx)
}

// outbound collects writes on the event's issue or pull request that belong to no run.
func (h handler) outbound() *decide.Outbound { return decide.WithoutRun(h.Forge, h.ref(), h.Setting()) }

// sayUnowned finishes the task with writes that belong to no run.
func (h handler) sayUnowned(ctx context.Context, say func(*decide.Outbound)) error {
	out := h.outbound()
	say(out)
	writes, err := apply.Tasks(out)
	if err != nil {
		return err
	}
	return h.Store.Finish(ctx, h.task, writes...)
}

func (h handler) ref() forge.Ref { return forge.Ref{Repo: h.Repo, Number: h.Number} }

func (h handler) repoKey() string { return run.RepoKey(h.Forge, h.Repo) }

func (h handler) finish(ctx context.Context) error { return h.Store.Finish(ctx, h.task) }

// tell applies an event and finishes the task in one transaction.
func (h handler) tell(ctx context.Context, r run.Run, ev decide.Event) error {
	_, err := h.Apply(ctx, store.Change{Run: r.ID, Cause: &h.task}, ev)
	return err
}

// isPerson is false for bots, for deleted accounts, and for our own account where that is an ordinary account.
func (h handler) isPerson(ctx context.Context, user forge.User) (bool, error) {
	if user.Bot || user.ID == 0 {
		return false, nil
	}
	self, err := h.host.Self(ctx)
	return self.ID != user.ID, err
}

func (h handler) isWriter(ctx context.Context, user forge.User) (bool, error) {
	if person, err := h.isPerson(ctx, user); err != nil || !person {
		return false, err
	}
	return h.host.CanWrite(ctx, h.Repo, user)
}
