package runner

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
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
	case owed.Thread.ID != 0:
		err = deliverReply(ctx, host, task, owed)
	case owed.Comment != "":
		return rn.deliverComment(ctx, host, task, owed)
	case owed.Retract:
		task.RemoteID, err = 0, retract(ctx, host, task, ref)
	case owed.Check != nil:
		err = rn.deliverCheck(ctx, host, task, owed)
	case owed.Waive != "":
		err = rn.waive(ctx, host, owed, task.Claims > 1)
	case owed.PullBody != "":
		err = host.EditPull(ctx, ref, owed.PullBody)
	case owed.Repair != "":
		err = rn.repair(ctx, host, owed.Repair)
	case len(owed.Labels) > 0:
		err = rn.unlessRefused(owed, host.AddLabels(ctx, ref, owed.Labels))
	case owed.Reviewer != "":
		err = rn.unlessRefused(owed, host.RequestReview(ctx, ref, owed.Reviewer))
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

// unlessRefused drops a write that the run can do without, once the forge has said no to it.
func (rn *Runner) unlessRefused(owed write, err error) error {
	if _, passing := errors.AsType[*forge.UnavailableError](err); err == nil || passing || errors.Is(err, store.ErrLeaseLost) || errors.Is(err, context.Canceled) {
		return err
	}
	rn.log.Warn("the forge refused a label or a reviewer", "run", owed.Run, "error", rn.tools.Redactor.String(err.Error()))
	return nil
}

// deliverCheck drops one that failed earlier and has been overtaken since, as the latest check is the one that counts.
func (rn *Runner) deliverCheck(ctx context.Context, host Hosted, task store.Task, owed write) error {
	if task.Failures > 0 && owed.Run != "" {
		r, err := rn.store.Run(ctx, owed.Run)
		if err != nil {
			return err
		}
		current, err := rn.tools.Site.View(r).ChecksOn(owed.Check.Head)
		if !slices.ContainsFunc(current, func(check forge.Check) bool { return check.Key == owed.Check.Key }) {
			return err
		}
	}
	return host.PutCheck(ctx, owed.Repo, *owed.Check, task.Claims > 1)
}

func (rn *Runner) deliverComment(ctx context.Context, host Hosted, task store.Task, owed write) error {
	ref := forge.Ref{Repo: owed.Repo, Number: owed.Number}
	if task.RemoteID == 0 && task.Claims > 1 {
		found, err := ownComments(ctx, host, ref, task.Key)
		if err != nil {
			return err
		}
		if len(found) > 0 {
			task.RemoteID = found[0].ID
			if commentDigest(found[0].Body) == commentDigest(owed.Comment) {
				return rn.store.Finish(ctx, task)
			}
		}
	}
	if task.RemoteID != 0 {
		err := host.EditComment(ctx, owed.Repo, task.RemoteID, owed.Comment)
		switch {
		case err == nil:
			return rn.store.Finish(ctx, task)
		case !errors.Is(err, forge.ErrGone) || task.Key != statusKey(owed.Run) && task.Key != inspectionKey(task.Topic):
			return err
		}
		task.RemoteID = 0 // somebody deleted the status comment, and people still need one
		return rn.deliverComment(ctx, host, task, owed)
	}
	posted, err := host.PostComment(ctx, ref, owed.Comment)
	if err != nil {
		return err
	}
	task.RemoteID = posted.ID
	return rn.store.Finish(context.WithoutCancel(ctx), task)
}

func retract(ctx context.Context, host Hosted, task store.Task, ref forge.Ref) error {
	if task.Claims == 1 { // nothing was ever posted under this key
		return nil
	}
	found, err := ownComments(ctx, host, ref, task.Key)
	for _, comment := range found {
		if err := host.DeleteComment(ctx, ref.Repo, comment.ID); err != nil && !errors.Is(err, forge.ErrGone) {
			return err
		}
	}
	return err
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
