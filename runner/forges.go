package runner

import (
	"context"

	"proofmill/forge"
	"proofmill/internal/workflow/node"
)

// Hosted is a forge on which people talk to the bot. Its errors are
// *forge.UnavailableError, forge.ErrGone or refusals.
type Hosted interface {
	node.Forge
	directory
	issues
	comments
	pulls
}

type directory interface {
	// Refusal is why the forge lately refused the credentials that are in use, if it did. It makes no call.
	Refusal() error
	// Self is the bot's own account.
	Self(ctx context.Context) (forge.User, error)
	// CanWrite asks the forge now. An unknown user cannot.
	CanWrite(ctx context.Context, repo forge.Repo, user forge.User) (bool, error)
	// Repositories lists those that the bot may work on.
	Repositories(ctx context.Context) ([]forge.Repo, error)
	// EnsureLabel creates the label that starts runs, if it is missing.
	EnsureLabel(ctx context.Context, repo forge.Repo) error
	// Changes returns the events since a cursor that it gave earlier, as
	// deliveries would have, each with a Key. With no cursor it reports the
	// open issues that carry our label, and no old comments.
	Changes(ctx context.Context, repo forge.Repo, cursor string) (events []forge.Event, next string, err error)
}

type issues interface {
	// Issue gives forge.ErrGone for one that was deleted or transferred, or is a pull request.
	Issue(ctx context.Context, ref forge.Ref) (forge.Issue, error)
	// Labellings lists the times that a label was added, oldest first.
	Labellings(ctx context.Context, ref forge.Ref) ([]forge.Labelling, error)
	// Blockers lists the open issues that the forge's own links say block this one.
	Blockers(ctx context.Context, ref forge.Ref) ([]int, error)
	// Fixes lists the open pull requests that say they close the issue.
	Fixes(ctx context.Context, ref forge.Ref) ([]forge.Pull, error)
	// AddLabels adds labels to an issue or a pull request.
	AddLabels(ctx context.Context, ref forge.Ref, labels []string) error
	CloseIssue(ctx context.Context, ref forge.Ref) error
}

type comments interface {
	// Comments lists them all, oldest first.
	Comments(ctx context.Context, ref forge.Ref) ([]forge.Comment, error)
	PostComment(ctx context.Context, ref forge.Ref, body string) (forge.Comment, error)
	EditComment(ctx context.Context, repo forge.Repo, id int64, body string) error
	DeleteComment(ctx context.Context, repo forge.Repo, id int64) error
	// React puts a thumbs-up on a comment.
	React(ctx context.Context, repo forge.Repo, commentID int64) error
}

type pulls interface {
	// OpenPull opens a pull request, or returns the one that the branch already has.
	OpenPull(ctx context.Context, repo forge.Repo, proposal forge.Proposal) (forge.Pull, error)
	// EditPull replaces a pull request's body.
	EditPull(ctx context.Context, ref forge.Ref, body string) error
	Pull(ctx context.Context, ref forge.Ref) (forge.Pull, error)
	// Contribution gives forge.ErrGone for an issue.
	Contribution(ctx context.Context, ref forge.Ref) (forge.Contribution, error)
	// File reads a small file of a branch, or gives forge.ErrGone.
	File(ctx context.Context, repo forge.Repo, branch, path string) ([]byte, error)
	// RequestReview asks a person, or a team that is named "org/team", to review.
	RequestReview(ctx context.Context, ref forge.Ref, reviewer string) error
	// Remarks lists what the submitted reviews say, oldest first.
	Remarks(ctx context.Context, ref forge.Ref) ([]forge.Remark, error)
	// Reply adds a comment to a thread.
	Reply(ctx context.Context, ref forge.Ref, thread forge.Thread, body string) error
	// Review reads a review; id 0 means the author's latest.
	Review(ctx context.Context, ref forge.Ref, id int64, author forge.User) (forge.Review, error)
	// PutCheck reports a check. With again set, an earlier try may have been
	// applied in whole or in part, and is finished rather than repeated.
	PutCheck(ctx context.Context, repo forge.Repo, check forge.Check, again bool) error
	// HasCheck reports whether a commit already has a check of ours by that name.
	HasCheck(ctx context.Context, repo forge.Repo, head, name string) (bool, error)
	// FailedJobs lists the checks other than ours that stand failed on a commit, with their output's end.
	FailedJobs(ctx context.Context, repo forge.Repo, head string) ([]forge.FailedJob, error)
}
