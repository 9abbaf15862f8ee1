package inbox

import (
	"cmp"
	"context"
	"errors"

	"proofmill/forge"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/runner/apply"
	"proofmill/runner/decide"
)

// pullState is a pull request once all that follows from its state has been stored.
type pullState struct {
	forge.Contribution
	// now is zero unless the pull request is open.
	now run.OpenPull
	// run is the pull request's run or latest check; zero if it has neither.
	run run.Run
	// orphan is set when a run opened the pull request, and no stored run says so.
	orphan bool
}

// syncPull reads the event's pull request, and brings its run, its check and its stored state into line.
// The tasks of one pull request are handled one at a time, so nothing else writes that state meanwhile.
// For an issue the result is zero.
func (h handler) syncPull(ctx context.Context) (state pullState, err error) {
	before, err := h.Store.OpenPull(ctx, h.repoKey(), h.Number)
	if store.IgnoreNotFound(err) != nil {
		return state, err
	}
	if state, err = h.readPull(ctx, before); err != nil {
		return state, err
	}
	if state.run, err = h.tellRun(ctx, state); err != nil {
		return state, err
	}
	earlierRun := state.run.ID
	if state.run, err = h.checkUnasked(ctx, state); err != nil {
		return state, err
	}
	if state.run, err = h.countApprovals(ctx, state); err != nil {
		return state, err
	}
	state.now.HasVerdict = state.Open && state.run.ID != "" && (state.run.Check == nil || state.now.ChecksAll)
	return state, h.savePull(ctx, before, earlierRun, state)
}

func (h handler) readPull(ctx context.Context, before run.OpenPull) (state pullState, err error) {
	state.Contribution, err = h.host.Contribution(ctx, h.ref())
	if errors.Is(err, forge.ErrGone) && before.Head == "" {
		return pullState{}, nil
	}
	if err != nil && !errors.Is(err, forge.ErrGone) {
		return state, err
	}
	if state.run, err = h.Store.RunAt(ctx, h.repoKey(), h.Number); store.IgnoreNotFound(err) != nil || !state.Open {
		return state, store.IgnoreNotFound(err)
	}
	self, err := h.host.Self(ctx)
	if err != nil {
		return state, err
	}
	base, err := h.readBase(ctx, watched{Forge: h.Forge, Repo: h.Repo}, h.host, state.Into)
	// A run's commit must never pass unjudged, whatever has become of the run.
	lacksRun := state.IsOwn(self) && (state.run.ID == "" || state.run.Check != nil)
	state.orphan = lacksRun && state.run.ID == ""
	state.now = run.OpenPull{
		Number: h.Number, Merge: run.Merge{Head: state.Head, Into: state.Into, Rules: base.rules}, Tip: base.tip,
		ChecksAll: base.checksAll || lacksRun, Announced: h.announced(before, state.Head),
	}
	return state, err
}

// announced says how the first event that named a head arrived, since the pull request came to stand there.
func (h handler) announced(before run.OpenPull, head string) run.Arrival {
	switch {
	case before.Head == head && before.Announced != "":
		return before.Announced
	case h.Kind != forge.PullChanged || h.Head != head:
		return ""
	case h.Found:
		return run.Polled
	}
	return run.Delivered
}

// tellRun spares the store a write when the pull request is as its run knows it, which it is after most events.
func (h handler) tellRun(ctx context.Context, state pullState) (run.Run, error) {
	r := state.run
	leftBehind := r.PullClosed || (r.Check != nil && r.Check.Past)
	if r.ID == "" || (state.Open && !leftBehind && r.AnswersFor(state.now.Merge) && !r.NeedsRetest(state.now.Tip)) {
		return r, nil
	}
	if r.Check != nil && !r.Active() && !r.AwaitsJudgement() && r.Retest.Due.IsZero() && !r.AnswersFor(state.now.Merge) {
		return r, nil
	}
	return h.Apply(ctx, store.Change{Run: r.ID}, decide.PullSeen{Pull: state.Pull, Now: state.now})
}

// savePull has the required check worked out again on the commits that the pull request has left and come to.
func (h handler) savePull(ctx context.Context, before run.OpenPull, earlierRun string, state pullState) error {
	now := state.now
	if now == before {
		return nil
	}
	// These writes take their turn with the run's own, or both could find the check missing and make it twice.
	out := decide.WithoutRun(h.Forge, forge.Ref{Repo: h.Repo, Number: cmp.Or(state.run.Issue, h.Number)}, h.Setting())
	// A run that has just opened the pull request reports on it in a moment.
	justOpened := state.orphan && before.Head == ""
	if now.Head != "" && !justOpened && (now.Merge != before.Merge || now.ChecksAll != before.ChecksAll) {
		out.UpdateRequiredCheck(h.Number, now.Head)
	}
	if before.Head != "" && before.Head != now.Head {
		out.UpdateLeftCommit(h.Number, before.Head, earlierRun)
	}
	writes, err := apply.Tasks(out)
	if err != nil {
		return err
	}
	// Later changes to the pull request must be found, even if no delivery tells of them.
	if before.Head == "" {
		if err := h.Watch(ctx, h.Forge, h.Repo); err != nil {
			return err
		}
	}
	now.Number = h.Number
	return h.Store.SavePull(ctx, h.repoKey(), now, writes...)
}

// awaitRun puts off an event on a run's pull request while no stored run has that pull request: the forge can be quicker
// than the worker that opened it, and after a restore the issue's run must first take it up.
func (h handler) awaitRun(ctx context.Context, branch string) (postponed bool, err error) {
	const briefly, whileAtWork = 3, 90
	r, err := h.Store.RunAt(ctx, h.repoKey(), forge.IssueOfBranch(branch))
	if store.IgnoreNotFound(err) != nil {
		return false, err
	}
	h.task.Failures++
	if h.task.Failures > briefly && (r.State != run.Running || h.task.Failures > whileAtWork) {
		return false, nil
	}
	return true, h.Store.Postpone(ctx, h.task, decide.Backoff(min(h.task.Failures, 5)))
}
