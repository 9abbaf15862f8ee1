package gitea

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	sdk "code.gitea.io/sdk/gitea"

	"proofmill/forge"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/standin"
)

// Repo is a repository. Its methods are what people do there, spelled as the
// GitHub simulator's are; one that Gitea refuses ends the test.
type Repo struct {
	server *Server
	t      testing.TB
	id     int64
	name   string
}

// Seed describes a new repository.
type Seed struct {
	// Name is "owner/name", where the owner is a person.
	Name, DefaultBranch string
	Files               standin.Files
}

// CreateRepo makes a public repository. With no files it is empty.
func (s *Server) CreateRepo(t testing.TB, seed Seed) *Repo {
	t.Helper()
	owner, name, _ := strings.Cut(seed.Name, "/")
	var made struct{ ID int64 }
	harness.Must(t, s.Do(Call{As: owner, Method: http.MethodPost, Route: "user/repos", Body: Object{"name": name, "default_branch": seed.DefaultBranch}, Into: &made}))
	r := &Repo{server: s, t: t, id: made.ID, name: seed.Name}
	if len(seed.Files) > 0 {
		_, err := r.Push(owner, seed.DefaultBranch, seed.Files)
		harness.Must(t, err)
		harness.Until(t, "Gitea has taken in the first push", func() bool { return !get[sdk.Repository](r, "").Empty })
	}
	return r
}

// do takes a request such as "POST /issues", below the repository's own route.
func (r *Repo) do(by, request string, body Object) (made struct{ ID, Number int64 }) {
	r.t.Helper()
	method, route, _ := strings.Cut(request, " ")
	call := Call{As: by, Method: method, Route: "repos/" + r.name + route, Body: body}
	if method == http.MethodPost && !strings.HasSuffix(route, "/labels") {
		call.Into = &made
	}
	harness.Must(r.t, r.server.Do(call))
	return made
}

func get[T any](r *Repo, route string) (found T) {
	r.t.Helper()
	harness.Must(r.t, r.server.Do(Call{Method: http.MethodGet, Route: "repos/" + r.name + route, Into: &found}))
	return found
}

// Repo is the repository as the product names it.
func (r *Repo) Repo() forge.Repo { return forge.Repo{ID: r.id, Name: r.name} }

// Grant makes someone a collaborator: read, write or admin.
func (r *Repo) Grant(login, role string) {
	r.server.UserID(login)
	r.do("", "PUT /collaborators/"+login, Object{"permission": role})
}

// DeliverTo adds a webhook.
func (r *Repo) DeliverTo(url string) {
	r.do("", "POST /hooks", Object{
		"type": "gitea", "active": true, "events": []string{"issues", "issue_comment", "pull_request", "push", "status", "workflow_job"},
		"config": Object{"url": url, "content_type": "json", "secret": r.server.Secret},
	})
}

// Archive makes the repository read-only, or writable again.
func (r *Repo) Archive(archived bool) { r.do("", "PATCH ", Object{"archived": archived}) }

// MakePrivate hides the repository from all but its collaborators.
func (r *Repo) MakePrivate() { r.do("", "PATCH ", Object{"private": true}) }

// DeleteComment deletes anyone's comment.
func (r *Repo) DeleteComment(id int64) { r.do("", fmt.Sprint("DELETE /issues/comments/", id), nil) }

// Rename gives it another name under the same owner.
func (r *Repo) Rename(name string) {
	r.do("", "PATCH ", Object{"name": name[strings.Index(name, "/")+1:]})
	r.name = name
}

func (r *Repo) labelID(name string) int64 {
	named := func(label sdk.Label) bool { return label.Name == name }
	if !slices.ContainsFunc(get[[]sdk.Label](r, "/labels"), named) {
		r.do("", "POST /labels", Object{"name": name, "color": "#ededed"})
	}
	labels := get[[]sdk.Label](r, "/labels")
	return labels[slices.IndexFunc(labels, named)].ID
}

// Labels lists the repository's labels.
func (r *Repo) Labels() (names []string) {
	for _, label := range get[[]sdk.Label](r, "/labels") {
		names = append(names, label.Name)
	}
	return names
}

// OpenIssue returns the new issue's number.
func (r *Repo) OpenIssue(by, title, body string, labels ...string) int {
	ids := []int64{}
	for _, label := range labels {
		ids = append(ids, r.labelID(label))
	}
	return int(r.do(by, "POST /issues", Object{"title": title, "body": body, "labels": ids}).Number)
}

// EditIssue replaces an issue's body.
func (r *Repo) EditIssue(by string, number int, body string) {
	r.do(by, fmt.Sprint("PATCH /issues/", number), Object{"body": body})
}

// Label adds a label, making it if need be.
func (r *Repo) Label(by string, number int, label string) {
	r.do(by, fmt.Sprint("POST /issues/", number, "/labels"), Object{"labels": []int64{r.labelID(label)}})
}

// Unlabel removes a label.
func (r *Repo) Unlabel(by string, number int, label string) {
	r.do(by, fmt.Sprint("DELETE /issues/", number, "/labels/", r.labelID(label)), nil)
}

// Close closes an issue or a pull request.
func (r *Repo) Close(by string, number int) {
	r.do(by, fmt.Sprint("PATCH /issues/", number), Object{"state": "closed"})
}

// Reopen opens an issue or a pull request again.
func (r *Repo) Reopen(by string, number int) {
	r.do(by, fmt.Sprint("PATCH /issues/", number), Object{"state": "open"})
}

// DeleteIssue deletes an issue.
func (r *Repo) DeleteIssue(by string, number int) {
	r.do(by, fmt.Sprint("DELETE /issues/", number), nil)
}

