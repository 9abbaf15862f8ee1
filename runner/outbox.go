package runner

import (
	"context"
	"encoding/json"
	"strings"

	"proofmill/forge"
	"proofmill/internal/store"
)

// deliver makes one write. A task that was claimed before may have had its effect, so that is looked for first.
func (rn *Runner) deliver(ctx context.Context, task store.Task) error {
	var owed write
	if err := json.Unmarshal(task.Body, &owed); err != nil {
		return err
	}
	host, err := rn.forge(owed.Forge)
	if err != nil {
		return &forge.UnavailableError{Cause: err}
	}
	ref := forge.Ref{Repo: owed.Repo, Number: owed.Number}
	switch {
	case owed.Comment != "":
		return rn.deliverComment(ctx, host, task, owed)
	case owed.Check != nil:
		err = host.PutCheck(ctx, owed.Repo, *owed.Check, task.Claims > 1)
	case owed.PullBody != "":
		err = host.EditPull(ctx, ref, owed.PullBody)
	case owed.Mend != "":
		err = rn.mend(ctx, host, owed.Mend)
	case owed.Close:
		err = host.CloseIssue(ctx, ref)
	default:
		if err := host.React(ctx, owed.Repo, owed.ReactTo); err != nil { // a courtesy, which must not hold up the writes behind it
			rn.log.Info("a reaction was not made", "run", owed.Run, "error", err)
		}
	}
	if err != nil {
		return err
	}
	return rn.store.Finish(ctx, task)
}

func (rn *Runner) deliverComment(ctx context.Context, host Hosted, task store.Task, owed write) error {
	ref := forge.Ref{Repo: owed.Repo, Number: owed.Number}
	if task.RemoteID == 0 && task.Claims > 1 {
		found, err := ownComments(ctx, host, ref, task.Key)
		if err != nil {
			return err
		}
		if len(found) > 0 {
			if task.RemoteID = found[0].ID; commentDigest(found[0].Body) == commentDigest(owed.Comment) {
				return rn.store.Finish(ctx, task)
			}
		}
	}
	if task.RemoteID != 0 {
		if err := host.EditComment(ctx, owed.Repo, task.RemoteID, owed.Comment); err != nil {
			return err
		}
		return rn.store.Finish(ctx, task)
	}
	posted, err := host.PostComment(ctx, ref, owed.Comment)
	if err != nil {
		return err
	}
	task.RemoteID = posted.ID
	return rn.store.Finish(context.WithoutCancel(ctx), task)
}

// ownComments finds the bot's comments with a key, oldest first. Anyone can write a marker, so the author counts.
func ownComments(ctx context.Context, host Hosted, ref forge.Ref, key string) (found []forge.Comment, err error) {
	self, err := host.Self(ctx)
	if err != nil {
		return nil, err
	}
	comments, err := host.Comments(ctx, ref)
	for _, comment := range comments {
		if comment.Author.ID == self.ID && strings.HasPrefix(comment.Body, marker(key)) {
			found = append(found, comment)
		}
	}
	return found, err
}
