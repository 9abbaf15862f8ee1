package apply

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"

	"proofmill/forge"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/workflow/render"
	"proofmill/runner/decide"
)

// Received is an event in the inbox.
type Received struct {
	Forge string `json:"forge"`
	// Found is set when no delivery told of the event, so that it may have happened long before.
	Found bool `json:"found,omitempty"`
	forge.Event
}

// Receive stores a forge's events durably. Their delivery's id stands in for a key that they lack; it is empty if there was no delivery.
func (a Applier) Receive(forgeName, deliveryID string, events ...forge.Event) error {
	if len(events) == 0 {
		return nil
	}
	found := deliveryID == ""
	if found {
		deliveryID = rand.Text()
	}
	tasks := make([]store.Task, len(events))
	for i, ev := range events {
		body, err := json.Marshal(Received{forgeName, found, ev})
		if err != nil {
			return err
		}
		repoKey, key := run.RepoKey(forgeName, ev.Repo), ev.Key
		if key == "" {
			key = fmt.Sprintf("delivery:%.100s:%d", deliveryID, i)
		}
		tasks[i] = store.Task{Key: repoKey + "/" + key, Topic: decide.Topic(repoKey, ev.Number), Body: body}
		if ev.Kind == forge.Echoed || ev.Kind == forge.Queued || ev.Kind == forge.CIFailed { // it may have to wait, and must not hold up what people ask
			tasks[i].Topic = tasks[i].Key
		}
	}
	return a.Store.Receive(tasks...)
}

// Candidates pairs open pull requests with the latest run or check of each.
func (a Applier) Candidates(ctx context.Context, repoKey string, pulls ...run.OpenPull) (candidates []render.Candidate, err error) {
	for _, pull := range pulls {
		r, err := a.Store.RunAt(ctx, repoKey, pull.Number)
		if store.IgnoreNotFound(err) != nil {
			return nil, err
		}
		candidates = append(candidates, render.Candidate{Pull: pull, Run: r})
	}
	return candidates, nil
}
