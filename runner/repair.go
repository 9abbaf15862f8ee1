package runner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"proofmill/forge"
	"proofmill/internal/store"
)

// queueRepair is for a worker that lost a write's lease. What it sent may have reached the
// forge after its successor's, so it queues a look at the key, behind that successor.
func (rn *Runner) queueRepair(ctx context.Context, task store.Task) error {
	var owed write
	if err := json.Unmarshal(task.Body, &owed); err != nil {
		return err
	}
	rn.log.Warn("a write may have reached the forge late", "run", owed.Run, "key", task.Key)
	if owed.Comment == "" && owed.PullBody == "" {
		return nil
	}
	body, err := json.Marshal(write{Forge: owed.Forge, Repo: owed.Repo, Run: owed.Run, Repair: task.Key})
	if err != nil {
		return err
	}
	return rn.store.Owe(ctx, store.Task{Key: fmt.Sprint("mend ", task.Key, " ", task.Claims), Topic: task.Topic, Body: body})
}

// repair leaves the forge with one of what a key names, in its latest words.
func (rn *Runner) repair(ctx context.Context, host Hosted, key string) error {
	owner, err := rn.store.Task(ctx, store.Outbox, key)
	var owed write
	if err == nil {
		err = json.Unmarshal(owner.Body, &owed)
	}
	if err != nil {
		return err
	}
	ref := forge.Ref{Repo: owed.Repo, Number: owed.Number}
	if owed.PullBody != "" {
		return host.EditPull(ctx, ref, owed.PullBody)
	}
	found, err := ownComments(ctx, host, ref, key)
	for _, comment := range found {
		switch {
		case owner.RemoteID == 0: // its own task is still to come, and will find it
		case comment.ID != owner.RemoteID:
			err = errors.Join(err, removeComment(ctx, host, owed.Repo, comment.ID))
		case commentDigest(comment.Body) != commentDigest(owed.Comment):
			err = errors.Join(err, host.EditComment(ctx, owed.Repo, comment.ID, owed.Comment))
		}
	}
	return err
}

func removeComment(ctx context.Context, host Hosted, repo forge.Repo, id int64) error {
	if err := host.DeleteComment(ctx, repo, id); !errors.Is(err, forge.ErrGone) {
		return err
	}
	return nil
}

// dropDuplicate removes a comment of the bot's that its key's task does not own.
// It finds those that no worker knew of, as when the forge applied a write long after its answer was lost.
func (h handler) dropDuplicate(ctx context.Context) error {
	comment := h.Comment
	key, _, marked := strings.Cut(strings.TrimPrefix(comment.Body, forge.MarkerPrefix), " -->")
	owner, err := h.store.Task(ctx, store.Outbox, key)
	switch {
	case !marked || comment.Edited || errors.Is(err, store.ErrNotFound) || (err == nil && owner.RemoteID == comment.ID):
		return h.finish(ctx)
	case err != nil:
		return err
	case owner.RemoteID == 0:
		return errors.New("it is not yet known which comment is " + key)
	}
	if err := removeComment(ctx, h.host, h.Repo, comment.ID); err != nil {
		return err
	}
	return h.finish(ctx)
}
