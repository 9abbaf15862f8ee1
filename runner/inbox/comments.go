package inbox

import (
	"context"
	"errors"
	"slices"

	"proofmill/forge"
	"proofmill/internal/record/brief"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/workflow/command"
	"proofmill/runner/decide"
	"proofmill/runner/outbox"
)

func (h handler) commented(ctx context.Context) error {
	self, err := h.host.Self(ctx)
	if err != nil {
		return err
	}
	bot := command.Bot(self.Login)
	c := decide.Commanded{Commands: bot.Parse(h.Comment.Body), Bot: bot, By: h.Comment.Author, Comment: *h.Comment, Key: h.Key, On: h.Number}
	r, err := h.Store.RunAt(ctx, h.repoKey(), h.Number)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	if !slices.ContainsFunc(c.Commands, func(asked command.Command) bool { return !asked.Bare || decide.MeansUs(r, h.Number) }) {
		c.Commands = nil
	}
	asks := bot.IsQuestion(c.Comment.Body)
	if r.Pull != nil && r.Pull.Number == h.Number && (asks || len(c.Commands) > 0) {
		if err := h.placeInThread(ctx, &c); err != nil {
			return err
		}
	}
	concernsUs := len(c.Commands) > 0 || r.Waiting == run.ForAnswers || (asks && decide.TakesQuestions(r, c))
	// Anyone with write access can edit words into another person's review.
	if !concernsUs || (c.Comment.InReview && c.Comment.Edited) {
		return h.finish(ctx)
	}
	person, err := h.isPerson(ctx, c.By)
	if err != nil {
		return err
	}
	if !person {
		return h.finish(ctx)
	}
	return h.command(ctx, r, c)
}

func (h handler) command(ctx context.Context, r run.Run, c decide.Commanded) (err error) {
	if c.CanWrite, err = h.host.CanWrite(ctx, h.Repo, c.By); err != nil {
		return err
	}
	// A command is about the pull request as it now stands, whichever events are still on their way.
	state := pullState{run: r}
	if r.ID == "" || r.Check != nil || (c.CanWrite && r.Pull != nil) {
		if state, err = h.commandedPull(ctx, r); err != nil {
			return err
		}
	}
	if state.orphan {
		if postponed, err := h.awaitRun(ctx, state.Branch); postponed || err != nil {
			return err
		}
	}
	if r = state.run; state.Open {
		c.Pull = &state.now
	}
	if at := slices.IndexFunc(c.Commands, isCheck); at >= 0 {
		if r.Pull == nil || r.Check != nil {
			return h.checkAsked(ctx, state, c, c.Commands[at].Text)
		}
		c.Commands[at] = command.Command{Name: command.Recheck} // our own pull request has a plan to be judged by
	}
	if r.ID == "" {
		return h.commandWithoutRun(ctx, c, state.Head != "")
	}
	if err := h.addFacts(ctx, r, &c); err != nil {
		return err
	}
	return h.tell(ctx, r, c)
}

// commandedPull is the pull request that a comment is on. For a comment on a run's issue, it
// is the run's pull request as it was last seen.
func (h handler) commandedPull(ctx context.Context, r run.Run) (state pullState, err error) {
	if r.Pull == nil || r.Pull.Number == h.Number {
		return h.syncPull(ctx)
	}
	state.run = r
	state.now, err = h.Store.OpenPull(ctx, h.repoKey(), r.Pull.Number)
	state.Open = err == nil
	return state, store.IgnoreNotFound(err)
}

// addFacts asks the forge what deciding on the command may need to know.
func (h handler) addFacts(ctx context.Context, r run.Run, c *decide.Commanded) (err error) {
	if c.CanWrite && r.Waiting == run.ForApproval && slices.ContainsFunc(c.Commands, isApproval) {
		if c.Facts, err = h.approvalFacts(ctx, r); err != nil {
			return err
		}
	}
	if c.CanWrite && slices.ContainsFunc(c.Commands, isWaiver) {
		if c.IsAdmin, err = h.host.IsAdmin(ctx, h.Repo, c.By); err != nil {
			return err
		}
	}
	if c.CanWrite && r.Stop != nil && r.Published() == nil && r.Check == nil {
		_, withdrawn, err := h.wantedIssue(ctx)
		if err != nil {
			return err
		}
		c.Issue = &decide.IssueSeen{Withdrawn: withdrawn}
	}
	c.Queued, err = h.Queued(ctx, h.repoKey())
	return err
}

func isApproval(asked command.Command) bool { return asked.Name == command.Approve }

func (h handler) approvalFacts(ctx context.Context, r run.Run) (facts decide.ApprovalFacts, err error) {
	plan := r.Plan()
	if plan.Amendment == nil {
		issue, err := h.host.Issue(ctx, forge.Ref{Repo: h.Repo, Number: r.Issue})
		if err != nil {
			return facts, err
		}
		facts.BriefDigest = brief.Digest(issue.Title, issue.Body)
	}
	posting, err := h.Store.Task(ctx, store.Outbox, decide.PlanKey(r.ID, plan.Number))
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return facts, err
	}
	found, err := outbox.OwnComments(ctx, h.host, forge.Ref{Repo: h.Repo, Number: plan.PostedOn}, decide.PlanKey(r.ID, plan.Number))
	facts.PlanPosted = posting.RemoteID != 0
	if len(found) > 0 {
		facts.PlanComment = &found[0]
	}
	return facts, err
}

func isWaiver(asked command.Command) bool { return asked.Name == command.Waive }

func isCheck(asked command.Command) bool { return asked.Name == command.Check }
