package agent_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"proofmill/internal/agent"
	"proofmill/internal/sandbox"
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
