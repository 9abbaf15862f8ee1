package runner

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"time"

	"proofmill/forge"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
)

// received is an event in the inbox.
type received struct {
	Forge string `json:"forge"`
	// Found is set when no delivery told of it, so that it may have happened long before.
	Found bool `json:"found,omitempty"`
	forge.Event
}

// Receive stores a forge's events durably. Their delivery's id stands in for a key that they lack.
func (rn *Runner) Receive(forgeName, deliveryID string, events []forge.Event) error {
	found := deliveryID == ""
	if found {
		deliveryID = rand.Text()
	}
	tasks := make([]store.Task, len(events))
	for i, ev := range events {
		body, err := json.Marshal(received{forgeName, found, ev})
		if err != nil {
			return err
		}
		repoKey, key := run.RepoKey(forgeName, ev.Repo), ev.Key
		if key == "" {
			key = fmt.Sprintf("delivery:%.100s:%d", deliveryID, i)
		}
		tasks[i] = store.Task{Key: repoKey + "/" + key, Topic: topic(repoKey, ev.Number), Body: body}
		if ev.Kind == forge.Echoed || ev.Kind == forge.Queued || ev.Kind == forge.CIFailed { // it may have to wait, and must not hold up what people ask
			tasks[i].Topic = tasks[i].Key
		}
	}
	return rn.store.Receive(tasks...)
}

// handler asks the forge what an event amounts to, and hands that to decide.
type handler struct {
	*Runner
	received
	host Hosted
	task store.Task
}

func (rn *Runner) handle(ctx context.Context, task store.Task) error {
	h := handler{Runner: rn, task: task}
	if err := json.Unmarshal(task.Body, &h.received); err != nil {
		return err
	}
	host, err := rn.forge(h.Forge)
	if err != nil {
		return err
	}
	h.host = host.Hosted
	switch h.Kind {
	case forge.IssueChanged:
		return h.issueChanged(ctx)
	case forge.Commented:
		return h.commented(ctx)
	case forge.Echoed:
		return h.dropDuplicate(ctx)
	case forge.Proposed:
		return h.proposed(ctx)
	case forge.Queued:
		return h.queuedForMerge(ctx)
	case forge.BaseMoved:
		if h.Number == 0 {
			return h.pushedToBase(ctx)
		}
	case forge.RepoChanged, forge.Installed:
		if err := rn.store.Hasten(ctx, h.Forge); err != nil {
			return err
		}
		return h.finish(ctx)
	}
	return h.onPull(ctx)
}

func (h handler) ref() forge.Ref { return forge.Ref{Repo: h.Repo, Number: h.Number} }

func (h handler) repoKey() string { return run.RepoKey(h.Forge, h.Repo) }

func (h handler) finish(ctx context.Context) error { return h.store.Finish(ctx, h.task) }

// tell applies an event and finishes the task in one transaction.
func (h handler) tell(ctx context.Context, r run.Run, ev event) error {
	_, err := h.apply(ctx, store.Change{Run: r.ID, Cause: &h.task}, ev)
	return err
}

// sayUnowned finishes the task with a reply that belongs to no run.
func (h handler) sayUnowned(ctx context.Context, say func(*decision)) error {
	d := unowned(h.Forge, h.ref(), setting{now: time.Now(), site: h.tools.Site})
	say(d)
	if d.err != nil {
		return d.err
	}
	return h.store.Finish(ctx, h.task, d.effects.Writes...)
}

// isPerson is false for bots, for deleted accounts, and for our own account where that is an ordinary one.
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
