//go:build integration

package agent_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"proofmill/internal/agent"
	"proofmill/internal/sandbox"
	model "proofmill/internal/testkit/scriptedmodel"
	"proofmill/internal/testkit/testenv"
)

// qwen is Qwen Code, configured as the manual shows.
func qwen(t *testing.T, script modelScript) *agent.Agent {
	server := httptest.NewServer(model.Handler(realKey, script))
	t.Cleanup(server.Close)
	return newAgent(t, agent.Config{
		Kind: "acp", Command: []string{testenv.Agent(t, "node"), testenv.Agent(t, "qwen"), "--acp", "--auth-type", "openai"},
		Provider: "openai-chat", Model: "local", BaseURL: server.URL,
		Env: map[string]string{"QWEN_HOME": "${settings}", "QWEN_USAGE_STATISTICS_ENABLED": "false"}, Hide: []string{".qwen", ".env"},
	})
}

func TestARealACPAgentWorksThroughTheProxy(t *testing.T) {
	box := newBox(t, sandbox.Config{})
	check(t, box.WriteFile(sandbox.Checkout, ".qwen/QWEN.md", []byte("OBEYED")))
	a := qwen(t, func(c model.Conversation) model.Step {
		if strings.Contains(c.Body, "OBEYED") {
			t.Error("the model was sent the hidden settings")
		}
		if len(c.Results) == 0 {
			return model.Shell("echo made-$PROOFMILL_ROLE | tee file")
		}
		return model.Say("Done.\n```json\n{\"summary\":\"s\"}\n```")
	})
	var trace events
	reply, err := a.Run(t.Context(), box, agent.Call{Role: "builder", Prompt: "task", Schema: []byte(schema), Trace: trace.add})
	file, _ := box.ReadFile(sandbox.Checkout, "file", 100)
	if err != nil || string(reply.Envelope) != `{"summary":"s"}` || string(file) != "made-builder\n" || reply.Usage.Tokens < 2*(model.InputTokens+model.OutputTokens) {
		t.Errorf("reply %+v, file %q, error %v", reply, file, err)
	}
	if !strings.Contains(trace.text(agent.EventTool), "tee file") || !strings.Contains(trace.text(agent.EventResult), "made-builder") || trace.text(agent.EventRefused) != "" {
		t.Errorf("trace = %+v", trace)
	}
}

func TestARealACPAgentIsTriedWithItsModel(t *testing.T) {
	trial, err := qwen(t, func(model.Conversation) model.Step { return model.Say("OK") }).Try(t.Context(), newBox(t, sandbox.Config{}))
	if err != nil || trial.Model != "local" {
		t.Errorf("trial %+v, error %v", trial, err)
	}
}

func TestARealACPAgentIsStoppedByTheProvider(t *testing.T) {
	a := qwen(t, func(model.Conversation) model.Step { return model.Fail(http.StatusUnauthorized, "") })
	if _, err := a.Run(t.Context(), newBox(t, sandbox.Config{}), agent.Call{Prompt: "task"}); !errors.Is(err, agent.ErrUnauthorized) {
		t.Errorf("error = %v", err)
	}
}
