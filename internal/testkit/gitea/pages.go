package gitea

import (
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strconv"

	sdk "code.gitea.io/sdk/gitea"

	"proofmill/forge"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/standin"
)

// pendingReview is written in Gitea's pages, since its API cannot add to a review that was started.
type pendingReview struct {
	repo    *Repo
	browser *http.Client
	number  int
	head    string
}

// StartReview signs someone in to the pages. Their first comment starts the review.
func (r *Repo) StartReview(by string, number int) standin.PendingReview {
	r.t.Helper()
	r.server.UserID(by)
	jar, err := cookiejar.New(nil)
	harness.Must(r.t, err)
	p := &pendingReview{repo: r, browser: &http.Client{Jar: jar}, number: number, head: get[sdk.PullRequest](r, fmt.Sprint("/pulls/", number)).Head.Sha}
	p.submitForm("/user/login", "/user/login", url.Values{"user_name": {by}, "password": {Password}})
	return p
}

func (p *pendingReview) Add(remark forge.Annotation) {
	p.submitForm(p.files(), p.files()+"/reviews/comments", url.Values{
		"origin": {"diff"}, "side": {"proposed"}, "latest_commit_id": {p.head},
		"path": {remark.Path}, "line": {strconv.Itoa(remark.Line)}, "content": {remark.Message},
	})
}

func (p *pendingReview) RequestChanges(body string) {
	p.submitForm(p.files(), p.files()+"/reviews/submit", url.Values{"type": {"reject"}, "commit_id": {p.head}, "content": {body}})
}

func (p *pendingReview) files() string {
	return fmt.Sprint("/", p.repo.name, "/pulls/", p.number, "/files")
}

// submitForm opens a page, and posts one of its forms.
func (p *pendingReview) submitForm(page, action string, form url.Values) {
	t, site := p.repo.t, p.repo.server.URL
	t.Helper()
	opened, err := p.browser.Get(site + page)
	harness.Must(t, err)
	harness.Must(t, opened.Body.Close())
	for _, cookie := range p.browser.Jar.Cookies(opened.Request.URL) {
		if cookie.Name == "_csrf" {
			form.Set(cookie.Name, cookie.Value)
		}
	}
	posted, err := p.browser.PostForm(site+action, form)
	harness.Must(t, err)
	harness.Must(t, posted.Body.Close())
	if posted.StatusCode != http.StatusOK {
		t.Fatalf("POST %s: %s", action, posted.Status)
	}
}
