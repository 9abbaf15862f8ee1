package hosted

import (
	"fmt"
	"slices"
	"time"

	"proofmill/forge"
)

// Verdict is a submitted review in a pull request's list.
type Verdict struct {
	ID        int64
	Author    forge.User
	Body      string
	Submitted time.Time
	// Requests is set if it requests changes and was not dismissed.
	Requests, Approves bool
}

// FindReview picks a review, without its remarks, from a list that is oldest
// first. With id 0 it is the author's latest that requests changes or approves.
func FindReview(verdicts []Verdict, id int64, author forge.User) (forge.Review, error) {
	for i, verdict := range slices.Backward(verdicts) {
		latest := id == 0 && verdict.Author.ID == author.ID && (verdict.Requests || verdict.Approves)
		if verdict.ID != id && !latest {
			continue
		}
		withdrawn := slices.ContainsFunc(verdicts[i+1:], func(later Verdict) bool { return later.Approves && later.Author.ID == verdict.Author.ID })
		return forge.Review{ID: verdict.ID, Author: verdict.Author, Body: verdict.Body, Standing: verdict.Requests && !withdrawn}, nil
	}
	return forge.Review{}, fmt.Errorf("the review: %w", forge.ErrGone)
}
