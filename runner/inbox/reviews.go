package inbox

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"proofmill/forge"
	"proofmill/internal/record/brief"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/text/usertext"
	"proofmill/internal/workflow/command"
	"proofmill/runner/decide"
)

// onOwnPull handles the reviews of a run's own pull request, and the repository's CI. Of other pull requests' reviews, only commands get here.
func (h handler) onOwnPull(ctx context.Context) error {
	r, err := h.Store.RunAt(ctx, h.repoKey(), h.Number)
	if errors.Is(err, store.ErrNotFound) {
		r, err = h.Store.RunOfHead(ctx, h.repoKey(), h.Head)
	}
	if store.IgnoreNotFound(err) != nil {
		return err
	}
	if r.Pull == nil {
		return h.withoutRun(ctx)
	}
	var ev decide.Event
	switch pull := (forge.Ref{Repo: h.Repo, Number: r.Pull.Number}); h.Kind {
	case forge.CIFailed:
		ev, err = h.failedCI(ctx)
	case forge.Remarked:
		err = h.takeRemarks(ctx, pull)
	default:
		ev, err = h.changesRequested(ctx, pull)
	}
	switch {
	case err != nil:
		return err
	case ev == nil:
		return h.finish(ctx)
	}
	return h.tell(ctx, r, ev)
}

func (h handler) withoutRun(ctx context.Context) (err error) {
	var pull forge.Contribution
	if h.Number > 0 {
		if pull, err = h.host.Contribution(ctx, h.ref()); err != nil {
			return err
		}
	}
	if h.Kind == forge.Remarked && !forge.IsRunBranch(pull.Branch) {
		if err := h.takeRemarks(ctx, h.ref()); err != nil {
			return err
		}
	} else if postponed, err := h.awaitRun(ctx, pull.Branch); postponed || err != nil {
		return err
	}
	return h.finish(ctx)
}

func (h handler) changesRequested(ctx context.Context, pull forge.Ref) (decide.Event, error) {
	if writer, err := h.isWriter(ctx, h.Actor); err != nil || !writer {
		return nil, err
	}
	review, err := h.host.Review(ctx, pull, h.ReviewID, h.Actor)
	if err != nil || !review.Standing || review.Author.ID != h.Actor.ID {
		return nil, err
	}
	if h.ReviewID == 0 { // under its own key it is handled once, though reconciling finds it too
		h.ReviewID, h.Key = review.ID, fmt.Sprint("review:", review.ID)
		return nil, h.Receive(h.Forge, "", h.Event)
	}
	return h.reviewed(ctx, pull, review)
}

// countApprovals tells a run of the approving reviews, if its repository takes one for the sign-off.
func (h handler) countApprovals(ctx context.Context, state pullState) (run.Run, error) {
	r := state.run
	if !state.Open || !decide.CountsReviews(r, state.now) {
		return r, nil
	}
	approvals, err := h.host.Approvals(ctx, h.ref())
	if err != nil {
		return r, err
	}
	seen := decide.ApprovalsSeen{Pull: state.now}
	for _, approval := range approvals {
		writer, err := h.isWriter(ctx, approval.By)
		if err != nil {
			return r, err
		}
		if writer {
			seen.Approvals = append(seen.Approvals, approval)
		}
	}
	if len(seen.Approvals) == 0 && r.Reviewed != state.now.Head {
		return r, nil
	}
	return h.Apply(ctx, store.Change{Run: r.ID}, seen)
}

const (
	// remarkAge bounds what a delivery can be about, since the keys of older remarks may have been pruned.
	remarkAge  = time.Hour
	maxEarlier = 10
)

// takeRemarks turns what reviews say into comments. Each has a key, so remarks that were seen before are dropped.
func (h handler) takeRemarks(ctx context.Context, pull forge.Ref) error {
	remarks, err := h.host.Remarks(ctx, pull)
	var events []forge.Event
	for _, remark := range remarks {
		if remark.Request == 0 && time.Since(remark.Shown) < remarkAge && !strings.HasPrefix(remark.Body, forge.MarkerPrefix) {
			events = append(events, remark.Event(h.Repo, pull.Number))
		}
	}
	if err != nil || len(events) == 0 {
		return err
	}
	return h.Receive(h.Forge, "", events...)
}

// placeInThread finds a comment among the reviews, if it belongs to a review, with what
// writers and the bot said before it.
func (h handler) placeInThread(ctx context.Context, c *decide.Commanded) error {
	remarks, err := h.host.Remarks(ctx, h.ref())
	at := slices.IndexFunc(remarks, func(remark forge.Remark) bool { return remark.Key == h.Key })
	if err != nil || at < 0 || remarks[at].Thread.ID == 0 {
		return err
	}
	c.Comment.InReview, c.Comment.Thread = true, remarks[at].Thread
	earlier := slices.DeleteFunc(remarks[:at], func(remark forge.Remark) bool { return remark.Thread.ID != c.Comment.Thread.ID })
	self, err := h.host.Self(ctx)
	for _, remark := range earlier[max(0, len(earlier)-maxEarlier):] {
		trusted := remark.Author.ID == self.ID
		if !trusted && err == nil {
			trusted, err = h.isWriter(ctx, remark.Author)
		}
		if trusted {
			c.Earlier = append(c.Earlier, brief.Remark{Author: remark.Author.Login, Text: usertext.Clip(command.Words(remark.Body), 4<<10)})
		}
	}
	return err
}

// reviewed is the follow-up that a request for changes asks for.
func (h handler) reviewed(ctx context.Context, pull forge.Ref, review forge.Review) (decide.Event, error) {
	remarks, err := h.host.Remarks(ctx, pull)
	followUp := run.FollowUp{Cause: run.Review, By: h.Actor, Sources: []string{h.Key}, Request: review.Author.Login + " requests changes: " + command.Words(review.Body)}
	for _, remark := range remarks {
		if remark.Request == review.ID && remark.Thread.ID != 0 {
			decide.AddRemark(&followUp, remark.Comment, command.Words(remark.Body))
		}
	}
	followUp.OnlyRemarks = len(followUp.Remarks) > 0 && command.Words(review.Body) == ""
	followUp.Request = usertext.Clip(followUp.Request, decide.MaxRequest)
	return decide.FollowUpAsked{FollowUp: followUp}, err
}

func (h handler) failedCI(ctx context.Context) (decide.Event, error) {
	jobs, err := h.host.FailedJobs(ctx, h.Repo, h.Head)
	if err != nil || len(jobs) == 0 {
		return nil, err
	}
	for i, job := range jobs {
		jobs[i].Output = h.Redactor.String(job.Output)
	}
	return decide.CIFailed{Head: h.Head, Jobs: jobs}, nil
}
