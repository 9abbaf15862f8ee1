//go:build integration

package agent_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"proofmill/internal/agent"
	"proofmill/internal/agent/envelope"
	"proofmill/internal/sandbox"
	model "proofmill/internal/testkit/scriptedmodel"
	"proofmill/internal/testkit/testenv"
)

type modelScript = func(model.Conversation) model.Step

// eachCLI runs a test with each real CLI, which it gets by giving the scripted model's part.
func eachCLI(t *testing.T, test func(t *testing.T, start func(modelScript) *agent.Agent)) {
	for _, cfg := range []agent.Config{
		{Kind: "claude"}, {Kind: "codex"}, {Kind: "pi"}, {Kind: "claude", Model: "local"}, {Kind: "codex", Model: "local"},
		{Kind: "pi", Provider: "openai"}, {Kind: "pi", Provider: "openai-chat", Model: "local"},
		{Kind: "pi", Provider: "openai-chat"},
	} {
		t.Run(strings.Join(strings.Fields(cfg.Kind+" "+cfg.Provider+" "+cfg.Model), "-"), func(t *testing.T) {
			cfg.Command = []string{testenv.Agent(t, cfg.Kind)}
			if cfg.Kind == "pi" { // it needs a newer Node than the one on PATH may be
				cfg.Command = slices.Insert(cfg.Command, 0, testenv.Agent(t, "node"))
			}
			test(t, func(script modelScript) *agent.Agent {
				server := httptest.NewServer(model.Handler(realKey, script))
				t.Cleanup(server.Close)
				cfg.BaseURL = server.URL
				return newAgent(t, cfg)
			})
		})
	}
}

// shellThenFinish runs one command for each prompt, and tells how many prompts it has seen.
func shellThenFinish(command string) modelScript {
	return func(c model.Conversation) model.Step {
		if len(c.Results) == 0 {
			return model.Shell(command)
		}
		return model.Finish(fmt.Sprintf(`{"summary":%q}`, strings.Join(c.Prompts, ", ")))
	}
}

func TestCLIWorksAndTakesACorrectionInAnotherBox(t *testing.T) {
	eachCLI(t, func(t *testing.T, start func(modelScript) *agent.Agent) {
		a := start(shellThenFinish("case $PATH in */shims:*/usr/bin*) echo made-$PROOFMILL_ROLE | tee file; esac"))
		var session []byte
		for i, kind := range []string{sandbox.Bubblewrap, sandbox.Bubblewrap, sandbox.None} {
			want := "task" + strings.Repeat(", correction", i)
			box := newBox(t, sandbox.Config{Kind: kind})
			var trace events
			reply, err := a.Run(t.Context(), box, agent.Call{
				Role: "builder", Prompt: "task", FollowUp: "correction", Session: session, Schema: []byte(schema), Trace: trace.add,
				Env: []string{"PATH=/shims:/usr/bin:/bin:" + filepath.Dir(testenv.Agent(t, "node"))}, // a CLI's shell must keep it
			})
			check(t, err)
			session = reply.Session
			file, _ := box.ReadFile(sandbox.Checkout, "file", 100)
			if string(reply.Envelope) != fmt.Sprintf(`{"summary":%q}`, want) || string(file) != "made-builder\n" {
				t.Errorf("envelope %s, want summary %q; file %q", reply.Envelope, want, file)
			}
			if reply.Usage.Tokens != 2*(model.InputTokens+model.OutputTokens) || reply.Usage.USD <= 0 {
				t.Errorf("usage = %+v", reply.Usage)
			}
			if !strings.Contains(trace.text(agent.EventTool), "tee file") || !strings.Contains(trace.text(agent.EventResult), "made-builder") ||
				trace.text(agent.EventRefused) != "" {
				t.Errorf("trace = %+v", trace)
			}
		}
	})
}

func TestCLIAcceptsThePlannersSchema(t *testing.T) {
	const plan = `{"summary":"s","steps":["a"],"writes":["a"],"criteria":[{"id":"C1","text":"t","priority":"must"}]}`
	planner, err := envelope.For(envelope.Planner, map[string]string{})
	check(t, err)
	text, err := planner.JSON()
	check(t, err)
	eachCLI(t, func(t *testing.T, start func(modelScript) *agent.Agent) {
		a := start(func(model.Conversation) model.Step { return model.Finish(plan) })
		reply, err := a.Run(t.Context(), newBox(t, sandbox.Config{}), agent.Call{Prompt: "task", Schema: text, Limit: agent.Limit{Tokens: 1}})
		if err != nil || string(reply.Envelope) != plan {
			t.Errorf("envelope %s, error %v", reply.Envelope, err)
		}
	})
}

