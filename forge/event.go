package forge

// EventKind says what an Event hints at.
type EventKind string

// The kinds of event.
const (
	// IssueChanged: an issue that has or just lost our label was opened,
	// labelled, unlabelled, closed, reopened, deleted or transferred.
	IssueChanged EventKind = "issue"
	// Commented: a person created Comment on issue or pull request Number,
	// and it may be a command or an answer.
	Commented EventKind = "comment"
	// Echoed: Comment on Number is the bot's own. Reconciling reports such comments so that a duplicate can be removed.
	Echoed EventKind = "echo"
	// Reviewed: Actor requested changes on pull request Number, from a branch of ours.
	Reviewed EventKind = "review"
	// Remarked: something was said in a review of pull request Number. Unless that is from a branch of ours, it was a command.
	Remarked EventKind = "remark"
	// BaseMoved: Branch, which is not one of ours, was pushed to.
	BaseMoved EventKind = "base-moved"
	// PullChanged: pull request Number, by any author, may have another head, base or state, or other approvals.
	// Head is the commit that the event names.
	PullChanged EventKind = "pull"
	// Queued: a merge queue awaits checks on Head, which is on its own Branch and ends with pull request Number.
	Queued EventKind = "queued"
	// CIFailed: a check that is not ours failed on Head, which may be a commit of a branch of ours.
	CIFailed EventKind = "ci-failed"
	// Rerun: Actor asked for our checks on Head to run again.
	Rerun EventKind = "rerun"
	// SignedOff: Actor pressed the sign-off button of a check on Head.
	SignedOff EventKind = "sign-off"
	// RepoChanged: Repo was created, renamed or transferred.
	RepoChanged EventKind = "repository"
	// Installed: access to repositories was granted or restored.
	Installed EventKind = "installed"
)

// Event is a hint that something happened. What it says is read again from the
// forge before anything is done, and its Actor's rights are asked there.
type Event struct {
	Kind EventKind `json:"kind"`
	// Key is the same for one event however it arrives: "comment:ID" for a comment and "review:ID" for a review.
	// It is empty where no such id exists and handling the event twice is harmless; the delivery's id then serves.
	Key     string   `json:"key,omitempty"`
	Repo    Repo     `json:"repo,omitzero"`
	Number  int      `json:"number,omitempty"`
	Actor   User     `json:"actor,omitzero"`
	Comment *Comment `json:"comment,omitempty"`
	// ReviewID is 0 where the delivery does not say; Actor's latest review is meant.
	ReviewID int64  `json:"review_id,omitempty"`
	Head     string `json:"head,omitempty"`
	Branch   string `json:"branch,omitempty"`
}
