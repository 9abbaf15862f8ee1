package runner

import (
	"context"
	"errors"
	"fmt"

	"proofmill/forge"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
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
	case forge.Remarked:
		return nil, h.takeRemarks(ctx, pull)
	case forge.BaseMoved:
		return baseMoved{}, nil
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
		return h.reviewed(ctx, pull, review)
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
	for i, job := range jobs {
		jobs[i].Output = h.tools.Redactor.String(job.Output)
	}
	return ciFailed{h.Head, jobs}, nil
}

// pushedToBase has the runs whose pull requests are bound for the branch look for conflicts.
func (h handler) pushedToBase(ctx context.Context) error {
	const latest = 50 // reconciling finds the conflicts of older ones
	ids, err := h.store.RunsWithPulls(ctx, h.repoKey(), latest)
	if err != nil {
		return err
	}
	for _, id := range ids {
		r, err := h.store.Run(ctx, id)
		if err == nil && mayConflict(r) && r.Setup.BaseBranch == h.Branch {
			_, err = h.apply(ctx, store.Change{Run: id}, baseMoved{})
		}
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
	}
	return h.finish(ctx)
}
