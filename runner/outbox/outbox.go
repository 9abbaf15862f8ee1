// Package outbox makes the writes that are owed to a forge.
//
// Nothing is written twice: a task that was claimed before may have had its effect, so that is looked for first.
package outbox

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"proofmill/forge"
	"proofmill/internal/store"
	"proofmill/internal/text/redact"
	"proofmill/runner/apply"
	"proofmill/runner/decide"
)

// Forge is what writing needs. Its errors are *forge.UnavailableError, forge.ErrGone or refusals.
type Forge interface {
	Conversation
	PostComment(ctx context.Context, ref forge.Ref, body string) (forge.Comment, error)
	EditComment(ctx context.Context, repo forge.Repo, id int64, body string) error
	// React puts a thumbs-up on a comment.
	React(ctx context.Context, repo forge.Repo, commentID int64) error
	// Remarks lists what the submitted reviews say, oldest first.
	Remarks(ctx context.Context, ref forge.Ref) ([]forge.Remark, error)
	// Reply adds a comment to a thread.
	Reply(ctx context.Context, ref forge.Ref, thread forge.Thread, body string) error
	// AddLabels adds labels to an issue or a pull request.
	AddLabels(ctx context.Context, ref forge.Ref, labels []string) error
	CloseIssue(ctx context.Context, ref forge.Ref) error
	// EditPull replaces a pull request's body.
	EditPull(ctx context.Context, ref forge.Ref, body string) error
	// RequestReview asks a person, or a team that is named "org/team", to review.
	RequestReview(ctx context.Context, ref forge.Ref, reviewer string) error
	// PutCheck reports a check. With lookFirst, the latest check of that name is finished if it
	// is this check, and replaced if it is pending.
	PutCheck(ctx context.Context, repo forge.Repo, check forge.CheckRun, lookFirst bool) error
}

// Conversation is what finding and removing the bot's own comments needs.
type Conversation interface {
	// Self is the bot's own account.
	Self(ctx context.Context) (forge.User, error)
	// Comments lists every comment, oldest first.
	Comments(ctx context.Context, ref forge.Ref) ([]forge.Comment, error)
	DeleteComment(ctx context.Context, repo forge.Repo, id int64) error
}

// Outbox is safe for concurrent use.
type Outbox struct {
	apply.Applier
	Redactor *redact.Redactor
	// Forge finds a forge by its name.
	Forge func(name string) (Forge, error)
}

// Deliver makes one write, and finishes its task.
func (o Outbox) Deliver(ctx context.Context, task store.Task) error {
	var owed decide.Write
	if err := json.Unmarshal(task.Body, &owed); err != nil {
		return err
	}
	host, err := o.Forge(owed.Forge)
	if err != nil {
		return &forge.UnavailableError{Cause: err}
	}
	ref := forge.Ref{Repo: owed.Repo, Number: owed.Number}
	switch {
	case owed.Thread.ID != 0:
		err = deliverReply(ctx, host, task, owed)
	case owed.Comment != "":
		return o.deliverComment(ctx, host, task, owed)
	case owed.Retract:
		task.RemoteID, err = 0, retract(ctx, host, task, ref)
	case owed.Check != nil:
		err = o.deliverCheck(ctx, host, task, owed)
	case owed.Required != "":
		err = o.deliverRequired(ctx, host, owed)
	case owed.LookAgain:
		err = o.Receive(owed.Forge, "", forge.Event{Kind: forge.PullChanged, Repo: owed.Repo, Number: owed.Number})
	case owed.PullBody != "":
		err = host.EditPull(ctx, ref, owed.PullBody)
	case owed.Repair != "":
		err = o.repair(ctx, host, owed.Repair)
	case len(owed.Labels) > 0:
		err = o.unlessRefused(owed, host.AddLabels(ctx, ref, owed.Labels))
	case owed.Reviewer != "":
		err = o.unlessRefused(owed, host.RequestReview(ctx, ref, owed.Reviewer))
	case owed.Close:
		err = host.CloseIssue(ctx, ref)
	case owed.ReactTo != 0:
		if err := host.React(ctx, owed.Repo, owed.ReactTo); err != nil { // a courtesy, which must not hold up the writes behind it
			o.Log.Info("a reaction was not made", "run", owed.Run, "error", err)
		}
	}
	if err != nil {
		return err
	}
	return o.Store.Finish(ctx, task)
}

// unlessRefused drops a write that the run can do without, once the forge has refused it.
func (o Outbox) unlessRefused(owed decide.Write, err error) error {
	if _, transient := errors.AsType[*forge.UnavailableError](err); err == nil || transient || errors.Is(err, store.ErrLeaseLost) || errors.Is(err, context.Canceled) {
		return err
	}
	o.Log.Warn("the forge refused a label or a reviewer", "run", owed.Run, "error", o.Redactor.String(err.Error()))
	return nil
}

// deliverCheck drops a write that failed earlier and has been overtaken since, as only the latest check counts.
func (o Outbox) deliverCheck(ctx context.Context, host Forge, task store.Task, owed decide.Write) error {
	if task.Failures > 0 && owed.Run != "" {
		r, err := o.Store.Run(ctx, owed.Run)
		if err != nil {
			return err
		}
		current, err := o.Site.View(r).ChecksOn(owed.Check.Head)
		if !slices.ContainsFunc(current, func(check forge.CheckRun) bool { return check.Key == owed.Check.Key }) {
			return err
		}
	}
	return host.PutCheck(ctx, owed.Repo, *owed.Check, task.Claims > 1 || owed.Replaces)
}
