package workdir

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"proofmill/forge"
	"proofmill/internal/evidence"
	"proofmill/internal/git"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
)

var ErrBaseGone = errors.New("the base branch no longer exists")

func (d *Dir) mirror() git.Mirror {
	return git.Mirror{Dir: d.host.Folders.mirror(d.run.RepoKey())}
}

// Fetch returns a branch's commit on the forge.
func (d *Dir) Fetch(ctx context.Context, branch string) (string, error) {
	remote, err := d.remoteWith(ctx, git.BranchRef(branch))
	if err != nil {
		return "", err
	}
	commit, err := d.mirror().Fetch(ctx, remote, branch)
	if errors.Is(err, git.ErrNoBranch) && d.run.Setup != nil && branch == d.run.Setup.BaseBranch {
		err = errors.Join(ErrBaseGone, err)
	}
	if err != nil {
		return "", fmt.Errorf("fetch %s: %w", branch, err)
	}
	return commit, d.openRepo()
}

// downloader is a forge whose repository may be a partial clone.
type downloader interface {
	Download(ctx context.Context, repo forge.Repo, revisions ...string) error
}

// remoteWith returns where to fetch a ref, or a commit by its id, once its files are there.
func (d *Dir) remoteWith(ctx context.Context, ref string) (forge.Remote, error) {
	remote, err := d.forge.Remote(ctx, d.run.Repo, false)
	if clone, ok := d.forge.(downloader); ok && err == nil && remote.Partial != "" {
		err = clone.Download(ctx, d.run.Repo, ref)
	}
	return remote, err
}

// FetchTip returns the base branch's commit.
func (d *Dir) FetchTip(ctx context.Context) (string, error) {
	tip, err := d.Fetch(ctx, d.run.Setup.BaseBranch)
	if err == nil {
		d.Repo.Mirrored(tip)
	}
	return tip, err
}

// LookAtTip fetches the base branch, and reports whether a forced push took the round's base off it.
func (d *Dir) LookAtTip(ctx context.Context) (rewritten bool, err error) {
	round := d.run.Round()
	if round.Tip, err = d.FetchTip(ctx); err != nil {
		return false, err
	}
	kept, err := d.Repo.Reaches(ctx, round.Tip, round.Base)
	return !kept, err
}

func (d *Dir) openRepo() (err error) {
	if d.Repo != nil {
		return nil
	}
	if d.folder == nil {
		if d.folder, err = d.host.Folders.newWorkFolder(*d.run); err != nil {
			return err
		}
	}
	d.Repo, err = git.NewRepo(d.folder.repo(), d.mirror().Objects())
	return err
}

// Restore brings back the run's commits, on a worker that may never have seen its repository.
func (d *Dir) Restore(ctx context.Context) error {
	if err := d.RefreshName(ctx); err != nil || d.stored != nil {
		return err
	}
	round := d.run.Round()
	if d.run.Node != run.Follow { // at which a round has no patch yet
		d.patched = d.patchState()
	}
	if d.run.Check != nil {
		d.stored = d.objects()
		return d.FetchByID(ctx, round.Tip, round.Start)
	}
	for _, commit := range slices.Compact([]string{round.Tip, round.Base}) {
		if err := d.Obtain(ctx, commit); err != nil {
			return err
		}
	}
	pack, err := d.host.Store.OpenFile(ctx, d.run.ID, run.PackFile)
	if err == nil {
		err = d.Repo.Unpack(ctx, pack)
	}
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	d.stored = d.objects()
	return nil
}

// RefreshName asks once a lease, since the repository may have been renamed while the run waited.
func (d *Dir) RefreshName(ctx context.Context) error {
	if d.stored != nil || d.run.Local() {
		return nil
	}
	repository, err := d.forge.Repository(ctx, d.run.Repo)
	if err == nil {
		d.run.Repo = repository.Repo
	}
	return err
}

// Obtain makes sure that the mirror has a commit of the base branch's.
func (d *Dir) Obtain(ctx context.Context, commit string) error {
	// A mirror that has fetched nothing does not yet know the repository's hash.
	if d.Repo == nil && d.mirror().Holds(ctx, commit) {
		if err := d.openRepo(); err != nil {
			return err
		}
	}
	if d.Repo == nil || !d.Repo.Has(ctx, commit) {
		if _, err := d.Fetch(ctx, d.run.Setup.BaseBranch); err != nil {
			return err
		}
		if err := d.fetchRewritten(ctx, commit); err != nil {
			return err
		}
	}
	d.Repo.Mirrored(commit)
	return nil
}

// fetchRewritten asks by id for a commit that a forced push took off its branch.
func (d *Dir) fetchRewritten(ctx context.Context, commit string) error {
	if d.Repo.Has(ctx, commit) {
		return nil
	}
	remote, err := d.remoteWith(ctx, commit)
	if err == nil {
		_, err = d.mirror().FetchRef(ctx, remote, commit)
	}
	if err != nil {
		return fmt.Errorf("fetch the base commit %s: %w", commit, err)
	}
	return nil
}

// FetchByID opens the repository only afterwards, since it learns then where a shallow history ends.
func (d *Dir) FetchByID(ctx context.Context, commits ...string) error {
	for _, commit := range commits {
		if d.mirror().Holds(ctx, commit) && !d.run.Local() {
			continue
		}
		remote, err := d.remoteWith(ctx, commit)
		if err == nil {
			_, err = d.mirror().FetchRef(ctx, remote, commit)
		}
		if err != nil {
			return fmt.Errorf("fetch the commit %s: %w", commit, err)
		}
	}
	if err := d.openRepo(); err != nil {
		return err
	}
	for _, commit := range commits {
		d.Repo.Mirrored(commit)
	}
	return nil
}

func (d *Dir) Push(ctx context.Context, update git.Update) error {
	remote, err := d.forge.Remote(ctx, d.run.Repo, true)
	if err != nil {
		return err
	}
	return d.Repo.Push(ctx, remote, update)
}

// FetchEvidence returns what was pushed as a commit's evidence, unchecked, or nil if nothing was.
func (d *Dir) FetchEvidence(ctx context.Context, head string) ([]byte, error) {
	remote, err := d.forge.Remote(ctx, d.run.Repo, false)
	if err != nil {
		return nil, err
	}
	var signed []byte
	commit, err := d.mirror().FetchRef(ctx, remote, evidence.RefPrefix+head)
	if err == nil {
		signed, err = d.Repo.File(ctx, commit, evidence.File)
	}
	if errors.Is(err, git.ErrNoBranch) || errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return signed, err
}
