package agent_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"proofmill/internal/agent"
	"proofmill/internal/environment/toolchains"
	"proofmill/internal/sandbox"
	"proofmill/internal/testkit/testenv"
)

const (
	realKey = "the-providers-own-key-0123456789"
	schema  = `{"type":"object","properties":{"summary":{"type":"string"},"notes":{"type":["null","array"],"items":{"type":"string"}}},"required":["summary"],"additionalProperties":false}`
)

func TestMain(m *testing.M) {
	sandbox.Init()
	os.Exit(m.Run())
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newBox(t *testing.T, cfg sandbox.Config) *sandbox.Box {
	t.Helper()
	cfg.Tools = toolchains.Tools()
	s, err := sandbox.New(t.Context(), cfg, t.TempDir())
	if errors.Is(err, sandbox.ErrUnavailable) {
		testenv.Missing(t, err.Error())
	}
	check(t, err)
	box, err := s.Open(sandbox.Layout{})
	check(t, err)
	t.Cleanup(func() { check(t, box.Close()) })
	return box
}

// newAgent gives the agent realKey if it has a provider.
func newAgent(t *testing.T, cfg agent.Config) *agent.Agent {
	t.Helper()
	if cfg.BaseURL != "" {
		cfg.KeyEnv = "TEST_MODEL_KEY"
		t.Setenv(cfg.KeyEnv, realKey)
	}
	a, err := agent.New("default", cfg)
	check(t, err)
	return a
}

func script(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	check(t, os.WriteFile(path, []byte("#!/bin/sh -e\n"+text), 0o755))
	return path
}

func scripted(t *testing.T, text string) agent.Config {
	t.Helper()
	return agent.Config{Kind: "command", Command: []string{script(t, t.TempDir(), "agent", text)}}
}

type events []agent.Event

func (e *events) add(event agent.Event) { *e = append(*e, event) }

func (e *events) text(kind string) string {
	var lines []string
	for _, event := range *e {
		if event.Kind == kind {
			lines = append(lines, event.Text)
		}
	}
	return strings.Join(lines, "\n")
}
