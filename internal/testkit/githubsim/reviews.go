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
	submitted := r.reviewJSON(i, review, state)
	i.pull.reviews, i.updated = append(i.pull.reviews, submitted), r.sim.now()
	for _, remark := range review.Remarks {
		i.pull.remarks = append(i.pull.remarks, r.remarkJSON(submitted, remark))
	}
	r.send("pull_request_review", review.Author.Login, object{"action": "submitted", "review": submitted, "pull_request": r.pullJSON(i)})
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

func requestReviewers(q *request, asked struct{ Reviewers []string }) answer {
	if slices.ContainsFunc(asked.Reviewers, func(login string) bool { return q.repo.roles[login] == "" && login != q.repo.owner() }) {
		return invalid("Reviews may only be requested from collaborators.")
	}
	q.issue.pull.reviewers = append(q.issue.pull.reviewers, asked.Reviewers...)
	return created(q.repo.pullJSON(q.issue))
}
