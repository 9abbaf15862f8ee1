package githubsim

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"proofmill/forge"
)

const maxBody = 65536

var tooLong = invalid("Body is too long (maximum is 65536 characters)")

type edit struct{ Body, State string }

func getLabel(q *request) answer {
	if !slices.Contains(q.repo.labels, q.text("name")) {
		return notFound
	}
	return ok(labelJSON(q.repo, q.text("name")))
}

func createLabel(q *request, label struct{ Name string }) answer {
	if slices.Contains(q.repo.labels, label.Name) {
		return invalid("Validation Failed")
	}
	q.repo.labels = append(q.repo.labels, label.Name)
	return created(labelJSON(q.repo, label.Name))
}

func addLabels(q *request, asked struct{ Labels []string }) answer {
	for _, label := range asked.Labels {
		if !slices.Contains(q.issue.labels, label) {
			q.issue.labels = append(q.issue.labels, label)
			q.repo.labelled(Bot, q.issue, label)
		}
	}
	return ok(each(q.issue.labels, within(q.repo, labelJSON)))
}

func (q *request) since() time.Time {
	since, _ := time.Parse(time.RFC3339, q.URL.Query().Get("since")) // zero if absent
	return since
}

func (q *request) inState(i *issue) bool {
	state := cmp.Or(q.URL.Query().Get("state"), "open")
	return !i.deleted && (state == "all" || i.closed == (state == "closed"))
}

// listIssues gives the most recently updated first.
func listIssues(q *request) answer {
	label, since := q.URL.Query().Get("labels"), q.since()
	issues := where(q.repo.issues, func(i *issue) bool {
		return q.inState(i) && !i.updated.Before(since) && (label == "" || slices.Contains(i.labels, label))
	})
	slices.SortFunc(issues, func(a, b *issue) int { return cmp.Or(b.updated.Compare(a.updated), b.number-a.number) })
	return ok(page(q, issues, within(q.repo, issueJSON)))
}

func editIssue(q *request, change edit) answer {
	if change.State == "closed" && !q.issue.closed {
		q.repo.close(Bot, q.issue)
	}
	return ok(issueJSON(q.repo, q.issue))
}

func listBlockers(q *request) answer { return ok(page(q, q.issue.blockers, within(q.repo, issueJSON))) }

func listTimeline(q *request) answer {
	events := slices.Clone(q.issue.labellings)
	for _, source := range q.repo.issues {
		if strings.Contains(source.body, fmt.Sprint("#", q.issue.number)) {
			event := object{"event": "cross-referenced", "source": object{"type": "issue", "issue": issueJSON(q.repo, source)}}
			events = append(events, event.set(source.created, "created_at updated_at"))
		}
	}
	return ok(page(q, events, same))
}

func listComments(q *request) answer {
	since := q.since()
	comments := where(q.repo.comments, func(c *comment) bool {
		return (q.issue == nil || c.on == q.issue) && !c.on.deleted && !c.updated.Before(since)
	})
	return ok(page(q, comments, within(q.repo, commentJSON)))
}

func createComment(q *request, posted edit) answer {
	if len(posted.Body) > maxBody {
		return tooLong
	}
	return created(commentJSON(q.repo, q.repo.post(Bot, q.issue, posted.Body)))
}

func editComment(q *request, change edit) answer {
	c := q.repo.comment(q.number("comment_id"))
	if c == nil || c.on.deleted {
		return notFound
	}
	if len(change.Body) > maxBody {
		return tooLong
	}
	c.body = change.Body
	q.repo.commented(Bot, c, "edited")
	return ok(commentJSON(q.repo, c))
}

func deleteComment(q *request) answer {
	c := q.repo.comment(q.number("comment_id"))
	if c == nil {
		return notFound
	}
	q.repo.comments = where(q.repo.comments, func(other *comment) bool { return other != c })
	q.repo.commented(Bot, c, "deleted")
	return answer{status: http.StatusNoContent}
}

func react(q *request) answer {
	c := q.repo.comment(q.number("comment_id"))
	if c == nil {
		return notFound
	}
	c.reacted = true
	return created(thing(c.id, q.repo.url()).with(object{"user": q.sim.user(Bot), "content": "+1", "created_at": q.sim.now()}))
}

func listPulls(q *request) answer {
	head := q.URL.Query().Get("head")
	pulls := where(q.repo.issues, func(i *issue) bool {
		return i.pull != nil && q.inState(i) && (head == "" || head == q.repo.owner()+":"+i.pull.branch)
	})
	slices.Reverse(pulls)
	return ok(page(q, pulls, within(q.repo, pullJSON)))
}

func createPull(q *request, asked struct {
	Title, Body, Head, Base string
	Draft                   bool
}) answer {
	r := q.repo
	switch {
	case len(asked.Body) > maxBody:
		return tooLong
	case asked.Title == "" || r.tip(asked.Head) == "" || r.tip(asked.Base) == "":
		return invalid("Validation Failed")
	case r.isAncestor(r.tip(asked.Head), r.tip(asked.Base)):
		return invalid("No commits between " + asked.Base + " and " + asked.Head)
	case slices.ContainsFunc(r.issues, func(i *issue) bool { return i.pull != nil && !i.closed && i.pull.branch == asked.Head }):
		return invalid("A pull request already exists for " + r.owner() + ":" + asked.Head + ".")
	}
	return created(pullJSON(r, r.openPull(Bot, forge.Proposal{Branch: asked.Head, Base: asked.Base, Title: asked.Title, Body: asked.Body, Draft: asked.Draft}, false)))
}

// getPull is the one route that says whether a pull request can be merged.
func getPull(q *request) answer {
	p := q.issue.pull
	tip := q.repo.tip(p.base)
	_, conflict := q.repo.git().Run("merge-tree", "--write-tree", tip, p.head)
	shaped := pullJSON(q.repo, q.issue).with(object{"mergeable": conflict == nil})
	shaped["base"].(object)["sha"] = tip
	return ok(shaped)
}

func editPull(q *request, change edit) answer {
	if len(change.Body) > maxBody {
		return tooLong
	}
	q.issue.body = change.Body
	q.repo.pullChanged(Bot, q.issue, "edited")
	return ok(pullJSON(q.repo, q.issue))
}
