package githubsim

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"proofmill/forge"
	"proofmill/internal/testkit/standin"
)

// object is JSON. Its methods fill in the many fields that GitHub's description requires and nobody reads.
type object map[string]any

const longAgo = "2020-01-01T00:00:00Z"

func (o object) set(value any, names string) object {
	for name := range strings.FieldsSeq(names) {
		o[name] = value
	}
	return o
}

func (o object) urls(base, names string) object {
	for name := range strings.FieldsSeq(names) {
		o[name+"_url"] = base + "/" + name
	}
	return o
}

func (o object) with(more object) object {
	maps.Copy(o, more)
	return o
}

func thing(id int64, url string) object {
	return object{"id": id, "node_id": fmt.Sprint("N", id), "url": url, "html_url": strings.Replace(url, apiRoot+"/repos", "", 1)}
}

func links(url, names string) object { return object{}.set(object{"href": url}, names) }

func each[T any](items []T, shape func(T) object) []object {
	shaped := []object{}
	for _, item := range items {
		shaped = append(shaped, shape(item))
	}
	return shaped
}

func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}

func (s *Sim) user(login string) object {
	if login == "" {
		return nil
	}
	url, kind := fmt.Sprint(s.URL, "/user/", s.userID(login)), "User"
	if strings.HasSuffix(login, "[bot]") {
		kind = "Bot"
	}
	return thing(s.userID(login), url).with(object{"login": login, "type": kind, "site_admin": false, "gravatar_id": ""}).
		urls(url, "avatar events followers following gists organizations received_events repos starred subscriptions")
}

func (s *Sim) appJSON(name string) object {
	return thing(AppID, s.URL).with(object{
		"slug": name, "name": name, "owner": s.user("operator"), "description": nil, "permissions": s.permissions, "events": s.events(),
	}).urls(s.URL, "external").set(longAgo, "created_at updated_at")
}

func (r *Repo) url() string { return r.sim.URL + apiRoot + "/repos/" + r.name }

func issueURL(r *Repo, i *issue) string { return fmt.Sprint(r.url(), "/issues/", i.number) }

func (r *Repo) json() object {
	return thing(r.ID, r.url()).
		urls(r.url(), `archive assignees blobs branches collaborators comments commits compare contents contributors deployments
			downloads events forks git_commits git_refs git_tags hooks issue_comment issue_events issues keys labels languages merges
			milestones notifications pulls releases stargazers statuses subscribers subscription tags teams trees git ssh svn`).
		set(false, "fork private disabled has_downloads has_projects has_wiki has_pages has_discussions").
		set(0, "forks forks_count open_issues open_issues_count size stargazers_count watchers watchers_count network_count subscribers_count").
		set(nil, "description homepage language license mirror_url").
		set(longAgo, "created_at updated_at pushed_at").
		with(object{
			"name": r.name[len(r.owner())+1:], "full_name": r.name, "owner": r.sim.user(r.owner()), "default_branch": r.defaultBranch,
			"archived": r.archived, "has_issues": true, "clone_url": r.sim.URL + "/" + r.name + ".git", "custom_properties": object{"teams": []string{"a", "b"}},
		})
}

func labelJSON(r *Repo, name string) object {
	return thing(int64(slices.Index(r.labels, name)+1), r.url()+"/labels").
		with(object{"name": name, "color": "ededed", "default": false, "description": ""}).set(nil, "archived_at archived_by")
}

func labellingJSON(r *Repo, by, label string) object {
	return thing(r.sim.nextID(), r.url()).set(nil, "commit_id commit_url performed_via_github_app").with(object{
		"event": "labeled", "actor": r.sim.user(cmp.Or(by, "ghost")), "created_at": r.sim.now(), "label": object{"name": label, "color": "ededed"},
	})
}

