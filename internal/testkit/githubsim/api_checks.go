package githubsim

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"

	"proofmill/forge"
)

type checkBody struct {
	Name       string
	Head       string `json:"head_sha"`
	Key        string `json:"external_id"`
	URL        string `json:"details_url"`
	Status     string
	Conclusion forge.Conclusion
	Actions    []struct{ Label, Identifier, Description string }
	Output     struct {
		Title, Summary string
		Annotations    []struct {
			Path, Message string
			Line          int    `json:"start_line"`
			Level         string `json:"annotation_level"`
		}
	}
}

func (b checkBody) fits() bool {
	return len(b.Output.Summary) < maxBody && len(b.Output.Annotations) <= 50 && len(b.Actions) <= 3 && b.Output.Title != ""
}

// apply appends annotations, as GitHub does, so a repeated update duplicates them.
func (b checkBody) apply(run *checkRun) {
	run.Title, run.Summary, run.SignOff = b.Output.Title, b.Output.Summary, len(b.Actions) > 0
	for _, a := range b.Output.Annotations {
		run.Annotations = append(run.Annotations, forge.Annotation{Path: a.Path, Line: a.Line, Level: a.Level, Message: a.Message})
	}
}

// conclusion is empty for a check that says it is finished, and not how.
func (b checkBody) conclusion() forge.Conclusion {
	if b.Status == "queued" && b.Conclusion == "" {
		return forge.Pending
	}
	return b.Conclusion
}

func createCheck(q *request, body checkBody) answer {
	if !body.fits() || body.conclusion() == "" {
		return invalid("Validation Failed")
	}
	if _, err := q.repo.git().Run("cat-file", "-e", body.Head+"^{commit}"); err != nil {
		return invalid("No commit found for SHA: " + body.Head)
	}
	run := &checkRun{id: q.sim.nextID(), app: slug}
	run.CheckRun = forge.CheckRun{Key: body.Key, Name: body.Name, Head: body.Head, Conclusion: body.conclusion(), URL: body.URL}
	body.apply(run)
	q.repo.checks = append(q.repo.checks, run)
	q.repo.send("check_run", Bot, object{"action": "completed", "check_run": checkJSON(q.repo, run)})
	return created(checkJSON(q.repo, run))
}

func (r *Repo) check(id int64) *checkRun {
	if i := slices.IndexFunc(r.checks, func(run *checkRun) bool { return run.id == id }); i >= 0 {
		return r.checks[i]
	}
	return nil
}

func updateCheck(q *request, body checkBody) answer {
	run := q.repo.check(q.number("check_run_id"))
	if run == nil {
		return notFound
	}
	if !body.fits() {
		return invalid("Validation Failed")
	}
	if body.Status != "" {
		run.Key, run.URL, run.Conclusion = body.Key, body.URL, body.conclusion()
	}
	body.apply(run)
	return ok(checkJSON(q.repo, run))
}

func listChecks(q *request) answer {
	query, seen := q.URL.Query(), map[string]bool{}
	var runs []*checkRun
	for _, run := range slices.Backward(q.repo.checks) {
		named := !query.Has("check_name") || query.Get("check_name") == run.Name
		if run.Head == q.text("ref") && named && (!seen[run.Name] || query.Get("filter") == "all") {
			runs, seen[run.Name] = append(runs, run), true
		}
	}
	return ok(object{"total_count": len(runs), "check_runs": page(q, runs, within(q.repo, checkJSON))})
}

func combinedStatus(q *request) answer {
	url, state := q.repo.url(), "pending"
	statuses := where(q.repo.statuses, func(s status) bool { return s.head == q.text("ref") })
	if len(statuses) > 0 {
		state = "failure"
	}
	return ok(object{
		"state": state, "sha": q.text("ref"), "total_count": len(statuses), "repository": q.repo.json(), "url": url, "commit_url": url,
		"statuses": page(q, statuses, func(s status) object {
			return thing(1, url).with(object{"state": state, "context": s.context, "description": s.description}).
				set(nil, "target_url avatar_url").set(longAgo, "created_at updated_at")
		}),
	})
}

func jobLog(q *request) answer {
	q.header.Set("Location", fmt.Sprint(q.sim.URL, "/logs/", q.number("job_id")))
	return answer{status: http.StatusFound}
}

// serveLog stands for the other host to which a job's log redirects.
func (s *Sim) serveLog(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Authorization") != "" {
		s.violated(errors.New("a token was sent to the host of the logs"))
	}
	defer s.lock()()
	id := (&request{Request: r}).number("job_id")
	if repo := s.find(func(repo *Repo) bool { return repo.check(id) != nil }); repo != nil {
		_, _ = io.WriteString(w, repo.check(id).log)
	} else {
		http.NotFound(w, r)
	}
}
