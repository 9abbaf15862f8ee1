package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"proofmill/forge"
	"proofmill/internal/run"
	"proofmill/internal/store"
)

// watched is a recurring look at one repository, or with no Repo at a forge's list of them.
type watched struct {
	Forge  string     `json:"forge"`
	Repo   forge.Repo `json:"repo,omitzero"`
	Cursor string     `json:"cursor,omitempty"`
}

// Connect adds a forge. It is asked at once what happened while nobody listened, and then
// every poll; with a poll of 0, as often as the config's reconcile.
func (rn *Runner) Connect(ctx context.Context, name string, host Hosted, poll time.Duration) error {
	rn.forges.Store(name, connection{host, cmp.Or(poll, rn.config.Reconcile)})
	body, err := json.Marshal(watched{Forge: name})
	if err != nil {
		return err
	}
	return errors.Join(rn.store.Schedule(ctx, store.Task{Key: name, Body: body}), rn.store.Hasten(ctx, ""))
}

func (rn *Runner) watch(ctx context.Context, forgeName string, repos ...forge.Repo) error {
	tasks := make([]store.Task, len(repos))
	for i, repo := range repos {
		body, err := json.Marshal(watched{Forge: forgeName, Repo: repo})
		if err != nil {
			return err
		}
		tasks[i] = store.Task{Key: run.RepoKey(forgeName, repo), Body: body}
	}
	return rn.store.Schedule(ctx, tasks...)
}

// reconcile turns what deliveries missed into the same events. Their keys drop those that did arrive.
func (rn *Runner) reconcile(ctx context.Context, task store.Task) error {
	var what watched
	if err := json.Unmarshal(task.Body, &what); err != nil {
		return err
	}
	host, err := rn.forge(what.Forge)
	if err != nil {
		return err
	}
	if what.Repo.ID == 0 {
		err = rn.discover(ctx, what.Forge, host)
	} else {
		what.Cursor, err = rn.catchUp(ctx, what, host)
	}
	if err != nil {
		return err
	}
	if task.Body, err = json.Marshal(what); err != nil {
		return err
	}
	return rn.store.Repeat(ctx, task, host.reconcile)
}

func (rn *Runner) discover(ctx context.Context, forgeName string, host Hosted) error {
	repos, err := host.Repositories(ctx)
	if err != nil {
		return err
	}
	return rn.watch(ctx, forgeName, repos...)
}

func (rn *Runner) catchUp(ctx context.Context, what watched, host Hosted) (cursor string, err error) {
	events, cursor, err := host.Changes(ctx, what.Repo, what.Cursor)
	if err == nil && len(events) > 0 {
		err = rn.Receive(what.Forge, "", events)
	}
	if err != nil || what.Cursor != "" {
		return cursor, err
	}
	if err := host.EnsureLabel(ctx, what.Repo); err != nil {
		rn.log.Warn("the label could not be created", "repository", what.Repo.Name, "error", err)
	}
	return cursor, nil
}
