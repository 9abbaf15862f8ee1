package gitea

import (
	"bytes"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"proofmill/internal/testkit/harness"
)

// Workflow has Gitea Actions make one job for each push to a pull request.
const Workflow = "name: CI\non: [pull_request]\njobs:\n  lint:\n    runs-on: scripted\n    steps:\n      - run: make lint\n"

// worker speaks as much of the runners' protocol as it takes to fail a job. It runs nothing.
type worker struct {
	UUID, Token string
}

func (r *Repo) asWorker(w worker, method string, request Object, into any) {
	r.t.Helper()
	body, err := json.Marshal(request)
	harness.Must(r.t, err)
	req, err := http.NewRequest(http.MethodPost, r.server.URL+"/api/actions/runner.v1.RunnerService/"+method, bytes.NewReader(body))
	harness.Must(r.t, err)
	req.Header = http.Header{"Content-Type": {"application/json"}, "X-Runner-Uuid": {w.UUID}, "X-Runner-Token": {w.Token}}
	resp, err := http.DefaultClient.Do(req)
	harness.Must(r.t, err)
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		r.t.Fatalf("%s: %s", method, resp.Status)
	}
	harness.Must(r.t, json.NewDecoder(resp.Body).Decode(into))
}

// FailJob takes the repository's next job of Gitea Actions, and fails it with a log.
func (r *Repo) FailJob(log string) {
	r.t.Helper()
	var invitation struct{ Token string }
	harness.Must(r.t, r.server.Do(Call{Method: http.MethodPost, Route: "repos/" + r.name + "/actions/runners/registration-token", Into: &invitation}))
	var joined struct{ Runner worker }
	r.asWorker(worker{}, "Register", Object{"name": "scripted", "token": invitation.Token, "labels": []string{"scripted"}}, &joined)
	var given struct{ Task struct{ ID string } }
	harness.Until(r.t, "Gitea Actions has a job", func() bool {
		r.asWorker(joined.Runner, "FetchTask", Object{}, &given)
		return given.Task.ID != ""
	})
	var rows []Object
	for line := range strings.SplitSeq(log, "\n") {
		rows = append(rows, Object{"time": time.Now(), "content": line})
	}
	r.asWorker(joined.Runner, "UpdateLog", Object{"taskId": given.Task.ID, "rows": rows, "noMore": true}, &struct{}{})
	r.asWorker(joined.Runner, "UpdateTask", Object{"state": Object{"id": given.Task.ID, "result": "RESULT_FAILURE", "stoppedAt": time.Now()}}, &struct{}{})
}
