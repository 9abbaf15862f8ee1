package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"proofmill/forge"
	"proofmill/forge/hosted"
	"proofmill/internal/text/usertext"
)

const maxTitle = 255

func pull(p *gh.PullRequest) forge.Pull {
	result := forge.Pull{Number: p.GetNumber(), URL: p.GetHTMLURL(), Head: p.GetHead().GetSHA(), Open: p.GetState() == "open"}
	// Before a merge, merge_commit_sha names a trial merge.
	if p.GetMerged() || !p.GetMergedAt().IsZero() {
		result.MergeCommit = cmp.Or(p.GetMergeCommitSHA(), result.Head)
	}
	return result
}

// OpenPull opens a pull request, or returns the one that the branch already has.
func (f *Forge) OpenPull(ctx context.Context, repo forge.Repo, proposal forge.Proposal) (forge.Pull, error) {
	at, err := f.at(ctx, repo)
	if err != nil {
		return forge.Pull{}, err
	}
	// Looking first also finds a pull request that was closed since a lost answer, which GitHub
	// would let us open again.
	if found, err := at.pullFrom(ctx, proposal.Branch); err != nil || found != nil {
		return pull(found), err
	}
	asked := gh.NewPullRequest{
		Title: new(usertext.Clip(proposal.Title, maxTitle)), Head: &proposal.Branch, Base: &proposal.Base, Body: new(hosted.Body(proposal.Body)),
	}
	if proposal.Draft {
		asked.Draft = new(true)
	}
	opened, _, err := at.client.PullRequests.Create(ctx, at.owner, at.name, &asked)
	if !hosted.Refused(err, http.StatusUnprocessableEntity) {
		return pull(opened), err
	}
	if found, err := at.pullFrom(ctx, proposal.Branch); err != nil || found != nil {
		return pull(found), err
	}
	if proposal.Draft { // not every plan of GitHub's has drafts
		proposal.Draft = false
		return f.OpenPull(ctx, repo, proposal)
	}
	return forge.Pull{}, err
}

// RequestReview asks a person, or a team that is named "org/team", to review.
func (f *Forge) RequestReview(ctx context.Context, ref forge.Ref, reviewer string) error {
	at, err := f.at(ctx, ref.Repo)
	if err != nil {
		return err
	}
	asked := gh.ReviewersRequest{Reviewers: []string{reviewer}}
	if _, team, isTeam := strings.Cut(reviewer, "/"); isTeam {
		asked = gh.ReviewersRequest{TeamReviewers: []string{team}}
	}
	_, _, err = at.client.PullRequests.RequestReviewers(ctx, at.owner, at.name, ref.Number, asked)
	if len(asked.TeamReviewers) > 0 && hosted.Refused(err, http.StatusUnprocessableEntity) {
		return fmt.Errorf("%w; to ask a team, the App needs the permission members: read", err)
	}
	return err
}

func (at place) pullFrom(ctx context.Context, branch string) (*gh.PullRequest, error) {
	found, _, err := at.client.PullRequests.List(ctx, at.owner, at.name, &gh.PullRequestListOptions{State: "all", Head: at.owner + ":" + branch})
	for _, candidate := range found {
		if candidate.GetHead().GetRef() == branch {
			return candidate, nil
		}
	}
	return nil, err
}

// EditPull replaces a pull request's body.
func (f *Forge) EditPull(ctx context.Context, ref forge.Ref, body string) error {
	at, err := f.at(ctx, ref.Repo)
	if err == nil {
		_, _, err = at.client.PullRequests.Edit(ctx, at.owner, at.name, ref.Number, &gh.PullRequest{Body: new(hosted.Body(body))})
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

func (at place) Pull(ctx context.Context, number int) (forge.Pull, error) {
	found, _, err := at.client.PullRequests.Get(ctx, at.owner, at.name, number)
	return pull(found), err
}

func (at place) Verdicts(ctx context.Context, number int) ([]hosted.Verdict, error) {
	reviews, err := all(func(page gh.ListOptions) ([]*gh.PullRequestReview, *gh.Response, error) {
		return at.client.PullRequests.ListReviews(ctx, at.owner, at.name, number, &page)
	})
	return hosted.Map(reviews, func(r *gh.PullRequestReview) hosted.Verdict {
		return hosted.Verdict{
			ID: r.GetID(), Author: user(r.User), Body: r.GetBody(), Submitted: r.GetSubmittedAt().Time,
			Requests: r.GetState() == "CHANGES_REQUESTED", Approves: r.GetState() == "APPROVED", Pending: r.GetState() == "PENDING",
			Dismissed: r.GetState() == "DISMISSED", Head: r.GetCommitID(),
		}
	}), err
}

// Approvals lists the approving reviews that stand.
func (f *Forge) Approvals(ctx context.Context, ref forge.Ref) ([]forge.Approval, error) {
	at, err := f.at(ctx, ref.Repo)
	if err != nil {
		return nil, err
	}
	verdicts, err := at.Verdicts(ctx, ref.Number)
	return hosted.Approvals(verdicts), err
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