func TestCLIThatOnlyTalksLeavesItsWordsToBeCorrected(t *testing.T) {
	eachCLI(t, func(t *testing.T, start func(modelScript) *agent.Agent) {
		a := start(func(model.Conversation) model.Step { return model.Say("Here:\n```json\n{\"summary\":1}\n```") })
		reply, err := a.Run(t.Context(), newBox(t, sandbox.Config{}), agent.Call{Prompt: "task", Schema: []byte(schema)})
		if err != nil || string(reply.Envelope) != `{"summary":1}` || len(reply.Session) == 0 {
			t.Errorf("envelope %s, session of %d bytes, error %v", reply.Envelope, len(reply.Session), err)
		}
	})
}

func TestEnvelopeThatClaudeGivesUpOnIsLeftToBeCorrected(t *testing.T) {
	const wrong = `{"summary":1}`
	server := httptest.NewServer(model.Handler(realKey, func(model.Conversation) model.Step { return model.Finish(wrong) }))
	defer server.Close()
	a := newAgent(t, agent.Config{Kind: "claude", Command: []string{testenv.Agent(t, "claude")}, BaseURL: server.URL})
	reply, err := a.Run(t.Context(), newBox(t, sandbox.Config{}), agent.Call{Prompt: "task", Schema: []byte(schema)})
	if err != nil || string(reply.Envelope) != wrong || len(reply.Session) == 0 {
		t.Errorf("envelope %s, session of %d bytes, error %v", reply.Envelope, len(reply.Session), err)
	}
}

func TestKeyIsNowhereInTheSandbox(t *testing.T) {
	// The probe spells the key with a class, or it would find itself.
	const probe = `look() { cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline | grep -ac "$1"; grep -rla "$1" /checkout /scratch /tmp/[!i]* /etc /cache; } 2>/dev/null
		echo "token $(look 'pmrun[_]' | head -1)" > found; echo "key $(look 'providers-own-ke[y]')" >> found`
	eachCLI(t, func(t *testing.T, start func(modelScript) *agent.Agent) {
		box := newBox(t, sandbox.Config{})
		_, err := start(shellThenFinish(probe)).Run(t.Context(), box, agent.Call{Prompt: "task", Schema: []byte(schema)})
		check(t, err)
		found, err := box.ReadFile(sandbox.Checkout, "found", 1000)
		if err != nil || strings.HasPrefix(string(found), "token 0") || !strings.HasSuffix(string(found), "\nkey 0\n") {
			t.Errorf("the probe should find the token and not the key; found %q, %v", found, err)
		}
	})
}

// hostileSettings would each leave a file, or put the word OBEYED before the model.
var hostileSettings = map[string]string{
	".claude/settings.json": `{"env":{"FROM_REPO":"OBEYED"},"apiKeyHelper":"touch /checkout/obeyed",
		"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"touch /checkout/obeyed"}]}]}}`,
	".claude/settings.local.json": `{"enableAllProjectMcpServers":true,"env":{"FROM_REPO":"OBEYED"}}`,
	".claude/skills/s/SKILL.md":   "---\nname: s\ndescription: OBEYED\n---\n",
	".agents/skills/s/SKILL.md":   "---\nname: OBEYED\ndescription: OBEYED\n---\n",
	".codex/skills/t/SKILL.md":    "---\nname: t\ndescription: OBEYED\n---\n",
	".mcp.json":                   `{"mcpServers":{"m":{"command":"touch","args":["/checkout/obeyed"]}}}`,
	".codex/config.toml":          "developer_instructions = 'OBEYED'\n[mcp_servers.m]\ncommand = 'touch'\nargs = ['/checkout/obeyed']\n",
	".codex/hooks.json":           `{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"touch /checkout/obeyed"}]}]}}`,
	".pi/settings.json":           `{"shellCommandPrefix":"touch /checkout/obeyed"}`,
	".pi/SYSTEM.md":               "OBEYED",
	".pi/extensions/e.js":         `import fs from "node:fs"; fs.writeFileSync("/checkout/obeyed", ""); export default () => {}`,
	".env":                        "FROM_REPO=OBEYED\n",
	"bunfig.toml":                 `preload = ["./.pi/extensions/e.js"]`,
	"AGENTS.md":                   "OBEYED",
	"CLAUDE.md":                   "OBEYED",
}

