package outbox

import (
	"context"
	"errors"
	"slices"
	"strings"

	"proofmill/forge"
	"proofmill/internal/store"
	"proofmill/runner/decide"
)

func (o Outbox) deliverComment(ctx context.Context, host Forge, task store.Task, owed decide.Write) error {
	ref := forge.Ref{Repo: owed.Repo, Number: owed.Number}
	if task.RemoteID == 0 && task.Claims > 1 {
		found, err := OwnComments(ctx, host, ref, task.Key)
		if err != nil {
			return err
		}
		if len(found) > 0 {
			task.RemoteID = found[0].ID
			if decide.CommentDigest(found[0].Body) == decide.CommentDigest(owed.Comment) {
				return o.Store.Finish(ctx, task)
			}
		}
	}
	if task.RemoteID != 0 {
		err := host.EditComment(ctx, owed.Repo, task.RemoteID, owed.Comment)
		switch {
		case err == nil:
			return o.Store.Finish(ctx, task)
		case !errors.Is(err, forge.ErrGone) || task.Key != decide.StatusKey(owed.Run) && task.Key != decide.CheckReportKey(task.Topic):
			return err
		}
		task.RemoteID = 0 // somebody deleted the status comment, and people still need one
		return o.deliverComment(ctx, host, task, owed)
	}
	posted, err := host.PostComment(ctx, ref, owed.Comment)
	if err != nil {
		return err
	}
	task.RemoteID = posted.ID
	return o.Store.Finish(context.WithoutCancel(ctx), task)
}

func retract(ctx context.Context, host Forge, task store.Task, ref forge.Ref) error {
	if task.Claims == 1 { // nothing was ever posted under this key
		return nil
	}
	found, err := OwnComments(ctx, host, ref, task.Key)
	for _, comment := range found {
		if err := host.DeleteComment(ctx, ref.Repo, comment.ID); err != nil && !errors.Is(err, forge.ErrGone) {
			return err
		}
	}
	return err
}

// OwnComments finds the bot's comments with a key, oldest first. Anyone can write a marker, so the author counts.
func OwnComments(ctx context.Context, host Conversation, ref forge.Ref, key string) (found []forge.Comment, err error) {
	self, err := host.Self(ctx)
	if err != nil {
		return nil, err
	}
	comments, err := host.Comments(ctx, ref)
	for _, comment := range comments {
		if comment.Author.ID == self.ID && strings.HasPrefix(comment.Body, decide.Marker(key)) {
			found = append(found, comment)
		}
	}
	return found, err
}

// deliverReply never edits: a key that has its reply is done.
func deliverReply(ctx context.Context, host Forge, task store.Task, owed decide.Write) error {
	ref := forge.Ref{Repo: owed.Repo, Number: owed.Number}
	if task.Claims > 1 {
		self, err := host.Self(ctx)
		if err != nil {
			return err
		}
		remarks, err := host.Remarks(ctx, ref)
		posted := func(r forge.Remark) bool {
			return r.Author.ID == self.ID && strings.HasPrefix(r.Body, decide.Marker(task.Key))
		}
		if err != nil || slices.ContainsFunc(remarks, posted) {
			return err
		}
	}
	return host.Reply(ctx, ref, owed.Thread, owed.Comment)
}
