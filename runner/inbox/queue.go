package inbox

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"proofmill/forge"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/workflow/render"
	"proofmill/runner/decide"
)

// queueing is a forge that has merge queues.
type queueing interface {
	QueueEntry(ctx context.Context, event forge.Event) (forge.QueueEntry, error)
}

// queuedForMerge judges nothing. It passes an entry unless that holds a commit whose required check does not pass.
func (h handler) queuedForMerge(ctx context.Context) error {
	queue, ok := h.host.(queueing)
	if !ok {
		return h.finish(ctx)
	}
	entry, err := queue.QueueEntry(ctx, h.Event)
	if err != nil {
		return err
	}
	checks, err := h.runsChecks(ctx, entry.Commits)
	if err != nil {
		return err
	}
	allJudged := true
	for _, number := range entry.Pulls {
		check, pull, err := h.queuedPullsCheck(ctx, number)
		if err != nil {
			return err
		}
		checks, allJudged = append(checks, check), allJudged && pull.ChecksAll
	}
	var refused []string
	for _, check := range checks {
		if check.Conclusion != forge.Success && !slices.Contains(refused, check.Head) {
			refused = append(refused, check.Head)
		}
	}
	check, err := render.QueueCheck(h.Head, refused, allJudged)
	if err != nil {
		return err
	}
	return h.sayUnowned(ctx, func(out *decide.Outbound) { out.Check(check) })
}

// runsChecks returns the checks of the commits that are a run's latest. An earlier commit was fixed by those after it.
func (h handler) runsChecks(ctx context.Context, commits []string) (checks []forge.CheckRun, err error) {
	for _, commit := range commits {
		r, err := h.Store.RunOfHead(ctx, h.repoKey(), commit)
		if store.IgnoreNotFound(err) != nil {
			return nil, err
		}
		if r.ID == "" || r.Check != nil { // a check answers only for its own pull request
			continue
		}
		check, err := h.Site.View(r).OwnCheck()
		if err != nil {
			return nil, err
		}
		checks = append(checks, check)
	}
	return checks, nil
}

// queuedPullsCheck fails, so as to be asked again, while the pull request is yet to be seen as it stands, or its gates are at work.
func (h handler) queuedPullsCheck(ctx context.Context, number int) (check forge.CheckRun, pull run.OpenPull, err error) {
	seen, err := h.host.Contribution(ctx, forge.Ref{Repo: h.Repo, Number: number})
	if err != nil || !seen.Open { // it was merged meanwhile, or has left the queue
		return forge.CheckRun{Conclusion: forge.Success}, pull, err
	}
	if pull, err = h.Store.OpenPull(ctx, h.repoKey(), number); store.IgnoreNotFound(err) != nil {
		return check, pull, err
	}
	notYet := fmt.Errorf("the gates have not yet reported on pull request %d", number)
	if pull.Head != seen.Head || pull.Into != seen.Into {
		return check, pull, errors.Join(notYet, h.Receive(h.Forge, "", forge.Event{Kind: forge.PullChanged, Repo: h.Repo, Number: number}))
	}
	candidates, err := h.Candidates(ctx, h.repoKey(), pull)
	if err != nil {
		return check, pull, err
	}
	if check, err = h.Site.RequiredCheck(candidates); check.Conclusion == forge.Pending && candidates[0].Run.State == run.Running {
		err = notYet
	}
	return check, pull, err
}
