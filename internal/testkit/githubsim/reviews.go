package githubsim

import (
	"slices"

	"proofmill/forge"
	"proofmill/internal/testkit/standin"
)

// Review submits a review that requests changes, if it is Standing, and else approves.
func (r *Repo) Review(number int, review standin.Review) {
	defer r.sim.lock()()
	state := "APPROVED"
	if review.Standing {
		state = "CHANGES_REQUESTED"
	}
	r.submit(r.issue(number), review, state)
}

// Remark submits a review that only comments.
func (r *Repo) Remark(number int, review standin.Review) {
	defer r.sim.lock()()
	r.submit(r.issue(number), review, "COMMENTED")
}

func (r *Repo) submit(i *issue, review standin.Review, state string) {
	submitted := reviewJSON(r, i, review, state)
	i.pull.reviews, i.updated = append(i.pull.reviews, submitted), r.sim.now()
	for _, remark := range review.Remarks {
		i.pull.remarks = append(i.pull.remarks, remarkJSON(r, submitted, remark))
	}
	r.send("pull_request_review", review.Author.Login, object{"action": "submitted", "review": submitted, "pull_request": pullJSON(r, i)})
}

// Thread lists the comments of the first thread on a file, oldest first.
func (r *Repo) Thread(number int, path string) (bodies []string) {
	defer r.sim.lock()()
	var first any
	for _, remark := range r.issue(number).pull.remarks {
		if first == nil && remark["path"] == path {
			first = remark["id"]
		}
		if first != nil && (remark["id"] == first || remark["in_reply_to_id"] == first) {
			bodies = append(bodies, remark["body"].(string))
		}
	}
	return bodies
}

// createReply makes a review of its own for the reply, as GitHub does.
func createReply(q *request, posted edit) answer {
	p := q.issue.pull
	at := slices.IndexFunc(p.remarks, func(remark object) bool {
		return remark["id"] == q.number("comment_id") && remark["in_reply_to_id"] == nil
	})
	if at < 0 {
		return notFound
	}
	first := p.remarks[at]
	reply := forge.Annotation{Path: first["path"].(string), Line: first["line"].(int), Message: posted.Body}
	q.repo.submit(q.issue, standin.Review{Author: forge.User{Login: Bot}, Remarks: []forge.Annotation{reply}}, "COMMENTED")
	return created(p.remarks[len(p.remarks)-1].with(object{"in_reply_to_id": first["id"]}))
}

type reviewersBody struct {
	Reviewers []string
	Teams     []string `json:"team_reviewers"`
}

func requestReviewers(q *request, asked reviewersBody) answer {
	if len(asked.Teams) > 0 && !allows(q.sim.permissions, "members", "read") {
		return invalid("Could not resolve to a node with the global id of the team.")
	}
	if slices.ContainsFunc(asked.Reviewers, func(login string) bool { return q.repo.roles[login] == "" && login != q.repo.owner() }) {
		return invalid("Reviews may only be requested from collaborators.")
	}
	q.issue.pull.reviewers = append(q.issue.pull.reviewers, asked.Reviewers...)
	return created(pullJSON(q.repo, q.issue))
}

// pendingReview has its id from its start. Until it is submitted, GitHub lists it and its comments only to its author.
type pendingReview struct {
	repo    *Repo
	on      *issue
	author  string
	review  object
	remarks []object
}

// StartReview starts a review, as the first comment in the tab of changed files does.
func (r *Repo) StartReview(by string, number int) standin.PendingReview {
	defer r.sim.lock()()
	i := r.issue(number)
	return &pendingReview{repo: r, on: i, author: by, review: reviewJSON(r, i, standin.Review{Author: forge.User{Login: by}}, "PENDING")}
}

func (p *pendingReview) Add(remark forge.Annotation) {
	defer p.repo.sim.lock()()
	p.remarks = append(p.remarks, remarkJSON(p.repo, p.review, remark))
}

func (p *pendingReview) RequestChanges(body string) {
	r, pull := p.repo, p.on.pull
	defer r.sim.lock()()
	p.on.updated = r.sim.now()
	p.review.with(object{"state": "CHANGES_REQUESTED", "body": body, "submitted_at": p.on.updated})
	pull.reviews = append(pull.reviews, p.review)
	for _, remark := range p.remarks {
		pull.remarks = append(pull.remarks, remark.set(p.on.updated, "updated_at"))
		r.send("pull_request_review_comment", p.author, object{"action": "created", "comment": remark, "pull_request": pullJSON(r, p.on)})
	}
	r.send("pull_request_review", p.author, object{"action": "submitted", "review": p.review, "pull_request": pullJSON(r, p.on)})
}