func issueJSON(r *Repo, i *issue) object {
	url := issueURL(r, i)
	o := thing(i.id, url).urls(url, "comments events labels").set(nil, "assignee milestone closed_at").with(object{
		"number": i.number, "title": i.title, "body": orNull(i.body), "user": r.sim.user(i.author), "state": "open", "locked": false, "comments": 0,
		"labels": each(i.labels, within(r, labelJSON)), "created_at": i.created, "updated_at": i.updated, "repository_url": r.url(), "author_association": "NONE",
	})
	if i.closed {
		o["state"], o["closed_at"] = "closed", i.updated
	}
	if i.pull != nil {
		o["html_url"] = fmt.Sprint(r.sim.URL, "/", r.name, "/pull/", i.number)
		o["pull_request"] = object{"url": url}.urls(url, "html diff patch")
	}
	return o
}

func commentJSON(r *Repo, c *comment) object {
	return thing(c.id, fmt.Sprint(r.url(), "/issues/comments/", c.id)).with(object{
		"body": c.body, "user": r.sim.user(c.author), "issue_url": issueURL(r, c.on), "created_at": c.created, "updated_at": c.updated,
	})
}

func pullJSON(r *Repo, i *issue) object {
	url, p := issueURL(r, i), i.pull
	end := func(branch, commit string) object {
		return object{"label": r.owner() + ":" + branch, "ref": branch, "sha": commit, "repo": r.json(), "user": r.sim.user(r.owner())}
	}
	o := issueJSON(r, i).urls(url, "commits diff patch issue review_comment review_comments statuses").
		set(0, "additions deletions changed_files commits review_comments").set(nil, "auto_merge mergeable merged_by merged_at").
		with(object{
			"head": end(p.branch, p.head), "base": end(p.base, ""), "merged": p.mergeCommit != "", "maintainer_can_modify": false,
			// Until a merge, this field names a trial merge.
			"merge_commit_sha": cmp.Or(p.mergeCommit, strings.Repeat("1", 40)), "mergeable_state": "unknown",
			"_links": links(url, "comments commits statuses html issue review_comments review_comment self"),
		})
	if p.fork {
		o["head"].(object)["repo"].(object)["id"] = r.ID + 1e6
	}
	if p.trunk != "" {
		o["stack"] = object{"base": object{"ref": p.trunk, "sha": r.tip(p.trunk)}}.set(1, "id number size position")
	}
	delete(o, "pull_request")
	if p.mergeCommit != "" {
		o["merged_at"] = i.updated
	}
	return o
}

func reviewJSON(r *Repo, i *issue, review standin.Review, state string) object {
	url := issueURL(r, i)
	return thing(r.sim.nextID(), url).urls(url, "pull_request").with(object{
		"user": r.sim.user(review.Author.Login), "body": review.Body, "state": state, "commit_id": i.pull.head,
		"submitted_at": r.sim.now(), "author_association": "NONE", "_links": links(url, "self html pull_request"),
	})
}

func remarkJSON(r *Repo, review object, remark forge.Annotation) object {
	return maps.Clone(review).set(r.sim.now(), "created_at updated_at").with(object{
		"id": r.sim.nextID(), "pull_request_review_id": review["id"], "original_commit_id": review["commit_id"],
		"diff_hunk": "", "path": remark.Path, "line": remark.Line, "body": remark.Message,
	})
}

func checkJSON(r *Repo, run *checkRun) object {
	url := fmt.Sprint(r.url(), "/check-runs/", run.id)
	suite := object{"id": 1, "head_sha": run.Head}
	for _, i := range r.issues {
		if i.pull != nil && i.pull.head == run.Head {
			suite["head_branch"] = i.pull.branch
		}
	}
	status, conclusion := "completed", string(run.Conclusion)
	if run.Conclusion == forge.Pending {
		status, conclusion = "queued", ""
	}
	return thing(run.id, url).set(longAgo, "started_at completed_at").with(object{
		"name": run.Name, "head_sha": run.Head, "external_id": run.Key, "details_url": orNull(run.URL), "status": status,
		"conclusion": orNull(conclusion), "check_suite": suite, "app": r.sim.appJSON(run.app), "pull_requests": []object{},
		"output": object{"title": run.Title, "summary": run.Summary, "text": nil, "annotations_count": len(run.Annotations)}.urls(url, "annotations"),
	})
}

// within gives a shape its repository, for the items of a list.
func within[T any](r *Repo, shape func(*Repo, T) object) func(T) object {
	return func(item T) object { return shape(r, item) }
}
