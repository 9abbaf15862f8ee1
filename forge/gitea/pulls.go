package gitea

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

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
	// The route that finds one by its branches cannot take a base with a slash.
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

func (at place) proposal(p *sdk.PullRequest) hosted.Proposal {
	proposal := hosted.Proposal{Number: int(p.Index), Author: user(p.Poster)}
	if p.Head != nil {
		proposal.Head = p.Head.Sha
	}
	if p.Head != nil && p.Head.RepoID == at.ID {
		proposal.Branch = p.Head.Name
	}
	return proposal
}

func (at place) Proposal(_ context.Context, number int) (hosted.Proposal, error) {
	found, _, err := at.client.GetPullRequest(at.owner, at.name, int64(number))
	if err != nil {
		return hosted.Proposal{}, err
	}
	return at.proposal(found), nil
}

func (at place) Proposals(context.Context) ([]hosted.Proposal, error) {
	open, err := at.openPulls()
	return hosted.Map(open, at.proposal), err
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

func (at place) Verdicts(_ context.Context, number int) ([]hosted.Verdict, error) {
	reviews, err := all(func(page sdk.ListOptions) ([]*sdk.PullReview, *sdk.Response, error) {
		return at.client.ListPullReviews(at.owner, at.name, int64(number), sdk.ListPullReviewsOptions{ListOptions: page})
	})
	slices.SortFunc(reviews, func(a, b *sdk.PullReview) int { return cmp.Compare(a.ID, b.ID) })
	return hosted.Map(reviews, func(r *sdk.PullReview) hosted.Verdict {
		return hosted.Verdict{
			ID: r.ID, Author: user(r.Reviewer), Body: r.Body, Submitted: r.Submitted,
			Requests: r.State == sdk.ReviewStateRequestChanges && !r.Dismissed, Approves: r.State == sdk.ReviewStateApproved,
			Pending: r.State == sdk.ReviewStatePending || r.State == sdk.ReviewStateRequestReview,
		}
	}), err
}

// Review reads a review; id 0 means the author's latest.
func (f *Forge) Review(ctx context.Context, ref forge.Ref, id int64, author forge.User) (forge.Review, error) {
	at, err := f.at(ctx, ref.Repo)
	if err != nil {
		return forge.Review{}, err
	}
	verdicts, err := at.Verdicts(ctx, ref.Number)
	if err != nil {
		return forge.Review{}, err
	}
	return hosted.FindReview(verdicts, id, author)
}

// RequestReview asks a person, or a team that is named "org/team", to review.
func (f *Forge) RequestReview(ctx context.Context, ref forge.Ref, reviewer string) error {
	at, err := f.at(ctx, ref.Repo)
	if err != nil {
		return err
	}
	asked := sdk.PullReviewRequestOptions{Reviewers: []string{reviewer}}
	if _, team, isTeam := strings.Cut(reviewer, "/"); isTeam {
		asked = sdk.PullReviewRequestOptions{TeamReviewers: []string{team}}
	}
	_, err = at.client.CreateReviewRequests(at.owner, at.name, int64(ref.Number), asked)
	return err
}

// Unmergeable also holds of a draft, and while Gitea is still checking.
func (at place) Unmergeable(_ context.Context, number int) (string, error) {
	found, _, err := at.client.GetPullRequest(at.owner, at.name, int64(number))
	if err != nil || found.Mergeable || found.Base == nil || found.Base.Sha == found.MergeBase {
		return "", err
	}
	return found.Base.Sha, nil
}
