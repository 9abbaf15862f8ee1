package standin

import "proofmill/forge"

// Repository is what people can do and see on every forge.
type Repository interface {
	Repo() forge.Repo
	Grant(login, role string)
	Rename(name string)
	Archive(archived bool)
	Labels() []string
	OpenIssue(by, title, body string, labels ...string) int
	EditIssue(by string, number int, body string)
	Label(by string, number int, label string)
	Unlabel(by string, number int, label string)
	Close(by string, number int)
	Reopen(by string, number int)
	DeleteIssue(by string, number int)
	Block(number, blocker int)
	Issue(number int) forge.Issue
	Comment(by string, number int, body string) int64
	EditComment(by string, id int64, body string)
	DeleteComment(id int64)
	Comments(number int) []forge.Comment
	Reacted(commentID int64) bool
	Push(by, branch string, files Files) (string, error)
	Amend(by, branch string, files Files) (string, error)
	ForcePush(by, branch, commit string) error
	Retarget(by string, number int, base string)
	Clone(branch, dir string) error
	OpenPull(by string, proposal forge.Proposal) int
	Review(number int, review Review)
	StartReview(by string, number int) PendingReview
	Remark(number int, review Review)
	Thread(number int, path string) []string
	Merge(by string, number int) error
	Fork(by string, files Files) (number int, push func(Files) string)
	Pulls() []Pull
	Checks(head string) []forge.CheckRun
	FailCI(head, job, log string)
}
