package agent_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"proofmill/internal/agent"
	"proofmill/internal/sandbox"
	model "proofmill/internal/testkit/scriptedmodel"
	"proofmill/internal/testkit/testenv"
)

func TestCommandGetsWhatTheContractPromises(t *testing.T) {
	a := newAgent(t, scripted(t, `cat > prompt; cp "$PROOFMILL_SCHEMA" schema
		echo "$PROOFMILL_ROLE $PROOFMILL_ATTEMPT $COLOUR ${PROOFMILL_MODEL_URL:-no model}"
		[ $PROOFMILL_ATTEMPT = 3 ] || printf '{"summary":"done"}' > "$PROOFMILL_OUTPUT"`))
	for _, kind := range []string{sandbox.Bubblewrap, sandbox.None} {
		box := newBox(t, sandbox.Config{Kind: kind})
		var trace events
		call := agent.Call{
			Role: "builder", Attempt: 2, Prompt: "whole", FollowUp: "part", Session: []byte("junk"),
			Schema: []byte(schema), Env: []string{"COLOUR=red"}, Trace: trace.add,
		}
		reply, err := a.Run(t.Context(), box, call)
		check(t, err)
		prompt, _ := box.ReadFile(sandbox.Checkout, "prompt", 1000)
		seen, _ := box.ReadFile(sandbox.Checkout, "schema", 1000)
		if string(reply.Envelope) != `{"summary":"done"}` || string(prompt) != "whole" || string(seen) != schema ||
			trace.text(agent.EventLog) != "builder 2 red no model" {
			t.Errorf("%s: envelope %s, prompt %q, schema %s, trace %v", kind, reply.Envelope, prompt, seen, trace)
		}
		call.Attempt = 3
		if reply, err := a.Run(t.Context(), box, call); err != nil || len(reply.Envelope) > 0 {
			t.Errorf("%s: a silent call gave %q, %v", kind, reply.Envelope, err)
		}
	}
}

func TestFailureCarriesTheEndOfTheOutputRedacted(t *testing.T) {
	a := newAgent(t, scripted(t, "seq 9999; printf 'no luck with ghp_"+strings.Repeat("a", 36)+"'; exit 4"))
	_, err := a.Run(t.Context(), newBox(t, sandbox.Config{}), agent.Call{})
	exit, ok := errors.AsType[*agent.ExitError](err)
	if !ok || exit.Code != 4 || !strings.HasSuffix(exit.Output, "9999\nno luck with [redacted]") || len(exit.Output) > 5000 {
		t.Errorf("error = %v", err)
	}
}

func wantLimit(t *testing.T, err error, what string) {
	t.Helper()
	if limit, ok := errors.AsType[*agent.LimitError](err); !ok || limit.What != what {
		t.Errorf("error = %v, want the limit on %s", err, what)
	}
}

func TestSandboxLimitsStopTheAgent(t *testing.T) {
	box := newBox(t, sandbox.Config{Limits: sandbox.Limits{Output: 1000}})
	_, err := newAgent(t, scripted(t, "sleep 60")).Run(t.Context(), box, agent.Call{Limit: agent.Limit{Time: 50 * time.Millisecond}})
	wantLimit(t, err, "time")
	_, err = newAgent(t, scripted(t, "yes")).Run(t.Context(), box, agent.Call{})
	wantLimit(t, err, "output")
}

// spender calls the scripted model for ever, and reports no cost.
func spender(t *testing.T, step model.Step) *agent.Agent {
	t.Helper()
	return spenderAt(t, step, &agent.Prices{Input: 1000})
}

func spenderAt(t *testing.T, step model.Step, prices *agent.Prices) *agent.Agent {
	t.Helper()
	testenv.Need(t, "curl")
	server := httptest.NewServer(model.Handler(realKey, func(model.Conversation) model.Step { return step }))
	t.Cleanup(server.Close)
	cfg := scripted(t, `echo $PROOFMILL_MODEL_TOKEN; curl -s --noproxy '' $PROOFMILL_MODEL_URL
		while :; do curl -so /dev/null -H "x-api-key: $PROOFMILL_MODEL_TOKEN" -d '{"model":"novel"}' $PROOFMILL_MODEL_URL/v1/messages; done`)
	cfg.Provider, cfg.BaseURL, cfg.Prices = "anthropic", server.URL, prices
	return newAgent(t, cfg)
}

func TestBudgetIsKeptByTheProxysOwnCount(t *testing.T) {
	a, box := spender(t, model.Say("more")), newBox(t, sandbox.Config{})
	for what, limit := range map[string]agent.Limit{"tokens": {Tokens: 3000}, "money": {USD: 2.5}} {
		var trace events
		reply, err := a.Run(t.Context(), box, agent.Call{Limit: limit, Trace: trace.add})
		wantLimit(t, err, what)
		var traced agent.Usage
		for _, event := range trace {
			traced = traced.Add(event.Usage)
		}
		if want := (agent.Usage{Tokens: 3300, USD: 3}); reply.Usage != want || traced != want {
			t.Errorf("%s: usage %+v, in the trace %+v", what, reply.Usage, traced)
		}
		if !strings.HasPrefix(trace.text(agent.EventLog), "[redacted]\n") || !strings.HasPrefix(trace.text(agent.EventRefused), "The sandbox refused a connection to `127.0.0.1:") {
			t.Errorf("want the token redacted and the refusal noted: %+v", trace)
		}
	}
}

func TestProviderFailureEndsAnAgentThatWouldGoOn(t *testing.T) {
	box := newBox(t, sandbox.Config{})
	_, err := spender(t, model.Fail(http.StatusUnauthorized, "")).Run(t.Context(), box, agent.Call{})
	if !errors.Is(err, agent.ErrUnauthorized) {
		t.Errorf("401: %v", err)
	}
	_, err = spender(t, model.OutOfCredit()).Run(t.Context(), box, agent.Call{})
	if !errors.Is(err, agent.ErrNoCredit) {
		t.Errorf("out of credit: %v", err)
	}
	_, err = spender(t, model.Fail(http.StatusTooManyRequests, "90")).Run(t.Context(), box, agent.Call{})
	if busy, ok := errors.AsType[*agent.BusyError](err); !ok || busy.RetryAfter != 90*time.Second {
		t.Errorf("429: %v", err)
	}
}

func TestUnknownModelIsChargedAtTheDearestRateAndSaysSo(t *testing.T) {
	var trace events
	reply, err := spenderAt(t, model.Say("more"), nil).Run(t.Context(), newBox(t, sandbox.Config{}), agent.Call{Limit: agent.Limit{USD: 0.09}, Trace: trace.add})
	limit, ok := errors.AsType[*agent.LimitError](err)
	if !ok || reply.Usage.USD != 2*0.048 || trace.text(agent.EventWarning) != limit.Unpriced || !strings.Contains(limit.Unpriced, `"novel" is not in the price table`) {
		t.Errorf("error %v, usage %+v, warning %q", err, reply.Usage, trace.text(agent.EventWarning))
	}
}
