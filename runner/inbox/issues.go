package inbox

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"proofmill/forge"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/workflow/command"
	"proofmill/runner/decide"
)

// issueChanged goes by the issue as it now stands, so the order and number of its events do not matter.
func (h handler) issueChanged(ctx context.Context) error {
	r, err := h.Store.RunAt(ctx, h.repoKey(), h.Number)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	issue, withdrawn, err := h.wantedIssue(ctx)
	if err != nil {
		return err
	}
	if withdrawn == "" {
		if r.Withdrawn != "" {
			if r, err = h.Apply(ctx, store.Change{Run: r.ID}, decide.IssueSeen{}); err != nil {
				return err
			}
		}
		return h.labelled(ctx, r, issue)
	}
	if err := h.Store.Unblock(ctx, h.repoKey()); err != nil {
		return err
	}
	if r.Issue != h.Number || r.Withdrawn == withdrawn || r.Merged != "" {
		return h.finish(ctx)
	}
	if r.Pull != nil { // a merge closes the issue, and its own event may come later
		seen, err := h.host.Contribution(ctx, forge.Ref{Repo: h.Repo, Number: r.Pull.Number})
		if err != nil && !errors.Is(err, forge.ErrGone) {
			return err
		}
		if seen.MergeCommit != "" {
			return h.tell(ctx, r, decide.PullSeen{Pull: seen.Pull})
		}
	}
	return h.tell(ctx, r, decide.IssueSeen{Withdrawn: withdrawn})
}

// wantedIssue also says why the issue should have no run, if that is so.
func (h handler) wantedIssue(ctx context.Context) (forge.Issue, run.Withdrawal, error) {
	issue, err := h.host.Issue(ctx, h.ref())
	switch {
	case errors.Is(err, forge.ErrGone):
		return issue, run.IssueGone, nil
	case !issue.Open:
		return issue, run.IssueClosed, err
	case !slices.ContainsFunc(issue.Labels, isOurs):
		return issue, run.Unlabelled, err
	}
	return issue, "", err
}

func isOurs(label string) bool {
	_, ours := forge.ParseLabel(label)
	return ours
}

func (h handler) labelled(ctx context.Context, r run.Run, issue forge.Issue) error {
	all, err := h.host.Labellings(ctx, h.ref())
	if err != nil {
		return err
	}
	standing := standingLabellings(issue, all)
	if len(standing) == 0 {
		return errors.New("the issue's timeline does not yet say who set the label")
	}
	var byWriters []forge.Labelling
	for _, labelling := range standing {
		if labelling.ID <= r.Labelling && r.Active() {
			continue
		}
		writer, err := h.isWriter(ctx, labelling.Actor)
		if err != nil {
			return err
		}
		if writer {
			byWriters = append(byWriters, labelling)
		}
	}
	return h.startOrRelabel(ctx, r, issue, byWriters)
}

// standingLabellings lists, oldest first, the last time that each of our labels on the issue was set.
func standingLabellings(issue forge.Issue, all []forge.Labelling) (standing []forge.Labelling) {
	for _, labelling := range all {
		if isOurs(labelling.Label) && slices.Contains(issue.Labels, labelling.Label) {
			standing = append(slices.DeleteFunc(standing, func(l forge.Labelling) bool { return l.Label == labelling.Label }), labelling)
		}
	}
	return standing
}

func (h handler) startOrRelabel(ctx context.Context, r run.Run, issue forge.Issue, byWriters []forge.Labelling) error {
	if len(byWriters) == 0 && r.ID == "" {
		return h.sayUnowned(ctx, func(out *decide.Outbound) {
			out.Comment(fmt.Sprintf("label %s/%d", h.repoKey(), h.Number), h.Number, "label-needs-write-access", nil)
		})
	}
	var latest forge.Labelling
	var picked string
	for _, latest = range byWriters {
		if name, _ := forge.ParseLabel(latest.Label); name != "" {
			picked = name
		}
	}
	switch {
	case latest.ID <= r.Labelling:
		return h.finish(ctx)
	case r.Active():
		return h.tell(ctx, r, decide.Relabelled{ID: latest.ID, Pipeline: picked})
	}
	return h.start(ctx, r.Seq+1, issue, latest, picked)
}

func (h handler) start(ctx context.Context, seq int, issue forge.Issue, labelling forge.Labelling, pipeline string) error {
	r := run.New(h.Forge)
	r.Repo, r.Issue, r.Seq, r.Labelling, r.Starter, r.Requested = h.Repo, h.Number, seq, labelling.ID, labelling.Actor, pipeline
	r.Brief.Title = issue.Title // for lists, until a worker reads the brief
	queued, err := h.Queued(ctx, h.repoKey())
	if err != nil {
		return err
	}
	// What is said on this issue from now on must be found, even if no delivery tells of it.
	if err := h.Watch(ctx, h.Forge, h.Repo); err != nil {
		return err
	}
	_, err = h.Create(ctx, r, &h.task, decide.Started{Queued: queued})
	return err
}

// commandWithoutRun lets a writer start an issue that somebody else labelled.
func (h handler) commandWithoutRun(ctx context.Context, c decide.Commanded, onPull bool) error {
	if onPull {
		return h.sayUnowned(ctx, func(out *decide.Outbound) { out.AnswerUnchecked(c) })
	}
	asked := c.Commands[len(c.Commands)-1].Name
	if asked == command.Retry && c.CanWrite {
		issue, unwanted, err := h.wantedIssue(ctx)
		if err != nil {
			return err
		}
		if unwanted == "" {
			return h.startFor(ctx, c.By, issue)
		}
	}
	return h.sayUnowned(ctx, func(out *decide.Outbound) {
		if asked == command.Help {
			out.Inform(c, "help")
		} else if c.CanWrite {
			out.Reply(c, "no-run", nil)
		}
	})
}

func (h handler) startFor(ctx context.Context, writer forge.User, issue forge.Issue) error {
	all, err := h.host.Labellings(ctx, h.ref())
	if err != nil {
		return err
	}
	standing := standingLabellings(issue, all)
	for i := range standing {
		standing[i].Actor = writer
	}
	return h.startOrRelabel(ctx, run.Run{}, issue, standing)
}
