package inbox

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"proofmill/forge"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/workflow/command"
	"proofmill/runner/decide"
)

// checkOf says how a pull request's head would be judged.
func (h handler) checkOf(ctx context.Context, state pullState) (run.Check, error) {
	now := state.now
	check := run.Check{Head: now.Head, Against: now.Into, Rules: now.Rules, Binding: now.ChecksAll, Untrusted: true}
	if state.Branch == "" {
		return check, nil
	}
	writer, err := h.isWriter(ctx, state.Author)
	check.Untrusted = !writer
	return check, err
}

// checkUnasked starts the check that the rules ask for, unless the pull request's merge has
// a check. It returns the latest run. A stranger's commit is judged again for another base
// or other rules once a writer has asked for that commit, and not before.
func (h handler) checkUnasked(ctx context.Context, state pullState) (run.Run, error) {
	last := state.run
	isOwn := last.ID != "" && last.Check == nil
	if !state.now.ChecksAll || isOwn || (last.ID != "" && last.AnswersFor(state.now.Merge)) {
		return last, nil
	}
	check, err := h.checkOf(ctx, state)
	if err != nil || (check.Untrusted && (last.ID == "" || last.Check.Head != check.Head)) {
		return last, err
	}
	return h.Create(ctx, h.newCheck(state, check), nil, decide.Started{})
}

// checkAsked is /proofmill check, with the commit that it names, if any.
func (h handler) checkAsked(ctx context.Context, state pullState, c decide.Commanded, commit string) error {
	switch {
	case !c.CanWrite:
		return h.sayUnowned(ctx, func(out *decide.Outbound) { out.DeclineOnce(c, "check-needs-write-access", c.By) })
	case !state.Open:
		return h.sayUnowned(ctx, func(out *decide.Outbound) { out.Decline(c, "check-no-pull", nil) })
	}
	check, err := h.checkOf(ctx, state)
	if err != nil {
		return err
	}
	if !h.means(commit, state.now, check.Untrusted) {
		return h.sayUnowned(ctx, func(out *decide.Outbound) { out.Decline(c, "check-which", state.Head) })
	}
	if last := state.run; last.ID != "" {
		if _, err := h.Apply(ctx, store.Change{Run: last.ID}, decide.Superseded{}); err != nil {
			return err
		}
		check.Fresh = last.Check.Head == check.Head && last.Grade() != ""
	}
	state.now.HasVerdict = check.Binding
	if err := h.Store.SavePull(ctx, h.repoKey(), state.now); err != nil {
		return err
	}
	r := h.newCheck(state, check)
	r.Starter = c.By
	_, err = h.Create(ctx, r, &h.task, decide.CheckAsked{Commanded: c})
	return err
}

// means reports whether the comment is about the head. A stranger could have pushed since the comment was
// written, so a comment that names no commit counts only for a head that was known before the comment.
func (h handler) means(commit string, pull run.OpenPull, untrusted bool) bool {
	if commit != "" || !untrusted {
		return strings.HasPrefix(pull.Head, commit)
	}
	if h.Comment.InReview { // it is fetched with later reviews too, so its arrival says nothing of its age
		return false
	}
	return pull.Announced == run.Polled || (pull.Announced == run.Delivered && !h.Found)
}

func (h handler) newCheck(state pullState, check run.Check) run.Run {
	r := run.New(h.Forge)
	r.Repo, r.Issue, r.Seq, r.Starter, r.Author = h.Repo, h.Number, state.run.Seq+1, state.Author, state.Author
	r.Requested, r.Check = run.CheckPipeline, &check
	r.Brief.Title, r.IssueURL, r.Pull = state.Title, state.URL, &state.Pull
	return r
}

// pressed handles a button of a check, which names only a commit.
func (h handler) pressed(ctx context.Context) error {
	if h.Number == 0 {
		return h.passToPull(ctx)
	}
	writer, err := h.isWriter(ctx, h.Actor)
	if err != nil {
		return err
	}
	state, err := h.syncPull(ctx)
	switch {
	case err != nil:
		return err
	case !writer || state.run.ID == "" || !state.Open:
		return h.finish(ctx)
	case h.Kind == forge.Rerun:
		return h.tell(ctx, state.run, decide.FollowUpAsked{FollowUp: run.FollowUp{Cause: run.Recheck, By: h.Actor}})
	}
	signOff := []command.Command{{Name: command.SignOff, Text: h.Head}}
	return h.tell(ctx, state.run, decide.Commanded{Commands: signOff, By: h.Actor, CanWrite: true, Pull: &state.now})
}

// passToPull queues the press of a button with the other events of its pull request. If several pull requests
// stand at the commit, a re-run goes to all, and a sign-off only to a run's own, whose gate has the button.
func (h handler) passToPull(ctx context.Context) error {
	pulls, err := h.Store.OpenPulls(ctx, h.repoKey(), h.Head)
	if err != nil {
		return err
	}
	candidates, err := h.Candidates(ctx, h.repoKey(), pulls...)
	var events []forge.Event
	for _, candidate := range candidates {
		if h.Kind == forge.Rerun || len(candidates) == 1 || candidate.Run.Check == nil {
			event := h.Event
			event.Number, event.Key = candidate.Pull.Number, fmt.Sprint("passed-on:", h.task.Key, ":", candidate.Pull.Number)
			events = append(events, event)
		}
	}
	if err := errors.Join(err, h.Receive(h.Forge, "", events...)); err != nil {
		return err
	}
	return h.finish(ctx)
}
