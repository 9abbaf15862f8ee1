package agent_test

import (
	"slices"
	"strings"
	"testing"

	"proofmill/internal/agent"
)

// isolate leaves only stand-ins of the named programs on PATH, and no key.
func isolate(t *testing.T, programs ...string) string {
	dir := t.TempDir()
	for _, name := range programs {
		script(t, dir, name, "")
	}
	t.Setenv("PATH", dir)
	for _, name := range []string{"ANTHROPIC_API_KEY", "OPENAI_API_KEY", "ANTHROPIC_BASE_URL", "OPENAI_BASE_URL"} {
		t.Setenv(name, "")
	}
	return dir
}

func TestNewNamesCauseAndRemedy(t *testing.T) {
	dir := isolate(t, "claude")
	for want, cfg := range map[string]agent.Config{
		"use one of acp, claude, codex":         {Kind: "gemini"},
		"command is missing":                    {Kind: "command"},
		"make it executable":                    {Kind: "command", Command: []string{dir + "/absent"}},
		"npm install -g @openai/codex":          {Kind: "codex"},
		"ANTHROPIC_API_KEY does not hold a key": {Kind: "claude"},
		"key_file: open":                        {Kind: "claude", KeyFile: dir + "/absent"},
		"keep one of":                           {Kind: "claude", KeyFile: "a", KeyEnv: "B"},
		"set provider to one of anthropic":      {Kind: "claude", Provider: "openai"},
		"is not a URL":                          {Kind: "claude", BaseURL: "localhost:8080"},
		"is not a header's name":                {Kind: "claude", NoKey: true, Headers: map[string]string{"a b": "c"}},
		"a control character":                   {Kind: "claude", NoKey: true, Headers: map[string]string{"a": "b\r\nc: d"}},
		"is set by proofmill":                   {Kind: "claude", NoKey: true, Headers: map[string]string{"host": "b"}},
		"is given twice":                        {Kind: "claude", NoKey: true, Headers: map[string]string{"a": "b", "A": "c"}},
		"header_files: ":                        {Kind: "claude", NoKey: true, HeaderFiles: map[string]string{"a": dir + "/absent"}},
		"a price is negative":                   {Kind: "claude", Prices: &agent.Prices{Input: -1}},
	} {
		if _, err := agent.New("fast", cfg); err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "agents.fast: ") {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestRelativePathsStartAtTheConfig(t *testing.T) {
	dir := t.TempDir()
	script(t, dir, "run.js", "")
	cfg := agent.Config{Command: []string{"bin/agent", "./run.js", "./...", "run.js"}, KeyFile: "key"}.Resolve(dir)
	if want := []string{dir + "/bin/agent", dir + "/run.js", "./...", "run.js"}; !slices.Equal(cfg.Command, want) || cfg.KeyFile != dir+"/key" {
		t.Errorf("got %+v", cfg)
	}
}

func TestDiscover(t *testing.T) {
	for _, tc := range []struct {
		programs       []string
		variable, want string
	}{
		{[]string{"claude", "pi"}, "ANTHROPIC_API_KEY", "claude at "},
		{[]string{"claude", "codex"}, "OPENAI_API_KEY", "codex at "},
		{[]string{"claude", "pi"}, "OPENAI_API_KEY", "pi at "},
		{[]string{"claude"}, "OPENAI_API_KEY", "no agent has a key: claude is on PATH but ANTHROPIC_API_KEY is not set"},
		{nil, "OPENAI_API_KEY", "no agent is configured"},
	} {
		isolate(t, tc.programs...)
		t.Setenv(tc.variable, realKey+"\n")
		cfg, said, err := agent.Discover()
		if err != nil {
			said = err.Error()
		} else if secrets := newAgent(t, cfg).Secrets(); !slices.Equal(secrets, []string{realKey}) {
			t.Errorf("secrets = %q", secrets)
		}
		if !strings.HasPrefix(said, tc.want) {
			t.Errorf("%v with %s: %q", tc.programs, tc.variable, said)
		}
	}
}
