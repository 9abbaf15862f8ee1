package gitea

import (
	"cmp"
	"context"
	"net/http"

	sdk "code.gitea.io/sdk/gitea"

	"proofmill/forge"
	"proofmill/forge/hosted"
	"proofmill/internal/text/usertext"
)

const maxTitle = 255

func pull(p *sdk.PullRequest, _ *sdk.Response, err error) (forge.Pull, error) {
	if err != nil {
		return forge.Pull{}, err
	}
	result := forge.Pull{Number: int(p.Index), URL: p.HTMLURL, Open: p.State == sdk.StateOpen}
	if p.Head != nil {
		result.Head = p.Head.Sha
	}
	if p.HasMerged && p.MergedCommitID != nil {
		result.MergeCommit = *p.MergedCommitID
	}
	return result, nil
}

// OpenPull opens a pull request, or returns the open one that the branch already has.
func (f *Forge) OpenPull(ctx context.Context, repo forge.Repo, proposal forge.Proposal) (forge.Pull, error) {
	at, err := f.at(ctx, repo)
	if err != nil {
		return forge.Pull{}, err
	}
	if proposal.Draft { // Gitea knows a draft by its title
		proposal.Title = "WIP: " + proposal.Title
	}
	opened, refusal := pull(at.client.CreatePullRequest(at.owner, at.name, sdk.CreatePullRequestOption{
		Title: usertext.Clip(proposal.Title, maxTitle), Head: proposal.Branch, Base: proposal.Base, Body: hosted.Body(proposal.Body),
	}))
	if !hosted.Refused(refusal, http.StatusConflict) {
		return opened, refusal
	}
	// The route that finds a pull request by its branches cannot take a base with a slash.
	open, err := at.openPulls()
	for _, p := range open {
		if p.Head != nil && p.Head.Name == proposal.Branch && p.Head.RepoID == at.ID {
			return pull(p, nil, nil)
		}
	}
	return forge.Pull{}, cmp.Or(err, refusal)
}

func (at place) openPulls() ([]*sdk.PullRequest, error) {
	return all(func(page sdk.ListOptions) ([]*sdk.PullRequest, *sdk.Response, error) {
		return at.client.ListRepoPullRequests(at.owner, at.name, sdk.ListPullRequestsOptions{ListOptions: page, State: sdk.StateOpen})
	})
}

func (at place) OpenPulls(context.Context) ([]forge.Pull, error) {
	open, err := at.openPulls()
	return hosted.Map(open, func(p *sdk.PullRequest) forge.Pull {
		listed, _ := pull(p, nil, nil)
		return listed
	}), err
}

// EditPull replaces a pull request's body.
func (f *Forge) EditPull(ctx context.Context, ref forge.Ref, body string) error {
	at, err := f.at(ctx, ref.Repo)
	if err == nil {
		_, _, err = at.client.EditPullRequest(at.owner, at.name, int64(ref.Number), sdk.EditPullRequestOption{Body: new(hosted.Body(body))})
	}
	return err
}

// Pull reads a pull request.
func (f *Forge) Pull(ctx context.Context, ref forge.Ref) (forge.Pull, error) {
	at, err := f.at(ctx, ref.Repo)
	if err != nil {
		return forge.Pull{}, err
	}
	return at.Pull(ctx, ref.Number)
}

func (at place) Pull(_ context.Context, number int) (forge.Pull, error) {
	return pull(at.client.GetPullRequest(at.owner, at.name, int64(number)))
}
