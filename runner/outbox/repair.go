package outbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"proofmill/forge"
	"proofmill/internal/store"
	"proofmill/runner/decide"
)

// QueueRepair is for a worker that lost a write's lease. What it sent may have reached the
// forge after its successor's, so it queues a look at the key, behind that successor.
func (o Outbox) QueueRepair(ctx context.Context, task store.Task) error {
	var owed decide.Write
	if err := json.Unmarshal(task.Body, &owed); err != nil {
		return err
	}
	o.Log.Warn("a write may have reached the forge late", "run", owed.Run, "key", task.Key)
	switch {
	case owed.Required != "": // making it again puts the latest word last
	case owed.Comment != "" || owed.PullBody != "":
		owed = decide.Write{Forge: owed.Forge, Repo: owed.Repo, Run: owed.Run, Repair: task.Key}
	default:
		return nil
	}
	body, err := json.Marshal(owed)
	if err != nil {
		return err
	}
	return o.Store.Owe(ctx, store.Task{Key: fmt.Sprint("mend ", task.Key, " ", task.Claims), Topic: task.Topic, Body: body})
}

// repair leaves the forge with a single copy of what a key names, in its latest wording.
func (o Outbox) repair(ctx context.Context, host Forge, key string) error {
	owner, err := o.Store.Task(ctx, store.Outbox, key)
	var owed decide.Write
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
	found, err := OwnComments(ctx, host, ref, key)
	for _, comment := range found {
		switch {
		case owner.RemoteID == 0: // its own task is still to come, and will find it
		case comment.ID != owner.RemoteID:
			err = errors.Join(err, RemoveComment(ctx, host, owed.Repo, comment.ID))
		case decide.CommentDigest(comment.Body) != decide.CommentDigest(owed.Comment):
			err = errors.Join(err, host.EditComment(ctx, owed.Repo, comment.ID, owed.Comment))
		}
	}
	return err
}

// RemoveComment deletes a comment, unless it is gone.
func RemoveComment(ctx context.Context, host Conversation, repo forge.Repo, id int64) error {
	if err := host.DeleteComment(ctx, repo, id); !errors.Is(err, forge.ErrGone) {
		return err
	}
	return nil
}
