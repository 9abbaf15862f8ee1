package outbox

import (
	"context"
	"errors"
	"fmt"

	"proofmill/forge"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/runner/decide"
)

// maxRewrites bounds how often one task writes a check whose verdict keeps changing, before it is put off.
const maxRewrites = 5

// deliverRequired is the only writer of the required check on a pull request's head.
func (o Outbox) deliverRequired(ctx context.Context, host Forge, owed decide.Write) error {
	pull, err := o.Store.OpenPull(ctx, run.RepoKey(owed.Forge, owed.Repo), owed.Number)
	if store.IgnoreNotFound(err) != nil {
		return err
	}
	if pull.Head != "" && pull.Head != owed.Required {
		if err := o.updateRequired(ctx, host, owed, pull.Head); err != nil {
			return awaitCommit(err)
		}
	}
	if err = o.updateRequired(ctx, host, owed, owed.Required); pull.Head == owed.Required {
		return awaitCommit(err)
	}
	return err
}

// awaitCommit keeps an open pull request's head from counting as deleted, which would drop the write.
// Gitea shows a fork's new head a moment before the base repository has the commit.
func awaitCommit(err error) error {
	if errors.Is(err, forge.ErrGone) {
		return errors.New("the forge does not have the pull request's head yet: " + err.Error())
	}
	return err
}

// updateRequired looks again after each write. The tasks of two pull requests with one head
// can overtake each other, and whichever writes last must leave the latest verdict.
func (o Outbox) updateRequired(ctx context.Context, host Forge, owed decide.Write, head string) error {
	var written string
	for range maxRewrites {
		check, err := o.requiredCheck(ctx, owed, head)
		if err != nil || check.Key == written || check.Key == "" {
			return err
		}
		if err := host.PutCheck(ctx, owed.Repo, check, true); err != nil {
			return err
		}
		written = check.Key
	}
	return &forge.UnavailableError{Cause: fmt.Errorf("the verdict on %.12s keeps changing", head)}
}

// requiredCheck has no key if there is nothing to say of the commit.
func (o Outbox) requiredCheck(ctx context.Context, owed decide.Write, head string) (forge.CheckRun, error) {
	repoKey := run.RepoKey(owed.Forge, owed.Repo)
	pulls, err := o.Store.OpenPulls(ctx, repoKey, head)
	if err != nil {
		return forge.CheckRun{}, err
	}
	if len(pulls) > 0 {
		candidates, err := o.Candidates(ctx, repoKey, pulls...)
		if err != nil {
			return forge.CheckRun{}, err
		}
		return o.Site.RequiredCheck(candidates)
	}
	if owed.Run == "" {
		return forge.CheckRun{}, nil
	}
	// No pull request is known to stand at the commit: it has just been pushed, or was left behind.
	r, err := o.Store.Run(ctx, owed.Run)
	if err != nil || !r.Binds() || (r.Check == nil && r.Published() == nil) {
		return forge.CheckRun{}, err
	}
	check, err := o.Site.View(r).OwnCheck()
	if check.Head != head {
		return forge.CheckRun{}, err
	}
	return check, err
}
