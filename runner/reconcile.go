package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"proofmill/forge"
	"proofmill/internal/record/run"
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
	if err == nil {
		err = rn.store.Revive(ctx, task.Key)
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
	if _, passing := errors.AsType[*forge.UnavailableError](err); passing || ctx.Err() != nil {
		return cmp.Or(err, context.Cause(ctx))
	}
	if err != nil { // giving up on this task would end all reconciling until a restart
		rn.log.Error("the forge refuses to list its repositories", "forge", forgeName, "error", rn.tools.Redactor.String(err.Error()))
		return nil
	}
	return rn.watch(ctx, forgeName, repos...)
}

func (rn *Runner) catchUp(ctx context.Context, what watched, host Hosted) (cursor string, err error) {
	events, cursor, err := host.Changes(ctx, what.Repo, what.Cursor)
	if err == nil && what.Cursor == "" {
		events, err = rn.withEarlierComments(ctx, what, host, events)
	}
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

// withEarlierComments adds what a first look leaves out: the comments on runs that deliveries started before it.
func (rn *Runner) withEarlierComments(ctx context.Context, what watched, host Hosted, events []forge.Event) ([]forge.Event, error) {
	for _, ev := range events {
		r, err := rn.store.RunAt(ctx, run.RepoKey(what.Forge, what.Repo), ev.Number)
		if errors.Is(err, store.ErrNotFound) || ev.Kind != forge.IssueChanged {
			continue
		}
		if err != nil {
			return nil, err
		}
		comments, err := host.Comments(ctx, forge.Ref{Repo: ev.Repo, Number: ev.Number})
		if err != nil {
			return nil, err
		}
		events = append(events, saidTo(r, ev.Repo, comments)...)
	}
	return events, nil
}

// saidTo leaves out an edited comment, whose words may be another person's.
func saidTo(r run.Run, repo forge.Repo, comments []forge.Comment) (events []forge.Event) {
	begun := false
	for _, comment := range comments {
		if begun && !comment.Edited && !strings.HasPrefix(comment.Body, forge.MarkerPrefix) {
			events = append(events, forge.Event{Kind: forge.Commented, Key: fmt.Sprint("comment:", comment.ID), Repo: repo, Number: r.Issue, Comment: &comment})
		}
		// Nobody could know the run's id before the bot had said it.
		begun = begun || strings.HasPrefix(comment.Body, marker(statusKey(r.ID)))
	}
	return events
}
