package github_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"proofmill/forge"
	"proofmill/forge/github"
)

const (
	ours    = `"issue": {"number": 1, "labels": [{"name": "Proofmill:strict"}]}`
	others  = `"issue": {"number": 1, "labels": [{"name": "proofmiller"}]}`
	ourPull = `"pull_request": {"number": 2, "head": {"ref": "proofmill/x", "repo": {"id": 7}}}`
)

func says(user, body string) string {
	return fmt.Sprintf(`"comment": {"id": 5, "user": %s, "body": %q}, `, user, body)
}

func run(name, conclusion, branch string) string {
	return fmt.Sprintf(`"check_run": {"name": %q, "conclusion": %q, "check_suite": {"head_branch": %q}}`, name, conclusion, branch)
}

const person = `{"id": 3, "login": "wren", "type": "User"}`

var deliveries = []struct {
	event, fields string
	want          forge.EventKind
}{
	{"issues labeled", `"label": {"name": "proofmill"}, ` + ours, forge.IssueChanged},
	{"issues labeled", `"label": {"name": "bug"}, ` + ours, ""},
	{"issues unlabeled", `"label": {"name": "proofmill"}, ` + others, forge.IssueChanged},
	{"issues transferred", ours, forge.IssueChanged},
	{"issues closed", others, ""},
	{"issues edited", ours, ""},
	{"issue_comment created", says(person, "/approve") + others, forge.Commented},
	{"issue_comment created", says(person, "An answer") + ours, forge.Commented},
	{"issue_comment created", says(person, "> /approve") + others, ""},
	{"issue_comment edited", says(person, "/approve") + ours, ""},
	{"issue_comment created", says("null", "/approve") + ours, ""},
	{"issue_comment created", says(`{"id": 10137, "login": "ghost"}`, "/approve") + ours, ""},
	{"issue_comment created", says(`{"id": 4, "login": "x", "type": "Bot"}`, "/approve") + ours, ""},
	{"pull_request synchronize", ourPull, forge.PullChanged},
	{"pull_request synchronize", strings.Replace(ourPull, "7", "8", 1), forge.PullChanged},
	{"pull_request opened", `"pull_request": {"number": 2, "head": {"ref": "fix", "sha": "ab", "repo": null}}`, forge.PullChanged},
	{"pull_request labeled", `"pull_request": {"number": 2, "head": {"ref": "fix", "sha": "ab"}}`, ""},
	{"merge_group checks_requested", `"merge_group": {"head_sha": "ab", "head_ref": "refs/heads/gh-readonly-queue/release/2/pr-7-cd"}`, forge.Queued},
	{"merge_group destroyed", `"merge_group": {"head_sha": "ab", "head_ref": "refs/heads/gh-readonly-queue/main/pr-7-cd"}`, ""},
	{"pull_request closed", strings.Replace(ourPull, "proofmill/", "", 1), forge.PullChanged},
	{"pull_request edited", `"changes": {"base": {"ref": {"from": "parent"}}}, ` + ourPull, forge.PullChanged},
	{"pull_request_review submitted", `"review": {"id": 1, "state": "changes_requested"}, ` + ourPull, forge.Reviewed + forge.PullChanged},
	{"pull_request_review submitted", `"review": {"id": 1, "state": "approved"}, ` + ourPull, forge.Remarked + forge.PullChanged},
	{"pull_request_review submitted", `"review": {"state": "approved", "body": "/proofmill sign-off"}, "pull_request": {"number": 2}`, forge.Remarked + forge.PullChanged},
	{"pull_request_review submitted", `"review": {"state": "commented", "body": "Why?"}, "pull_request": {"number": 2}`, ""},
	{"issue_comment created", says(person, "@millwright status") + others, forge.Commented},
	{"repository created", `"changes": {}`, forge.RepoChanged},
	{"pull_request_review dismissed", `"review": {"id": 1, "state": "dismissed"}, "pull_request": {"number": 2, "head": {"ref": "topic"}}`, forge.PullChanged},
	{"pull_request_review_comment created", ourPull, forge.Remarked},
	{"pull_request_review_comment created", `"sender": {"id": 9, "login": "lint[bot]"}, ` + ourPull, ""},
	{"pull_request_review_comment edited", ourPull, ""},
	{"check_run completed", run("lint", "failure", "proofmill/x"), forge.CIFailed},
	{"check_run completed", run("lint", "failure", "main"), ""},
	{"check_run completed", run("proofmill/tests", "failure", "proofmill/x"), ""},
	{"check_run rerequested", run("proofmill", "success", ""), forge.Rerun},
	{"check_run requested_action", `"requested_action": {"identifier": "sign-off"}, ` + run("proofmill", "", ""), forge.SignedOff},
	{"check_suite rerequested", `"check_suite": {"head_branch": "proofmill/x"}`, forge.Rerun},
	{"check_suite requested", `"check_suite": {"head_branch": "proofmill/x"}`, ""},
	{"repository renamed", `"changes": {}`, forge.RepoChanged},
	{"installation unsuspend", `"installation": {"id": 1}`, forge.Installed},
}

func payload(event, fields string) (name string, body []byte) {
	name, action, _ := strings.Cut(event, " ")
	return name, fmt.Appendf(nil, `{"action": %q, "repository": {"id": 7, "custom_properties": {"a": ["b"]}}, %s}`, action, fields)
}

func parse(name string, body []byte) ([]forge.Event, error) {
	return new(github.Forge).Parse(http.Header{"X-Github-Event": {name}}, body)
}

func TestOnlyWhatConcernsUsIsKept(t *testing.T) {
	for _, d := range deliveries {
		var got forge.EventKind
		for _, event := range must(parse(payload(d.event, d.fields))) {
			got += event.Kind
		}
		if got != d.want {
			t.Errorf("%s with %s: got %q, want %q", d.event, d.fields, got, d.want)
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
			if (event.Repo.ID == 0 && event.Kind != forge.Installed) || (event.Kind == forge.Commented && (event.Comment == nil || event.Actor.Bot)) {
				t.Errorf("an event that cannot be handled: %+v", event)
			}
		}
	})
}
