//go:build integration

package journey_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"proofmill/forge"
	"proofmill/internal/testkit/githubsim"
	"proofmill/internal/testkit/harness"
	model "proofmill/internal/testkit/scriptedmodel"
	"proofmill/internal/testkit/testenv"
)

// scriptedParts tells a role by the words of its prompt.
func scriptedParts(c model.Conversation) model.Step {
	for _, part := range []struct{ words, shell, envelope string }{
		{"Propose a plan", "cat src/greeting", harness.Plan},
		{"Write the tests that will prove", harness.WriteTest, harness.Tests},
		{"Make the approved plan true", harness.Build, harness.Built},
		{"Review the change", "git status", harness.Approval},
	} {
		if !strings.Contains(c.Prompt(), part.words) {
			continue
		}
		if len(c.Results) == 0 {
			return model.Shell(part.shell)
		}
		return model.Finish(part.envelope)
	}
	return model.Fail(http.StatusBadRequest, "")
}

func recorded(t *testing.T, name string) []byte {
	payload, err := os.ReadFile(testenv.Shared(t, "data/github-webhooks/"+name+".payload.json"))
	harness.Must(t, err)
	return payload
}

// replay sends a recorded delivery, with the installation and one field of an object patched in.
func (w *world) replay(name, field, value string) {
	w.Helper()
	var payload map[string]any
	harness.Must(w.T, json.Unmarshal(recorded(w.T, name), &payload))
	object, key, _ := strings.Cut(field, ".")
	payload[object].(map[string]any)[key] = value
	payload["installation"] = map[string]any{"id": githubsim.Installation}
	body, err := json.Marshal(payload)
	harness.Must(w.T, err)
	event, _, _ := strings.Cut(name, "/")
	status, err := w.sim.Deliver(w.service.URL+"/webhook/github", githubsim.Delivery{Event: event, Payload: body})
	harness.Must(w.T, err)
	w.equal("the answer to "+name, status, http.StatusAccepted)
}

func TestRecordedDeliveriesDriveClaudeCodeToAPullRequest(t *testing.T) {
	t.Parallel()
	const key = "dummy-key-of-the-scripted-model"
	claude, seen := testenv.Agent(t, "claude"), gjson.ParseBytes(recorded(t, "issue_comment/created"))
	provider := httptest.NewServer(model.Handler(key, scriptedParts))
	t.Cleanup(provider.Close)

	// The simulator holds what the recordings speak of, and sends nothing itself.
	sim, config := simulator(t)
	person := seen.Get("sender.login").Str
	sim.NextID(seen.Get("sender.id").Int())
	sim.UserID(person)
	sim.NextID(seen.Get("repository.id").Int())
	repo, err := sim.CreateRepo(seen.Get("repository.full_name").Str, seen.Get("repository.default_branch").Str, harness.Project())
	harness.Must(t, err)
	w := &world{T: t, repo: repo, bot: githubsim.Bot, sim: sim}
	service := harness.NewService(t, config+fmt.Sprintf("agents:\n  default: {kind: claude, command: [%q], base_url: %q}\n", claude, provider.URL))
	service.Env = []string{"ANTHROPIC_API_KEY=" + key}
	w.serve(service)

	w.issue = repo.OpenIssue(person, seen.Get("issue.title").Str, seen.Get("issue.body").Str, forge.Label)
	w.replay("issues/labeled", "label.name", forge.Label)
	w.plan(w.issue, 1)
	sim.NextID(seen.Get("comment.id").Int())
	repo.Comment(person, w.issue, "/approve")
	w.replay("issue_comment/created", "comment.body", "/approve")
	pull := w.opened()
	w.holds(pull.Body, "by `"+person+"`")
	w.passes(pull, "scope", "tests", "red-green")
}
