package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	gh "github.com/google/go-github/v62/github"

	"proofmill/forge"
	"proofmill/forge/hosted"
)

// stackedPull has a field that is newer than go-github.
type stackedPull struct {
	gh.PullRequest
	Stack struct {
		Base struct{ Ref string }
	}
}

// Contribution reads anybody's pull request.
func (f *Forge) Contribution(ctx context.Context, ref forge.Ref) (forge.Contribution, error) {
	at, err := f.at(ctx, ref.Repo)
	if err != nil {
		return forge.Contribution{}, err
	}
	var p stackedPull
	req, err := at.client.NewRequest(http.MethodGet, fmt.Sprintf("repos/%s/pulls/%d", at.Name, ref.Number), nil)
	if err == nil {
		_, err = at.client.Do(ctx, req, &p)
	}
	found := forge.Contribution{Pull: pull(&p.PullRequest), Title: p.GetTitle(), Into: cmp.Or(p.Stack.Base.Ref, p.GetBase().GetRef()), Author: user(p.GetUser())}
	if p.GetHead().GetRepo().GetID() == at.ID {
		found.Branch = p.GetHead().GetRef()
	}
	return found, err
}

func (at place) OpenPulls(ctx context.Context) ([]forge.Pull, error) {
	open, err := all(func(page gh.ListOptions) ([]*gh.PullRequest, *gh.Response, error) {
		return at.client.PullRequests.List(ctx, at.owner, at.name, &gh.PullRequestListOptions{State: "open", ListOptions: page})
	})
	return hosted.Map(open, pull), err
}

// Tip reads a branch's commit.
func (f *Forge) Tip(ctx context.Context, repo forge.Repo, branch string) (string, error) {
	at, err := f.at(ctx, repo)
	if err != nil {
		return "", err
	}
	ref, _, err := at.client.Git.GetRef(hosted.Repeated(ctx), at.owner, at.name, "refs/heads/"+branch)
	return ref.GetObject().GetSHA(), err
}

// EntryID reads git's id for a file or folder at a commit's root; "" if there is none.
func (f *Forge) EntryID(ctx context.Context, repo forge.Repo, commit, name string) (string, error) {
	at, err := f.at(ctx, repo)
	if err != nil {
		return "", err
	}
	tree, _, err := at.client.Git.GetTree(ctx, at.owner, at.name, commit, false)
	if err != nil {
		return "", err
	}
	for _, entry := range tree.Entries {
		if entry.GetPath() == name {
			return entry.GetSHA(), nil
		}
	}
	return "", nil
}

// File reads a small file of a commit.
func (f *Forge) File(ctx context.Context, repo forge.Repo, commit, path string) ([]byte, error) {
	at, err := f.at(ctx, repo)
	if err != nil {
		return nil, err
	}
	file, _, _, err := at.client.Repositories.GetContents(ctx, at.owner, at.name, path, &gh.RepositoryContentGetOptions{Ref: commit})
	if err != nil || file == nil { // a folder has no content
		return nil, err
	}
	content, err := file.GetContent()
	return []byte(content), err
}
