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
	// Requests is set if the review requests changes and was not dismissed.
	Requests bool
	Approves bool
	// Dismissed is set for a review that no longer counts.
	Dismissed bool
	// Head is the commit that was reviewed.
	Head string
	// Pending is set for a review that its author has yet to submit.
	Pending bool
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

// Approvals picks the approving reviews that stand, from a list that is oldest first.
func Approvals(verdicts []Verdict) (standing []forge.Approval) {
	for _, verdict := range verdicts {
		if !verdict.Approves && !verdict.Requests && !verdict.Dismissed {
			continue
		}
		standing = slices.DeleteFunc(standing, func(earlier forge.Approval) bool { return earlier.By.ID == verdict.Author.ID })
		if verdict.Approves && !verdict.Dismissed {
			standing = append(standing, forge.Approval{By: verdict.Author, Head: verdict.Head, At: verdict.Submitted})
		}
	}
	return standing
}

// editGrace covers the moment between a review's submission and the forge's touching its comments.
const editGrace = 2 * time.Second

// Note is a comment on a line, as a forge lists it.
type Note struct {
	forge.Comment
	Key     string
	Review  int64
	Updated time.Time
}

// Remarks lists what the submitted reviews say, oldest first: their own texts, and their comments on lines.
func Remarks(verdicts []Verdict, notes []Note) (remarks []forge.Remark) {
	for _, verdict := range verdicts {
		if verdict.Pending {
			continue
		}
		if verdict.Body != "" {
			remarks = append(remarks, verdict.remark(Note{
				Comment: forge.Comment{ID: verdict.ID, Author: verdict.Author, Body: verdict.Body}, Key: fmt.Sprint("review-text:", verdict.ID),
			}))
		}
		for _, note := range notes {
			if note.Review == verdict.ID {
				remarks = append(remarks, verdict.remark(note))
			}
		}
	}
	slices.SortStableFunc(remarks, func(a, b forge.Remark) int { return a.Shown.Compare(b.Shown) })
	return remarks
}

func (v Verdict) remark(note Note) forge.Remark {
	remark := forge.Remark{Comment: note.Comment, Key: note.Key, Shown: v.Submitted}
	// Gitea files a later reply under the review that it answers.
	if later := note.Created.After(v.Submitted.Add(editGrace)); later || note.Author.ID != v.Author.ID {
		remark.Shown = note.Created
	} else if v.Requests {
		remark.Request = v.ID
	}
	remark.Created = remark.Shown
	remark.InReview, remark.Edited = true, note.Updated.After(remark.Shown.Add(editGrace))
	return remark
}
