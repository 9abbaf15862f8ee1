package runner

import (
	"context"
	"errors"
	"slices"

	"proofmill/forge"
	"proofmill/internal/record/brief"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/workflow/command"
)

func (h handler) commented(ctx context.Context) error {
	c := commanded{commands: command.Parse(h.Comment.Body), by: h.Comment.Author, comment: *h.Comment, on: h.Number}
	r, err := h.store.RunAt(ctx, h.repoKey(), h.Number)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	if !slices.ContainsFunc(c.commands, func(asked command.Command) bool { return !asked.Bare || meansUs(r, h.Number) }) {
		c.commands = nil
	}
	asks := command.IsQuestion(c.comment.Body)
	if r.Pull != nil && r.Pull.Number == h.Number && (asks || len(c.commands) > 0) {
		if err := h.placeInThread(ctx, &c); err != nil {
			return err
		}
	}
	concernsUs := len(c.commands) > 0 || r.Waiting == run.ForAnswers || (asks && takesQuestions(r, c))
	// Anyone with write access can edit words into another person's review.
	if !concernsUs || (c.comment.InReview && c.comment.Edited) {
		return h.finish(ctx)
	}
	person, err := h.isPerson(ctx, c.by)
	if err != nil {
		return err
	}
	if !person {
		return h.finish(ctx)
	}
	return h.command(ctx, r, c)
}

func (h handler) command(ctx context.Context, r run.Run, c commanded) (err error) {
	if c.canWrite, err = h.host.CanWrite(ctx, h.Repo, c.by); err != nil {
		return err
	}
	if at := slices.IndexFunc(c.commands, isCheck); at >= 0 {
		if r.Pull == nil || r.Inspection != nil {
			return h.checkAsked(ctx, r, c, c.commands[at].Text)
		}
		c.commands[at] = command.Command{Name: command.Recheck} // our own pull request has a plan to be judged by
	}
	if r.ID == "" {
		return h.commandWithoutRun(ctx, c)
	}
	if c.canWrite && r.Waiting == run.ForApproval && slices.ContainsFunc(c.commands, isApproval) {
		if c.facts, err = h.approvalFacts(ctx, r); err != nil {
			return err
		}
	}
	if c.canWrite && r.Stop != nil && r.Published() == nil && r.Inspection == nil {
		_, withdrawn, err := h.wantedIssue(ctx)
		if err != nil {
			return err
		}
		c.issue = &issueSeen{withdrawn}
	}
	if c.queued, err = h.queued(ctx, h.repoKey()); err != nil {
		return err
	}
	return h.tell(ctx, r, c)
}

func isApproval(asked command.Command) bool { return asked.Name == command.Approve }

func (h handler) approvalFacts(ctx context.Context, r run.Run) (facts approvalFacts, err error) {
	plan := r.Plan()
	if plan.Amendment == nil {
		issue, err := h.host.Issue(ctx, forge.Ref{Repo: h.Repo, Number: r.Issue})
		if err != nil {
			return facts, err
		}
		facts.briefDigest = brief.Digest(issue.Title, issue.Body)
	}
	posting, err := h.store.Task(ctx, store.Outbox, planKey(r.ID, plan.Number))
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return facts, err
	}
	found, err := ownComments(ctx, h.host, forge.Ref{Repo: h.Repo, Number: plan.PostedOn}, planKey(r.ID, plan.Number))
	facts.planPosted = posting.RemoteID != 0
	if len(found) > 0 {
		facts.planComment = &found[0]
	}
	return facts, err
}
