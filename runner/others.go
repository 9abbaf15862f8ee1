package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"proofmill/forge"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/workflow/render"
)

// queueing is a forge that has merge queues.
type queueing interface {
	QueueEntry(ctx context.Context, event forge.Event) (forge.QueueEntry, error)
}

// proposed has somebody else's pull request judged where the repository asks for that, and otherwise lets it past a rule that requires our check.
func (h handler) proposed(ctx context.Context) error {
	self, err := h.host.Self(ctx)
	if err != nil {
		return err
	}
	if h.IsOwnPull(self) {
		return h.finish(ctx)
	}
	if taken, err := h.checkProposed(ctx); taken || err != nil {
		return err
	}
	return h.sayUnowned(ctx, func(d *decision) { d.write("waive "+h.repoKey()+"/"+h.Head, write{Waive: h.Head}) })
}

// waive passes a commit that is none of ours. A check belongs to a commit, and
// not to a pull request, so anyone could otherwise open one to cover a refusal.
func (rn *Runner) waive(ctx context.Context, host Hosted, owed write, again bool) error {
	repoKey, head := run.RepoKey(owed.Forge, owed.Repo), owed.Waive
	awaited, err := rn.awaitsVerdict(ctx, host, owed)
	if err != nil || awaited {
		return err
	}
	_, err = rn.store.RunThatJudged(ctx, repoKey, head)
	switch {
	case errors.Is(err, store.ErrNotFound):
		err = putWaiver(ctx, host, owed)
	case !again:
		return err
	}
	if err != nil {
		return err
	}
	// The gates may have reported while that was on its way, or an earlier try was. Theirs must be the last word.
	summary, judged, err := rn.verdictOn(ctx, repoKey, head)
	if err != nil || !judged {
		return err
	}
	summary.Key += "/again"
	return host.PutCheck(ctx, owed.Repo, summary, true)
}

func putWaiver(ctx context.Context, host Hosted, owed write) error {
	checked, err := host.HasCheck(ctx, owed.Repo, owed.Waive, forge.CheckPrefix)
	if err != nil || checked {
		return err
	}
	waiver, err := render.Waiver(owed.Waive)
	if err != nil {
		return err
	}
	return host.PutCheck(ctx, owed.Repo, waiver, false)
}

// awaitsVerdict reports whether a commit is the head of a pull request whose gates are still at work.
func (rn *Runner) awaitsVerdict(ctx context.Context, host Hosted, owed write) (bool, error) {
	numbers, err := rn.store.PullsAtWork(ctx, run.RepoKey(owed.Forge, owed.Repo))
	for _, number := range numbers {
		pull, err := host.Pull(ctx, forge.Ref{Repo: owed.Repo, Number: number})
		if err != nil && !errors.Is(err, forge.ErrGone) {
			return false, err
		}
		if pull.Open && pull.Head == owed.Waive {
			return true, nil
		}
	}
	return false, err
}

// verdictOn returns the summary check that a commit has earned, if any gates have reported on it.
func (rn *Runner) verdictOn(ctx context.Context, repoKey, head string) (summary forge.Check, judged bool, err error) {
	r, err := rn.store.RunThatJudged(ctx, repoKey, head)
	if errors.Is(err, store.ErrNotFound) {
		return summary, false, nil
	}
	if err != nil {
		return summary, false, err
	}
	checks, err := rn.tools.Site.View(r).ChecksOn(head)
	if err != nil || len(checks) == 0 {
		return summary, false, err
	}
	return checks[len(checks)-1], true, nil
}

// queuedForMerge judges nothing. It passes an entry unless that holds a commit which the gates did not.
func (h handler) queuedForMerge(ctx context.Context) error {
	queue, ok := h.host.(queueing)
	if !ok {
		return h.finish(ctx)
	}
	heads, err := h.headsIn(ctx, queue)
	if err != nil {
		return err
	}
	pull, err := h.host.Contribution(ctx, h.ref())
	if err != nil {
		return err
	}
	required, err := h.checksAll(ctx, pull.Into)
	if err != nil {
		return err
	}
	var refused []string
	for _, head := range heads {
		summary, judged, err := h.verdictOn(ctx, h.repoKey(), head)
		if err != nil {
			return err
		}
		if (judged || required) && summary.Conclusion != forge.Success && !slices.Contains(refused, head) {
			refused = append(refused, head)
		}
	}
	check, err := render.QueueCheck(h.Head, refused, required)
	if err != nil {
		return err
	}
	return h.sayUnowned(ctx, func(d *decision) { d.write("queue "+h.repoKey()+"/"+h.Head, write{Check: &check}) })
}

// headsIn lists the commits whose verdicts count for an entry: its pull requests' heads, and
// any other that is a run's latest. An earlier one was mended by the commits after it.
func (h handler) headsIn(ctx context.Context, queue queueing) (heads []string, err error) {
	entry, err := queue.QueueEntry(ctx, h.Event)
	if err != nil {
		return nil, err
	}
	for _, number := range entry.Pulls {
		head, err := h.judgedHead(ctx, number)
		if err != nil {
			return nil, err
		}
		heads = append(heads, head)
	}
	for _, commit := range entry.Commits {
		_, err := h.store.RunOfHead(ctx, h.repoKey(), commit)
		if err == nil {
			heads = append(heads, commit)
		} else if !errors.Is(err, store.ErrNotFound) {
			return nil, err
		}
	}
	return heads, nil
}

// judgedHead fails, so as to be asked again, for a pull request whose head the gates have yet to report on.
func (h handler) judgedHead(ctx context.Context, number int) (string, error) {
	pull, err := h.host.Pull(ctx, forge.Ref{Repo: h.Repo, Number: number})
	if err != nil {
		return "", err
	}
	r, err := h.store.RunAt(ctx, h.repoKey(), number)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return pull.Head, nil
	case err == nil && r.Inspection != nil && (!r.Active() || r.Grade() != "" || !r.Binds()):
	case err == nil && (r.Published() == nil || r.Published().Head != pull.Head):
		return "", fmt.Errorf("the gates have not yet reported on pull request %d", number)
	}
	return pull.Head, err
}
