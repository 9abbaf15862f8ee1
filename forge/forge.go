// Package forge holds the product's own view of a code host.
//
// Adapters turn payloads and API answers into these types at the edge, so
// nothing behind them knows which kind of forge it talks to.
package forge

import (
	"errors"
	"strings"
	"time"
)

// The names by which proofmill knows its own things on a forge.
const (
	// Label starts a run; Label + ":NAME" also picks a pipeline.
	Label = "proofmill"
	// CheckPrefix is the summary check's name, and the prefix of every other check's name.
	CheckPrefix = "proofmill"
	// MarkerPrefix starts every comment of the bot's.
	MarkerPrefix = "<!-- proofmill:"
)

// ParseLabel reports whether a label starts a run, and which pipeline it picks, if any.
func ParseLabel(label string) (pipeline string, ours bool) {
	name, pipeline, _ := strings.Cut(label, ":")
	return strings.TrimSpace(pipeline), strings.EqualFold(strings.TrimSpace(name), Label)
}

// Repo identifies a repository. ID outlives renames; Name may be out of date.
type Repo struct {
	ID int64 `json:"id"`
	// Name is "owner/name", or a folder for a local repository.
	Name string `json:"name"`
	// Installation is the App installation that grants access, where there are Apps.
	Installation int64 `json:"installation,omitempty"`
}

// Repository is a repository as it now stands.
type Repository struct {
	Repo
	DefaultBranch string
}

// Remote is where git reaches a repository.
type Remote struct {
	URL string
	// Authorization is the value of that HTTP header; it never goes into a URL or an argument.
	Authorization string
	// Partial is the objects folder of a partial clone on this machine, from which git cannot fetch.
	Partial string
}

// Ref names an issue or a pull request.
type Ref struct {
	Repo   Repo
	Number int
}

// User is an account. A deleted account, shown as null or ghost, is the zero User.
type User struct {
	ID    int64  `json:"id,omitempty"`
	Login string `json:"login"`
	Bot   bool   `json:"bot,omitempty"`
}

// Identity is a commit's author, in a form by which the forge finds their account.
type Identity struct{ Name, Email string }

// Issue is an issue as it now stands.
type Issue struct {
	Title, Body, URL string
	Author           User
	Open             bool
	Labels           []string
}

// Labelling is the moment at which a label was put on an issue.
type Labelling struct {
	// ID grows with time within one issue.
	ID    int64
	Label string
	Actor User
}

// Comment is a comment on an issue or a pull request.
type Comment struct {
	ID     int64  `json:"id"`
	Author User   `json:"author"`
	Body   string `json:"body"`
	URL    string `json:"url,omitempty"`
	// Created is by the forge's clock; zero where it is not known.
	Created time.Time `json:"created,omitzero"`
	// Edited is set once the body was changed after posting.
	Edited bool `json:"edited,omitempty"`
	// InReview is set for a review's own text or a comment on a line, whose ids are not those of the conversation.
	InReview bool `json:"in_review,omitempty"`
	// Thread is set for a comment on a line.
	Thread Thread `json:"thread,omitzero"`
}

// Thread is a discussion of one line of a pull request.
type Thread struct {
	// ID is the id of the thread's first comment.
	ID   int64  `json:"id"`
	Path string `json:"path"`
	Line int    `json:"line,omitempty"`
	// Old is set for a line that the change removes.
	Old bool `json:"old,omitempty"`
}

// Remark is something said in a review.
type Remark struct {
	Comment
	// Key is the key of the remark's Event.
	Key string
	// Shown is when others could first read the remark.
	Shown time.Time
	// Request is the id of the request for changes that the remark was submitted with, if any.
	Request int64
}

// Event is the remark as a comment on a pull request.
func (r Remark) Event(repo Repo, number int) Event {
	return Event{Kind: Commented, Key: r.Key, Repo: repo, Number: number, Actor: r.Author, Comment: &r.Comment}
}

