package gitea

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"proofmill/forge"
)

// Contribution reads anybody's pull request.
func (f *Forge) Contribution(ctx context.Context, ref forge.Ref) (found forge.Contribution, err error) {
	at, err := f.at(ctx, ref.Repo)
	if err != nil {
		return found, err
	}
	p, _, err := at.client.GetPullRequest(at.owner, at.name, int64(ref.Number))
	found.Pull, err = pull(p, nil, err)
	if err != nil {
		return found, err
	}
	found.Title, found.Author = p.Title, user(p.Poster)
	if p.Head != nil && p.Head.RepoID == at.ID {
		found.Branch = p.Head.Name
	}
	if p.Base != nil {
		found.Into = p.Base.Ref
	}
	return found, nil
}

// Tip reads a branch's commit.
func (f *Forge) Tip(ctx context.Context, repo forge.Repo, branch string) (string, error) {
	at, err := f.at(ctx, repo)
	if err != nil {
		return "", err
	}
	found, _, err := at.client.GetRepoBranch(at.owner, at.name, branch)
	if err != nil || found.Commit == nil {
		return "", cmp.Or(err, forge.ErrGone)
	}
	return found.Commit.ID, nil
}

// EntryID reads git's id for a file or folder at a commit's root; "" if there is none.
func (f *Forge) EntryID(ctx context.Context, repo forge.Repo, commit, name string) (string, error) {
	at, err := f.at(ctx, repo)
	if err != nil {
		return "", err
	}
	type entry struct{ Path, SHA string }
	for page, more := 1, true; more; page++ {
		var tree struct {
			Tree      []entry
			Truncated bool
		}
		if err := f.get(ctx, fmt.Sprintf("repos/%s/git/trees/%s?page=%d", at.Name, commit, page), &tree); err != nil {
			return "", err
		}
		if i := slices.IndexFunc(tree.Tree, func(e entry) bool { return e.Path == name }); i >= 0 {
			return tree.Tree[i].SHA, nil
		}
		more = tree.Truncated && len(tree.Tree) > 0
	}
	return "", nil
}

// File reads a small file of a commit.
func (f *Forge) File(ctx context.Context, repo forge.Repo, commit, path string) ([]byte, error) {
	at, err := f.at(ctx, repo)
	if err != nil {
		return nil, err
	}
	content, _, err := at.client.GetFile(at.owner, at.name, commit, path)
	return content, err
}
