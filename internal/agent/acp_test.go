package agent_test

import (
	"strings"
	"testing"
	"time"

	"proofmill/internal/agent"
	"proofmill/internal/sandbox"
)

// acpPrelude has what a scripted agent needs to answer requests.
const acpPrelude = `answer() { printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$id" "$1"; }
request() { read -r line; id=${line#*\"id\":}; id=${id%%,*}; }
open() { request; answer '"result":{"protocolVersion":1}'; request; answer '"result":{"sessionId":"s"}'; request; }
say() { printf '{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"%s"}}}}\n' "$1"; }
ask() { printf '{"jsonrpc":"2.0","id":"a","method":"%s","params":%s}\n' "$1" "$2"; read -r said; }
done_() { answer '"result":{"stopReason":"'"${1:-end_turn}"'"}'; sleep 600; }
`

func TestHowATurnOfAScriptedACPAgentEnds(t *testing.T) {
	const options = `{"sessionId":"s","toolCall":{"toolCallId":"t"},"options":[{"kind":"allow_always","name":"A","optionId":"always"},{"kind":"allow_once","name":"O","optionId":"once"}]}`
	for _, tc := range []struct{ name, script, envelope, failure string }{
		{name: "chunks make one envelope", script: `open; echo noise; say '{\"a\":'; say '1}'; done_`, envelope: `{"a":1}`},
		{name: "it is allowed once", script: `open; ask session/request_permission '` + options + `'; case $said in *'"once"'*) say allowed; esac; done_`, envelope: "allowed"},
		{name: "no file is read for it", script: `open; ask fs/read_text_file '{"sessionId":"s","path":"notes"}'; case $said in *-32601*) say refused; esac; done_`, envelope: "refused"},
		{name: "its settings are filled in", script: `open; say "${ACME#*/io/}"; done_`, envelope: "agent/acme"},
		{name: "it gives up", script: `open; done_ refusal`, failure: "stopped early: refusal"},
		{name: "it wants a sign-in", script: `request; answer '"result":{"protocolVersion":1}'; request; answer '"error":{"code":-32000,"message":"Sign in"}'; sleep 600`, failure: "Sign in"},
		{name: "it is of another version", script: `request; answer '"result":{"protocolVersion":9}'; sleep 600`, failure: "version 9"},
		{name: "it crashes", script: `open; echo broken >&2; exit 3`, failure: "status 3: broken"},
		{name: "it speaks no protocol", script: `echo usage`, failure: "does not speak the Agent Client Protocol"},
		{name: "it never answers", script: `sleep 600`, failure: "limit on time"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			cfg := scripted(t, acpPrelude+tc.script)
			cfg.Kind, cfg.Env = "acp", map[string]string{"ACME": "${settings}/acme"}
			call := agent.Call{Prompt: strings.Repeat("task ", 20000)} // more than a pipe holds
			if strings.Contains(tc.failure, "time") {
				call.Limit.Time = 200 * time.Millisecond
			}
			reply, err := newAgent(t, cfg).Run(t.Context(), newBox(t, sandbox.Config{}), call)
			if string(reply.Envelope) != tc.envelope || (err == nil) != (tc.failure == "") || err != nil && !strings.Contains(err.Error(), tc.failure) {
				t.Errorf("envelope %q, error %v", reply.Envelope, err)
			}
		})
	}
}

func TestOnlyAGenericAgentTakesEnvAndHide(t *testing.T) {
	for want, cfg := range map[string]agent.Config{
		"take env and hide out": {Kind: "claude", Hide: []string{".acme"}},
		`"../x"`:                {Kind: "acp", Hide: []string{"../x"}},
		`"A=B"`:                 {Kind: "acp", Env: map[string]string{"A=B": ""}},
		"command is missing":    {Kind: "acp"},
	} {
		if _, err := agent.New("default", cfg); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
