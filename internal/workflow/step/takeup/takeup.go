// Package takeup continues a run from what it published, when its record does not say that it did.
//
// That happens after a restore from a backup. Only evidence that this installation
// signed, for this repository and issue, is believed.
package takeup

import (
	"context"
	"errors"
	"slices"

	"proofmill/forge"
	"proofmill/internal/evidence"
	"proofmill/internal/git"
	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/workflow/amend"
	"proofmill/internal/workflow/step"
	"proofmill/internal/workflow/survey"
	"proofmill/internal/workflow/workdir"
)

// Forge is a forge that has pull requests.
type Forge interface {
	workdir.Forge
	Issue(ctx context.Context, ref forge.Ref) (forge.Issue, error)
	Fixes(ctx context.Context, ref forge.Ref) ([]forge.Pull, error)
	Contribution(ctx context.Context, ref forge.Ref) (forge.Contribution, error)
}

// TakeUp continues a run from its published commit.
type TakeUp struct {
	*step.Visit
	Dir     *workdir.Dir
	Base    survey.Base
	Amender amend.Amender
	Store   *store.Store
	Forge   Forge
	Key     evidence.PublicKey
}

// publication is a commit of a pull request, with its evidence.
type publication struct {
	pull   forge.Contribution
	record evidence.Record
	signed []byte
}

// Do has no outcome if there is nothing to take up, and the run's own node then follows.
func (s TakeUp) Do(ctx context.Context) (run.Outcome, error) {
	pulls, err := s.ownPulls(ctx)
	if err != nil {
		return nil, err
	}
	for _, pull := range pulls {
		found, err := s.latestUnknown(ctx, pull)
		if err != nil {
			return nil, err
		}
		if found != nil && !s.isPublishing(found.record) {
			return s.adopt(ctx, *found)
		}
	}
	return nil, nil
}

// ownPulls lists the run's pull request, or else those for its issue that a run opened and no run has.
func (s TakeUp) ownPulls(ctx context.Context) (pulls []forge.Contribution, err error) {
	if s.Run.Pull != nil {
		return []forge.Contribution{{Pull: *s.Run.Pull, Branch: s.Run.Branch, Into: s.Run.Setup.BaseBranch}}, nil
	}
	fixes, err := s.Forge.Fixes(ctx, forge.Ref{Repo: s.Run.Repo, Number: s.Run.Issue})
	for _, fix := range fixes {
		owner, err := s.Store.RunAt(ctx, s.Run.RepoKey(), fix.Number)
		if store.IgnoreNotFound(err) != nil {
			return nil, err
		}
		if owner.ID != "" {
			continue
		}
		pull, err := s.Forge.Contribution(ctx, forge.Ref{Repo: s.Run.Repo, Number: fix.Number})
		if err != nil {
			return nil, err
		}
		if forge.IsRunBranch(pull.Branch) {
			pulls = append(pulls, pull)
		}
	}
	return pulls, err
}

// latestUnknown finds the newest commit of the bot's on a pull request that has evidence, and that the run does not know.
func (s TakeUp) latestUnknown(ctx context.Context, pull forge.Contribution) (*publication, error) {
	commits, err := s.newCommits(ctx, pull)
	if err != nil || len(commits) == 0 {
		return nil, err
	}
	bot, err := s.Forge.Identity(ctx, s.Run.Repo)
	if err != nil {
		return nil, err
	}
	for _, commit := range slices.Backward(commits) {
		if commit.Author != bot.Name {
			continue
		}
		signed, err := s.Dir.FetchEvidence(ctx, commit.ID)
		if err != nil {
			return nil, err
		}
		record, err := evidence.Open(signed, s.Key)
		if err == nil && record.Head == commit.ID && record.Issue == s.Run.Issue && record.Repository == s.Run.Repo.Name && len(record.Approvals) > 0 {
			return &publication{pull, record, signed}, nil
		}
	}
	return nil, nil
}

func (s TakeUp) newCommits(ctx context.Context, pull forge.Contribution) ([]git.Logged, error) {
	head, err := s.Dir.Fetch(ctx, pull.Branch)
	published := s.Run.Published()
	switch {
	case errors.Is(err, git.ErrNoBranch):
		return nil, nil
	case err != nil || slices.ContainsFunc(s.Run.Rounds, func(round run.Round) bool { return round.Head == head }):
		return nil, err
	}
	tip, err := s.Dir.Fetch(ctx, pull.Into)
	if err != nil {
		return nil, err
	}
	if published != nil {
		return s.Dir.Repo.Log(ctx, head, tip, published.Head)
	}
	return s.Dir.Repo.Log(ctx, head, tip)
}

// isPublishing is true when the run was only cut short while it published this very work. That step then finishes.
func (s TakeUp) isPublishing(record evidence.Record) bool {
	round := s.Run.Round()
	if round == nil || round.Verdict == nil {
		return false
	}
	return s.Run.Node == run.Draft || round.Verdict.Tree == record.Tree && s.Node() != nil && s.Node().Action == pipeline.Publish
}
