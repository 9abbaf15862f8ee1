package githubsim

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"proofmill/forge"
	"proofmill/internal/testkit/standin"
)

// Repo is a repository. Its methods are what people do there; "by" is a login,
// and an empty one is a deleted account.
type Repo struct {
	ID int64
	// Dir is its bare git repository.
	Dir string
	// Public lets anyone fetch it.
	Public bool

	sim                 *Sim
	name, defaultBranch string
	formerNames         []string
	roles               map[string]string
	labels              []string
	issues              []*issue
	comments            []*comment
	checks              []*checkRun
	statuses            []status
	releases            map[string]object
	signed              []string
	mustSign, archived  bool
	// queue is the head of the merge queue's last entry.
	queue   string
	refusal string
}

type issue struct {
	id                  int64
	number              int
	title, body, author string
	closed, deleted     bool
	labels              []string
	created, updated    time.Time
	labellings          []object
	blockers            []*issue
	pull                *pull
	// movedTo is the address of its successor in another repository.
	movedTo string
}

type comment struct {
	id               int64
	on               *issue
	author, body     string
	created, updated time.Time
	reacted          bool
}

func (r *Repo) owner() string { return strings.Split(r.name, "/")[0] }

func (r *Repo) git() standin.Git { return standin.Git{Dir: r.Dir, As: Bot} }

func (r *Repo) issue(number int) *issue { return r.issues[number-1] }

func (r *Repo) comment(id int64) *comment {
	if i := slices.IndexFunc(r.comments, func(c *comment) bool { return c.id == id }); i >= 0 {
		return r.comments[i]
	}
	return nil
}

func (r *Repo) send(event, by string, payload object) {
	payload["repository"], payload["sender"] = r.json(), r.sim.user(cmp.Or(by, "ghost"))
	r.sim.send(event, payload)
}

func (r *Repo) changed(by string, i *issue, payload object) {
	i.updated, payload["issue"] = r.sim.now(), issueJSON(r, i)
	r.send("issues", by, payload)
}

// Repo is the repository as the product names it.
func (r *Repo) Repo() forge.Repo {
	defer r.sim.lock()()
	return forge.Repo{ID: r.ID, Name: r.name, Installation: Installation}
}

// Grant gives a role: read, triage, write, maintain or admin, or none to hide it from them. Everyone else can read.
func (r *Repo) Grant(login, role string) {
	defer r.sim.lock()()
	r.roles[login] = role
}

// Rename leaves a redirect, until another repository takes the old name.
func (r *Repo) Rename(name string) {
	defer r.sim.lock()()
	r.formerNames, r.name = append(r.formerNames, r.name), name
	r.send("repository", r.owner(), object{"action": "renamed"})
}

// Archive makes the repository read-only, or writable again.
func (r *Repo) Archive(archived bool) {
	defer r.sim.lock()()
	r.archived = archived
}

// DeleteComment deletes anyone's comment.
func (r *Repo) DeleteComment(id int64) {
	defer r.sim.lock()()
	r.comments = slices.DeleteFunc(r.comments, func(c *comment) bool { return c.id == id })
}

func (r *Repo) add(by, title, body string) *issue {
	now := r.sim.now()
	i := &issue{id: r.sim.nextID(), number: len(r.issues) + 1, title: title, body: body, author: by, created: now, updated: now}
	r.issues = append(r.issues, i)
	return i
}

// OpenIssue returns the new issue's number.
func (r *Repo) OpenIssue(by, title, body string, labels ...string) int {
	defer r.sim.lock()()
	i := r.add(by, title, body)
	i.labels = slices.Clone(labels)
	r.changed(by, i, object{"action": "opened"})
	for _, label := range labels {
		r.labelled(by, i, label)
	}
	return i.number
}

// EditIssue replaces an issue's body.
func (r *Repo) EditIssue(by string, number int, body string) {
	defer r.sim.lock()()
	r.issue(number).body = body
	r.changed(by, r.issue(number), object{"action": "edited"})
}

// Label adds a label, making it if need be.
func (r *Repo) Label(by string, number int, label string) {
	defer r.sim.lock()()
	if i := r.issue(number); !slices.Contains(i.labels, label) {
		i.labels = append(i.labels, label)
		r.labelled(by, i, label)
	}
}

