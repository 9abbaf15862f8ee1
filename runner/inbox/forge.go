package inbox

import (
	"context"
	"time"

	"proofmill/forge"
	"proofmill/runner/outbox"
)

// Forge is what reading events needs. Its errors are *forge.UnavailableError, forge.ErrGone or refusals.
type Forge interface {
	outbox.Conversation
	directory
	issues
	pulls
	branches
}

// unannouncing is a forge that does not tell the bot of a new repository.
type unannouncing interface {
	DiscoveryInterval() time.Duration
}

type directory interface {
	// CanWrite asks the forge now. An unknown user cannot write.
	CanWrite(ctx context.Context, repo forge.Repo, user forge.User) (bool, error)
	// IsAdmin asks the forge now. It is false where the forge does not tell the bot.
	IsAdmin(ctx context.Context, repo forge.Repo, user forge.User) (bool, error)
	// Repositories lists the repositories that the bot may work on.
	Repositories(ctx context.Context) ([]forge.Repo, error)
	// EnsureLabel creates the label that starts runs, if it is missing.
	EnsureLabel(ctx context.Context, repo forge.Repo) error
	// Changes returns the events since a cursor that it gave earlier, as
	// deliveries would have, each with a Key. With no cursor it reports the
	// open issues that carry our label, and no old comments.
	Changes(ctx context.Context, repo forge.Repo, cursor string) (events []forge.Event, next string, err error)
}

type issues interface {
	// Issue gives forge.ErrGone for an issue that was deleted or transferred, or is a pull request.
	Issue(ctx context.Context, ref forge.Ref) (forge.Issue, error)
	// Labellings lists the times that a label was added, oldest first.
	Labellings(ctx context.Context, ref forge.Ref) ([]forge.Labelling, error)
}

type pulls interface {
	// Contribution gives forge.ErrGone for an issue.
	Contribution(ctx context.Context, ref forge.Ref) (forge.Contribution, error)
	// Remarks lists what the submitted reviews say, oldest first.
	Remarks(ctx context.Context, ref forge.Ref) ([]forge.Remark, error)
	// Review reads a review; id 0 means the author's latest.
	Review(ctx context.Context, ref forge.Ref, id int64, author forge.User) (forge.Review, error)
	// Approvals lists the approving reviews that stand.
	Approvals(ctx context.Context, ref forge.Ref) ([]forge.Approval, error)
	// FailedJobs lists the checks other than ours that stand failed on a commit, with their output's end.
	FailedJobs(ctx context.Context, repo forge.Repo, head string) ([]forge.FailedJob, error)
}

type branches interface {
	// Tip reads a branch's commit, or gives forge.ErrGone.
	Tip(ctx context.Context, repo forge.Repo, branch string) (string, error)
	// EntryID reads git's id for a file or folder at a commit's root; "" if there is none.
	EntryID(ctx context.Context, repo forge.Repo, commit, name string) (string, error)
	// File reads a small file of a commit, or gives forge.ErrGone.
	File(ctx context.Context, repo forge.Repo, commit, path string) ([]byte, error)
}
