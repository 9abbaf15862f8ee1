package github

import (
	"context"

	gh "github.com/google/go-github/v62/github"

	"proofmill/forge"
)

// Contribution reads anybody's pull request.
func (f *Forge) Contribution(ctx context.Context, ref forge.Ref) (forge.Contribution, error) {
	at, err := f.at(ctx, ref.Repo)
	if err != nil {
		return forge.Contribution{}, err
	}
	p, _, err := at.client.PullRequests.Get(ctx, at.owner, at.name, ref.Number)
	return forge.Contribution{
		Pull: pull(p), Title: p.GetTitle(), Into: p.GetBase().GetRef(), Author: user(p.GetUser()), FromFork: p.GetHead().GetRepo().GetID() != at.ID,
	}, err
}

// File reads a small file of a branch.
func (f *Forge) File(ctx context.Context, repo forge.Repo, branch, path string) ([]byte, error) {
	at, err := f.at(ctx, repo)
	if err != nil {
		return nil, err
	}
	file, _, _, err := at.client.Repositories.GetContents(ctx, at.owner, at.name, path, &gh.RepositoryContentGetOptions{Ref: "refs/heads/" + branch})
	if err != nil || file == nil { // a folder has no content
		return nil, err
	}
	content, err := file.GetContent()
	return []byte(content), err
}
