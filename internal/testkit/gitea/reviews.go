package gitea

import (
	"fmt"

	sdk "code.gitea.io/sdk/gitea"

	"proofmill/internal/testkit/standin"
)

// Review submits a review that requests changes, if it is Standing, and else approves.
func (r *Repo) Review(number int, review standin.Review) {
	event := sdk.ReviewStateApproved
	if review.Standing {
		event = sdk.ReviewStateRequestChanges
	}
	r.submit(number, review, event)
}

// Remark submits a review that only comments.
func (r *Repo) Remark(number int, review standin.Review) {
	r.submit(number, review, sdk.ReviewStateComment)
}

func (r *Repo) submit(number int, review standin.Review, event sdk.ReviewStateType) {
	remarks := []Object{}
	for _, remark := range review.Remarks {
		remarks = append(remarks, Object{"path": remark.Path, "new_position": remark.Line, "body": remark.Message})
	}
	r.do(review.Author.Login, fmt.Sprint("POST /pulls/", number, "/reviews"), Object{"event": event, "body": review.Body, "comments": remarks})
}

// Thread lists the comments on the first line of a file that has any, oldest first.
func (r *Repo) Thread(number int, path string) (bodies []string) {
	var line uint64
	for _, review := range get[[]sdk.PullReview](r, fmt.Sprint("/pulls/", number, "/reviews")) {
		for _, comment := range get[[]sdk.PullReviewComment](r, fmt.Sprint("/pulls/", number, "/reviews/", review.ID, "/comments")) {
			if comment.Path == path && (line == 0 || line == comment.LineNum) {
				line, bodies = comment.LineNum, append(bodies, comment.Body)
			}
		}
	}
	return bodies
}
