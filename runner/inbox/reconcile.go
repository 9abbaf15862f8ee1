package inbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"proofmill/forge"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/runner/decide"
)

// watched is a recurring poll of one repository, or with no Repo of a forge's list of repositories.
type watched struct {
	Forge  string     `json:"forge"`
	Repo   forge.Repo `json:"repo,omitzero"`
	Cursor string     `json:"cursor,omitempty"`
}

// WatchForge has a forge asked for its repositories, now and from then on.
func (in *Inbox) WatchForge(ctx context.Context, name string) error {
	body, err := json.Marshal(watched{Forge: name})
	if err != nil {
		return err
	}
	return errors.Join(in.Store.Schedule(ctx, store.Task{Key: name, Body: body}), in.Store.Hasten(ctx, ""))
}

// Watch has repositories reconciled, unless they already are.
func (in *Inbox) Watch(ctx context.Context, forgeName string, repos ...forge.Repo) error {
	tasks := make([]store.Task, len(repos))
	for i, repo := range repos {
		body, err := json.Marshal(watched{Forge: forgeName, Repo: repo})
		if err != nil {
			return err
		}
		tasks[i] = store.Task{Key: run.RepoKey(forgeName, repo), Body: body}
	}
	return in.Store.Schedule(ctx, tasks...)
}

// Reconcile turns what deliveries missed into the same events. Their keys drop the events that did arrive.
func (in *Inbox) Reconcile(ctx context.Context, task store.Task) error {
	var what watched
	if err := json.Unmarshal(task.Body, &what); err != nil {
		return err
	}
	host, interval, err := in.Connection(what.Forge)
	if err != nil {
		return err
	}
	if what.Repo.ID == 0 {
		err = in.discover(ctx, what.Forge, host)
		if silent, ok := host.(unannouncing); ok {
			interval = min(interval, silent.DiscoveryInterval())
		}
	} else {
		what.Cursor, err = in.catchUp(ctx, what, host)
	}
	if err == nil {
		err = in.Store.Revive(ctx, task.Key)
	}
	if err != nil {
		return err
	}
	if task.Body, err = json.Marshal(what); err != nil {
		return err
	}
	return in.Store.Repeat(ctx, task, interval)
}

func (in *Inbox) discover(ctx context.Context, forgeName string, host Forge) error {
	repos, err := host.Repositories(ctx)
	if _, transient := errors.AsType[*forge.UnavailableError](err); transient || ctx.Err() != nil {
		return cmp.Or(err, context.Cause(ctx))
	}
	if err != nil { // giving up on this task would end all reconciling until a restart
		in.Log.Error("the forge refuses to list its repositories", "forge", forgeName, "error", in.Redactor.String(err.Error()))
		return nil
	}
	return in.Watch(ctx, forgeName, repos...)
}

func (in *Inbox) catchUp(ctx context.Context, what watched, host Forge) (cursor string, err error) {
	events, cursor, err := host.Changes(ctx, what.Repo, what.Cursor)
	if err == nil && what.Cursor == "" {
		events, err = in.withEarlierComments(ctx, what, host, events)
	}
	if err == nil {
		err = errors.Join(in.Receive(what.Forge, "", events...), in.followBases(ctx, what, host, ""))
	}
	if err != nil || what.Cursor != "" {
		return cursor, err
	}
	if err := host.EnsureLabel(ctx, what.Repo); err != nil {
		in.Log.Warn("the label could not be created", "repository", what.Repo.Name, "error", err)
	}
	return cursor, nil
}

// withEarlierComments adds what a first poll leaves out: the comments on runs that deliveries started before that poll.
func (in *Inbox) withEarlierComments(ctx context.Context, what watched, host Forge, events []forge.Event) ([]forge.Event, error) {
	for _, ev := range events {
		r, err := in.Store.RunAt(ctx, run.RepoKey(what.Forge, what.Repo), ev.Number)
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
		begun = begun || strings.HasPrefix(comment.Body, decide.Marker(decide.StatusKey(r.ID)))
	}
	return events
}