// Pull is a pull request.
type Pull struct {
	Number int    `json:"number"`
	URL    string `json:"url,omitempty"`
	Head   string `json:"head,omitempty"`
	Open   bool   `json:"open,omitempty"`
	// MergeCommit is set once the pull request is merged.
	MergeCommit string `json:"merge_commit,omitempty"`
}

// Proposal is what a pull request should say.
type Proposal struct {
	Branch, Base, Title, Body string
	Draft                     bool
}

// QueueEntry is what a merge queue's commit would bring into its branch.
type QueueEntry struct {
	Pulls   []int
	Commits []string
}

// Review is a review of a pull request.
type Review struct {
	ID     int64
	Author User
	Body   string
	// Standing is set while the review requests changes: not dismissed, and not followed by its author's approval.
	Standing bool
}

// Approval is an approving review that stands: not dismissed, and not followed by its author's request for changes.
type Approval struct {
	By User
	// Head is the commit that was reviewed.
	Head string
	At   time.Time
}

// Conclusion is a finished check's outcome, in GitHub's words.
type Conclusion string

// The conclusions.
const (
	Success        Conclusion = "success"
	Failure        Conclusion = "failure"
	Neutral        Conclusion = "neutral"
	ActionRequired Conclusion = "action_required"
	// Pending stands for a commit that is yet to be judged.
	Pending Conclusion = "pending"
)

// CheckRun is a result that the forge shows on a commit.
type CheckRun struct {
	// Key finds the check again after a write whose answer was lost.
	Key         string       `json:"key"`
	Name        string       `json:"name"`
	Head        string       `json:"head"`
	Conclusion  Conclusion   `json:"conclusion"`
	Title       string       `json:"title"`
	Summary     string       `json:"summary"`
	URL         string       `json:"url,omitempty"`
	Annotations []Annotation `json:"annotations,omitempty"`
	// SignOff offers a button that sends a SignedOff event, where checks have buttons.
	SignOff bool `json:"sign_off,omitempty"`
}

// Annotation is a remark on a line.
type Annotation struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	// Level is notice, warning or failure.
	Level   string `json:"level,omitempty"`
	Message string `json:"message"`
}

// FailedJob is a check of the repository's own CI that failed.
type FailedJob struct {
	Name, Output string
}

// Commit is a commit for the forge to make and sign itself.
type Commit struct {
	Branch, Message string
	// Parents starts with the branch's present commit, unless the branch is new or Replaces is set.
	Parents []string
	// Replaces is the branch's present commit, where the new commit takes its place.
	Replaces string
	// BaseTree is the tree of Parents[0].
	BaseTree string
	// Tree is what BaseTree must become once Files are applied.
	Tree  string
	Files []File
}

// File is one changed path of a Commit.
type File struct {
	Path, Mode string
	// Blob is the object's id; empty for a deletion.
	Blob string
	// Read gives the content. It is nil unless the forge lacks that blob.
	Read func() ([]byte, error)
}

// Release is a tag with its notes.
type Release struct {
	Tag, Commit, Notes string
}

// ErrGone means that the thing was deleted or moved away, or can no longer be seen.
var ErrGone = errors.New("not found on the forge")

// UnavailableError means that the same call may succeed later: an outage, a
// rate limit, an archived repository or a suspended installation. A write that returned it may have
// been applied. Any other error is a refusal.
type UnavailableError struct {
	// RetryAfter is the wait that the forge asked for, or 0.
	RetryAfter time.Duration
	Cause      error
	// Credentials is set when the call will succeed only once the operator has replaced the credentials.
	Credentials bool
}

func (e *UnavailableError) Error() string { return e.Headline() + ": " + e.Cause.Error() }

// Headline says what is wrong, and nothing that only the operator should read.
func (e *UnavailableError) Headline() string {
	if e.Credentials {
		return "the forge refuses proofmill's credentials"
	}
	return "the forge is unavailable"
}

func (e *UnavailableError) Unwrap() error { return e.Cause }