// Block makes an issue depend on another.
func (r *Repo) Block(number, blocker int) {
	owner, name, _ := strings.Cut(r.name, "/")
	r.do("", fmt.Sprint("POST /issues/", number, "/dependencies"), Object{"owner": owner, "repo": name, "index": blocker})
}

// Comment comments on an issue or a pull request, and returns the comment's id.
func (r *Repo) Comment(by string, number int, body string) int64 {
	return r.do(by, fmt.Sprint("POST /issues/", number, "/comments"), Object{"body": body}).ID
}

// EditComment replaces a comment.
func (r *Repo) EditComment(by string, id int64, body string) {
	r.do(by, fmt.Sprint("PATCH /issues/comments/", id), Object{"body": body})
}

// Issue reads an issue's text and state.
func (r *Repo) Issue(number int) forge.Issue {
	issue := get[sdk.Issue](r, fmt.Sprint("/issues/", number))
	found := forge.Issue{Title: issue.Title, Body: issue.Body, Open: issue.State == sdk.StateOpen}
	for _, label := range issue.Labels {
		found.Labels = append(found.Labels, label.Name)
	}
	return found
}

// Comments reads those of an issue or a pull request, oldest first.
func (r *Repo) Comments(number int) (comments []forge.Comment) {
	for _, c := range get[[]sdk.Comment](r, fmt.Sprint("/issues/", number, "/comments")) {
		comments = append(comments, forge.Comment{ID: c.ID, Author: forge.User{ID: c.Poster.ID, Login: c.Poster.UserName}, Body: c.Body})
	}
	return comments
}

// Reacted reports whether anyone reacted to a comment.
func (r *Repo) Reacted(commentID int64) bool {
	return len(get[[]sdk.Reaction](r, fmt.Sprint("/issues/comments/", commentID, "/reactions"))) > 0
}

func (r *Repo) remote(by string) string {
	r.server.UserID(by)
	return strings.Replace(r.server.URL, "//", "//"+by+":"+Password+"@", 1) + "/" + r.name + ".git"
}

// Push commits files on a branch as a person, and returns the commit. A new branch starts from the default one.
func (r *Repo) Push(by, branch string, files standin.Files) (string, error) {
	return standin.Git{As: by}.Push(r.remote(by), branch, files)
}

// Amend replaces the last commit of a branch.
func (r *Repo) Amend(by, branch string, files standin.Files) (string, error) {
	return standin.Git{As: by}.Amend(r.remote(by), branch, files)
}

// ForcePush moves a branch to any commit.
func (r *Repo) ForcePush(by, branch, commit string) error {
	return standin.Git{As: by}.ForcePush(r.remote(by), branch, commit)
}

// Retarget gives a pull request another base branch.
func (r *Repo) Retarget(by string, number int, base string) {
	r.do(by, fmt.Sprint("PATCH /pulls/", number), Object{"base": base})
}

// Clone checks out a branch in an empty folder, as the owner.
func (r *Repo) Clone(branch, dir string) error {
	owner, _, _ := strings.Cut(r.name, "/")
	_, err := standin.Git{Dir: dir}.Run("clone", "-q", "--branch", branch, r.remote(owner), dir)
	return err
}

// OpenPull returns the new pull request's number.
func (r *Repo) OpenPull(by string, p forge.Proposal) int {
	return int(r.do(by, "POST /pulls", Object{"title": p.Title, "body": p.Body, "head": p.Branch, "base": p.Base}).Number)
}

// Merge merges a pull request, once Gitea has worked out that it can.
func (r *Repo) Merge(by string, number int) (err error) {
	harness.Until(r.t, "Gitea knows whether it can merge", func() bool {
		err = r.server.Do(Call{As: by, Method: http.MethodPost, Route: fmt.Sprint("repos/", r.name, "/pulls/", number, "/merge"), Body: Object{"Do": "merge"}})
		return err == nil || !strings.Contains(err.Error(), "try again later")
	})
	return err
}

// Pulls lists the pull requests, oldest first.
func (r *Repo) Pulls() (pulls []standin.Pull) {
	for _, p := range get[[]sdk.PullRequest](r, "/pulls?state=all&sort=oldest") {
		pulls = append(pulls, standin.Pull{
			Number: int(p.Index), Title: p.Title, Body: p.Body, Branch: p.Head.Name, Base: p.Base.Name, Head: p.Head.Sha,
			Open: p.State == sdk.StateOpen, Merged: p.HasMerged, Draft: p.Draft,
		})
		for _, reviewer := range p.RequestedReviewers {
			pulls[len(pulls)-1].Reviewers = append(pulls[len(pulls)-1].Reviewers, reviewer.UserName)
		}
	}
	return pulls
}

// Checks lists the product's statuses on a commit, oldest first.
func (r *Repo) Checks(head string) (checks []forge.CheckRun) {
	words := map[sdk.StatusState]forge.Conclusion{sdk.StatusWarning: forge.Neutral, sdk.StatusError: forge.ActionRequired}
	for _, s := range get[[]sdk.Status](r, "/commits/"+head+"/statuses?sort=leastindex&limit=50") {
		if strings.HasPrefix(s.Context, forge.CheckPrefix) {
			checks = slices.Insert(checks, 0, forge.CheckRun{Name: s.Context, Head: head, Title: s.Description, Conclusion: cmp.Or(words[s.State], forge.Conclusion(s.State))})
		}
	}
	return checks
}

// FailCI sets a failed status on a commit.
func (r *Repo) FailCI(head, job, log string) {
	r.do("", "POST /statuses/"+head, Object{"state": "failure", "context": job, "description": log})
}