func (r *Repo) labelled(by string, i *issue, label string) {
	if !slices.Contains(r.labels, label) {
		r.labels = append(r.labels, label)
	}
	i.labellings = append(i.labellings, labellingJSON(r, by, label))
	r.changed(by, i, object{"action": "labeled", "label": labelJSON(r, label)})
}

// Unlabel removes a label.
func (r *Repo) Unlabel(by string, number int, label string) {
	defer r.sim.lock()()
	i := r.issue(number)
	i.labels = slices.DeleteFunc(i.labels, func(name string) bool { return name == label })
	r.changed(by, i, object{"action": "unlabeled", "label": labelJSON(r, label)})
}

// Close closes an issue or a pull request.
func (r *Repo) Close(by string, number int) {
	defer r.sim.lock()()
	r.close(by, r.issue(number))
}

func (r *Repo) close(by string, i *issue) {
	i.closed = true
	if i.pull != nil {
		r.pullChanged(by, i, "closed")
	} else {
		r.changed(by, i, object{"action": "closed"})
	}
}

// Reopen opens an issue or a pull request again.
func (r *Repo) Reopen(by string, number int) {
	defer r.sim.lock()()
	i := r.issue(number)
	i.closed = false
	if i.pull != nil {
		i.pull.head = r.tip(i.pull.branch)
		r.pullChanged(by, i, "reopened")
	} else {
		r.changed(by, i, object{"action": "reopened"})
	}
}

// DeleteIssue deletes an issue.
func (r *Repo) DeleteIssue(by string, number int) {
	defer r.sim.lock()()
	r.issue(number).deleted = true
	r.changed(by, r.issue(number), object{"action": "deleted"})
}

// TransferIssue moves an issue to another repository.
func (r *Repo) TransferIssue(by string, number int, to *Repo) {
	defer r.sim.lock()()
	i := r.issue(number)
	i.deleted, i.movedTo = true, issueURL(to, to.add(i.author, i.title, i.body))
	r.changed(by, i, object{"action": "transferred"})
}

// Block marks an issue as blocked by another.
func (r *Repo) Block(number, blocker int) {
	defer r.sim.lock()()
	r.issue(number).blockers = append(r.issue(number).blockers, r.issue(blocker))
}

// Comment comments on an issue or a pull request, and returns the comment's id.
func (r *Repo) Comment(by string, number int, body string) int64 {
	defer r.sim.lock()()
	return r.post(by, r.issue(number), body).id
}

func (r *Repo) post(by string, on *issue, body string) *comment {
	c := &comment{id: r.sim.nextID(), on: on, author: by, body: body, created: r.sim.now()}
	r.comments = append(r.comments, c)
	r.commented(by, c, "created")
	return c
}

func (r *Repo) commented(by string, c *comment, action string) {
	c.updated = c.created
	if action != "created" {
		c.updated = r.sim.now()
	}
	c.on.updated = c.updated
	r.send("issue_comment", by, object{"action": action, "issue": issueJSON(r, c.on), "comment": commentJSON(r, c)})
}

// EditComment replaces anyone's comment.
func (r *Repo) EditComment(by string, id int64, body string) {
	defer r.sim.lock()()
	r.comment(id).body = body
	r.commented(by, r.comment(id), "edited")
}

// Issue reads an issue.
func (r *Repo) Issue(number int) forge.Issue {
	defer r.sim.lock()()
	i := r.issue(number)
	return forge.Issue{Title: i.title, Body: i.body, Author: forge.User{Login: i.author}, Open: !i.closed, Labels: slices.Clone(i.labels)}
}

// Comments reads those of an issue or a pull request, oldest first.
func (r *Repo) Comments(number int) (comments []forge.Comment) {
	defer r.sim.lock()()
	for _, c := range r.comments {
		if c.on.number == number {
			author := forge.User{ID: r.sim.userID(c.author), Login: c.author, Bot: strings.HasSuffix(c.author, "[bot]")}
			comments = append(comments, forge.Comment{ID: c.id, Author: author, Body: c.body, Edited: c.updated.After(c.created)})
		}
	}
	return comments
}

// Reacted reports whether the bot reacted to a comment.
func (r *Repo) Reacted(commentID int64) bool {
	defer r.sim.lock()()
	return r.comment(commentID).reacted
}

// Labels lists the repository's labels.
func (r *Repo) Labels() []string {
	defer r.sim.lock()()
	return slices.Clone(r.labels)
}
