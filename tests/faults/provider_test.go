//go:build integration

package faults_test

import (
	"fmt"
	"net/http/httptest"
	"path/filepath"
	"sync/atomic"
	"testing"

	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/scriptedmodel"
	"proofmill/internal/testkit/standin"
	"proofmill/internal/testkit/testenv"
)

// askingAgent is scripted, but makes one call to its model before it hands in a plan.
const askingAgent = `#!/bin/sh -e
curl -fsS -H "x-api-key: $PROOFMILL_MODEL_TOKEN" -d '{"model":"claude-sonnet-5-5"}' "$PROOFMILL_MODEL_URL/v1/messages" >/dev/null
cat >"$PROOFMILL_OUTPUT" <<'END'
` + harness.Plan + "\nEND\n"

func TestARunStopsForTheProvidersReasonAndGoesOnWithoutARestart(t *testing.T) {
	testenv.Need(t, "curl")
	var paid atomic.Bool
	provider := httptest.NewServer(scriptedmodel.Handler("the-new-key", func(scriptedmodel.Conversation) scriptedmodel.Step {
		if !paid.Load() {
			return scriptedmodel.OutOfCredit()
		}
		return scriptedmodel.Say("OK")
	}))
	defer provider.Close()
	w, dir := newWorld(t, 1), harness.Dir(t)
	harness.Must(t, standin.Files{"agent": askingAgent, "key": "the-old-key"}.Write(dir))
	agents := fmt.Sprintf("agents: {default: {kind: command, command: [%q], provider: anthropic, base_url: %q, key_file: %q}}\nsandbox: {kind: none}\n",
		filepath.Join(dir, "agent"), provider.URL, filepath.Join(dir, "key"))
	w.serve(harness.NewService(t, w.forges+agents))
	asked := w.open(0)
	w.hears(asked, "The planner cannot work: the model's provider refused the key.")

	harness.Must(t, standin.Files{"key": "the-new-key\n"}.Write(dir))
	asked.repo.Comment(writer, asked.number, "/proofmill retry")
	w.hears(asked, "is out of credit, or at its spending limit.")

	paid.Store(true)
	asked.repo.Comment(writer, asked.number, "/proofmill retry")
	w.hears(asked, planMarker)
}
