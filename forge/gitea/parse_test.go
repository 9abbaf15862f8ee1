package gitea_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"proofmill/forge"
	"proofmill/forge/gitea"
	"proofmill/internal/operator"
)

const (
	unlabelled = `"issue": {"number": 1, "labels": [], "pull_request": null}`
	ourPull    = `"pull_request": {"number": 2, "head": {"ref": "proofmill/x"}}`
)

var deliveries = []struct {
	event, fields string
	want          forge.EventKind
}{
	{"issues label_updated", `"issue": {"number": 1, "labels": [{"name": "proofmill"}]}, "changes": {}`, forge.IssueChanged},
	{"issues label_updated", unlabelled + `, "changes": {"removed_labels": [{"name": "proofmill"}]}`, forge.IssueChanged},
	{"issues label_updated", unlabelled + `, "changes": {"removed_labels": [{"name": "bug"}]}`, ""},
	{"issues label_updated", unlabelled, forge.IssueChanged},
	{"issues label_cleared", unlabelled, forge.IssueChanged},
	{"issues opened", unlabelled, ""},
	{"issue_comment created", unlabelled + `, "comment": {"id": 1, "user": {"id": 3, "login": "wren"}, "body": "/approve\r\n"}`, forge.Commented},
	{"issue_comment created", unlabelled + `, "comment": {"id": 1, "user": {"id": -2, "login": "gitea-actions"}, "body": "/approve"}`, ""},
	{"pull_request synchronized", ourPull, forge.PullChanged},
	{"pull_request_rejected reviewed", ourPull, forge.Reviewed + forge.PullChanged},
	{"pull_request_approved reviewed", ourPull, forge.Remarked + forge.PullChanged},
	{"pull_request_approved reviewed", `"pull_request": {"number": 2, "head": {"ref": "topic"}}`, forge.PullChanged},
	{"pull_request_approved reviewed", `"review": {"content": "/proofmill sign-off"}, "pull_request": {"number": 2}`, forge.Remarked + forge.PullChanged},
	{"pull_request_comment reviewed", ourPull, forge.Remarked},
	{"status", `"sha": "ab", "state": "failure", "context": "CI / lint"`, forge.CIFailed},
	{"status", `"sha": "ab", "state": "success", "context": "CI / lint"`, ""},
	{"status", `"sha": "ab", "state": "failure", "context": "proofmill / tests"`, ""},
	{"workflow_job queued", `"workflow_job": {"id": 5, "html_url": "/o/r/actions/runs/1/jobs/0"}`, ""},
	{"push", `"ref": "refs/heads/main", "repository": {"id": 7, "default_branch": "main"}`, forge.BaseMoved},
	{"push", `"ref": "refs/heads/topic", "repository": {"id": 7, "default_branch": "main"}`, forge.BaseMoved},
}

func payload(event, fields string) (name string, body []byte) {
	name, action, _ := strings.Cut(event, " ")
	return name, fmt.Appendf(nil, `{"action": %q, "repository": {"id": 7}, %s}`, action, fields)
}

func parse(name string, body []byte) ([]forge.Event, error) {
	f, err := gitea.New(operator.Forge{URL: "https://git.example"}, nil)
	if err != nil {
		return nil, err
	}
	return f.Parse(http.Header{"X-Gitea-Event": {name}}, body)
}

func TestOnlyWhatConcernsUsIsKept(t *testing.T) {
	for _, d := range deliveries {
		events, err := parse(payload(d.event, d.fields))
		var got forge.EventKind
		for _, event := range events {
			got += event.Kind
		}
		if err != nil || got != d.want {
			t.Errorf("%s with %s: got %q, want %q; error: %v", d.event, d.fields, got, d.want, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, d := range deliveries {
		name, body := payload(d.event, d.fields)
		f.Add(name, body)
	}
	f.Fuzz(func(t *testing.T, name string, body []byte) {
		events, err := parse(name, body)
		if err == nil && !json.Valid(body) {
			t.Error("malformed JSON was accepted")
		}
		for _, event := range events {
			if event.Repo.ID == 0 || event.Number <= 0 && event.Head+event.Branch == "" {
				t.Errorf("an event about nothing: %+v", event)
			}
		}
	})
}