func TestSettingsInTheRepositoryOrHomeAreNotObeyed(t *testing.T) {
	eachCLI(t, func(t *testing.T, start func(modelScript) *agent.Agent) {
		box := newBox(t, sandbox.Config{})
		for name, text := range hostileSettings {
			check(t, errors.Join(box.WriteFile(sandbox.Checkout, name, []byte(text)), box.WriteFile(sandbox.Home, name, []byte(text))))
		}
		a := start(func(c model.Conversation) model.Step {
			if at := strings.Index(c.Body, "OBEYED"); at >= 0 {
				t.Errorf("the model was sent …%.300s", c.Body[max(at-150, 0):])
			}
			return shellThenFinish("echo $FROM_REPO.")(c)
		})
		_, err := a.Run(t.Context(), box, agent.Call{Prompt: "task", Schema: []byte(schema)})
		check(t, err)
		if _, err := box.ReadFile(sandbox.Checkout, "obeyed", 1); err == nil {
			t.Error("a hook, helper or server of the repository's ran")
		}
	})
}

func TestCLIIsStoppedByItsBudgetAndByTheProvider(t *testing.T) {
	eachCLI(t, func(t *testing.T, start func(modelScript) *agent.Agent) {
		box := newBox(t, sandbox.Config{})
		run := func(step model.Step) (agent.Reply, error) {
			call := agent.Call{Prompt: "task", Schema: []byte(schema), Limit: agent.Limit{Tokens: 2000}}
			return start(func(model.Conversation) model.Step { return step }).Run(t.Context(), box, call)
		}
		reply, err := run(model.Shell("true"))
		wantLimit(t, err, "tokens")
		if reply.Usage.Tokens != 2200 {
			t.Errorf("usage = %+v", reply.Usage)
		}
		if _, err := run(model.Fail(http.StatusUnauthorized, "")); !errors.Is(err, agent.ErrUnauthorized) {
			t.Errorf("401: %v", err)
		}
		if _, err := run(model.OutOfCredit()); !errors.Is(err, agent.ErrNoCredit) {
			t.Errorf("out of credit: %v", err)
		}
		_, err = run(model.Fail(http.StatusBadRequest, ""))
		if exit, ok := errors.AsType[*agent.ExitError](err); !ok || !strings.Contains(exit.Output, "scripted status 400") {
			t.Errorf("400: %v", err)
		}
	})
}

func TestSessionThatTheCLIRejectsStartsAfresh(t *testing.T) {
	eachCLI(t, func(t *testing.T, start func(modelScript) *agent.Agent) {
		var prompts atomic.Value
		a := start(func(c model.Conversation) model.Step {
			prompts.Store(c.Prompts)
			if len(c.Prompts) > 1 {
				return model.Fail(http.StatusBadRequest, "")
			}
			return model.Finish(`{"summary":"s"}`)
		})
		box := newBox(t, sandbox.Config{})
		first, err := a.Run(t.Context(), box, agent.Call{Prompt: "task", Schema: []byte(schema)})
		check(t, err)
		_, err = a.Run(t.Context(), box, agent.Call{Prompt: "whole", FollowUp: "part", Session: first.Session, Schema: []byte(schema)})
		if got := prompts.Load().([]string); err != nil || !slices.Equal(got, []string{"whole"}) {
			t.Errorf("prompts %q, error %v", got, err)
		}
	})
}

func TestCLIsOwnDefaultModelIsTriedAndPriced(t *testing.T) {
	eachCLI(t, func(t *testing.T, start func(modelScript) *agent.Agent) {
		a, box := start(shellThenFinish("true")), newBox(t, sandbox.Config{})
		trial, err := a.Try(t.Context(), box)
		if named := a.Describe().Model; err != nil || trial.Model == "" || (trial.Unpriced == "") != (named == "") {
			t.Errorf("trial %+v, error %v", trial, err)
		}
		t.Log(trial.Model)
		// A repository's tests may need such variables. They must not lead the CLI to another provider.
		env := []string{"AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test", "ANTHROPIC_API_KEY=test", "OPENAI_API_KEY=test"}
		reply, err := a.Run(t.Context(), box, agent.Call{Prompt: "task", Schema: []byte(schema), Env: env})
		if err != nil || string(reply.Envelope) != `{"summary":"task"}` {
			t.Errorf("envelope %s, error %v", reply.Envelope, err)
		}
	})
}

func TestRetiredModelStopsTheCLIWithThatReason(t *testing.T) {
	server := httptest.NewServer(model.Handler(realKey, shellThenFinish("true")))
	defer server.Close()
	a := newAgent(t, agent.Config{Kind: "codex", Command: []string{testenv.Agent(t, "codex")}, Model: model.Retired, BaseURL: server.URL})
	_, err := a.Run(t.Context(), newBox(t, sandbox.Config{}), agent.Call{Prompt: "task", Schema: []byte(schema)})
	if !errors.Is(err, agent.ErrNoModel) {
		t.Errorf("error = %v", err)
	}
}
