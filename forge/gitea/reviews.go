package gitea

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"proofmill/forge"
	"proofmill/forge/hosted"

	sdk "code.gitea.io/sdk/gitea"
)

func (at place) Verdicts(ctx context.Context, number int) ([]hosted.Verdict, error) {
	reviews, err := all(func(page sdk.ListOptions) ([]*sdk.PullReview, *sdk.Response, error) {
		return at.client.ListPullReviews(at.owner, at.name, int64(number), sdk.ListPullReviewsOptions{ListOptions: page})
	})
	if err != nil || len(reviews) == 0 {
		return nil, err
	}
	submitted, err := at.submissions(ctx, number)
	slices.SortFunc(reviews, func(a, b *sdk.PullReview) int { return cmp.Compare(a.ID, b.ID) })
	return hosted.Map(reviews, func(r *sdk.PullReview) hosted.Verdict {
		return hosted.Verdict{
			ID: r.ID, Author: user(r.Reviewer), Body: r.Body, Submitted: cmp.Or(submitted[r.ID], r.Submitted),
			Requests: r.State == sdk.ReviewStateRequestChanges && !r.Dismissed, Approves: r.State == sdk.ReviewStateApproved,
			Pending:   r.State == sdk.ReviewStatePending || r.State == sdk.ReviewStateRequestReview,
			Dismissed: r.Dismissed, Head: r.CommitID,
		}
	}), err
}

// submissions reads from the timeline when each review was submitted.
// A review's own submitted_at is when it was started, which may be hours earlier.
func (at place) submissions(ctx context.Context, number int) (map[int64]time.Time, error) {
	moments, err := at.forge.timeline(ctx, forge.Ref{Repo: at.Repo, Number: number})
	submitted := map[int64]time.Time{}
	for _, m := range moments {
		if m.Type == "review" {
			submitted[m.Review] = m.Created
		}
	}
	return submitted, err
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
