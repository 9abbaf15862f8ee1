package runner

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"proofmill/forge"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/text/usertext"
	"proofmill/internal/workflow/command"
)

const maxRequest = 48 << 10

// onPull handles the events of a pull request of ours.
func (h handler) onPull(ctx context.Context) error {
	r, err := h.store.RunAt(ctx, h.repoKey(), h.Number)
	if errors.Is(err, store.ErrNotFound) {
		r, err = h.store.RunOfHead(ctx, h.repoKey(), h.Head)
	}
	if errors.Is(err, store.ErrNotFound) || (err == nil && r.Pull == nil) {
		return h.awaitPublishing(ctx)
	}
	if err != nil {
		return err
	}
	ev, err := h.pullEvent(ctx, r)
	if err != nil {
		return err
	}
	if ev == nil {
		return h.finish(ctx)
	}
	return h.tell(ctx, r, ev)
}

// awaitPublishing gives a worker that has just pushed a moment to store that, since the forge can be quicker.
func (h handler) awaitPublishing(ctx context.Context) error {
	h.task.Failures++
	if h.task.Failures > 3 {
		return h.finish(ctx)
	}
	return h.store.Postpone(ctx, h.task, backoff(h.task.Failures))
}

func (h handler) pullEvent(ctx context.Context, r run.Run) (event, error) {
	pull := forge.Ref{Repo: h.Repo, Number: r.Pull.Number}
	switch h.Kind {
	case forge.PullChanged:
		seen, err := h.host.Pull(ctx, pull)
		return pullSeen{seen}, err
	case forge.CIFailed:
		return h.failedCI(ctx)
	}
	if writer, err := h.isWriter(ctx, h.Actor); err != nil || !writer {
		return nil, err
	}
	switch h.Kind {
	case forge.Reviewed:
		review, err := h.host.Review(ctx, pull, h.ReviewID, h.Actor)
		if err != nil || !review.Standing || review.Author.ID != h.Actor.ID {
			return nil, err
		}
		if h.ReviewID == 0 { // under its own key it is handled once, though reconciling finds it too
			h.ReviewID, h.Key = review.ID, fmt.Sprint("review:", review.ID)
			return nil, h.Receive(h.Forge, "", []forge.Event{h.Event})
		}
		return followUpAsked{run.FollowUp{Cause: run.Review, By: h.Actor, Request: describeReview(review)}}, nil
	case forge.SignedOff:
		return commanded{commands: []command.Command{{Name: command.SignOff, Text: h.Head}}, by: h.Actor, canWrite: true}, nil
	}
	return followUpAsked{run.FollowUp{Cause: run.Recheck, By: h.Actor}}, nil
}

func (h handler) failedCI(ctx context.Context) (event, error) {
	jobs, err := h.host.FailedJobs(ctx, h.Repo, h.Head)
	if err != nil || len(jobs) == 0 {
		return nil, err
	}
	var output strings.Builder
	for _, job := range jobs {
		fmt.Fprintf(&output, "Job %s:\n%s\n\n", job.Name, usertext.Tail(job.Output, maxRequest/len(jobs)))
	}
	return ciFailed{head: h.Head, output: h.tools.Redactor.String(output.String())}, nil
}

func describeReview(review forge.Review) string {
	text := review.Author.Login + " requests changes: " + command.Words(review.Body)
	for _, remark := range review.Remarks {
		text += fmt.Sprintf("\n\n%s:%d: %s", remark.Path, remark.Line, command.Words(remark.Message))
	}
	return usertext.Clip(text, maxRequest)
}
