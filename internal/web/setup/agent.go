package setup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"proofmill/internal/agent"
	"proofmill/internal/operator"
)

const agentKeyFile = "agent.key"

type agentOption struct{ Kind, Label string }

var agentOptions = []agentOption{
	{"claude", "Claude Code, with an Anthropic key"}, {"codex", "Codex, with an OpenAI key"}, {"pi", "Pi, with an Anthropic key"},
}

// needsAgent reports whether the service would find no agent by itself.
func needsAgent() bool {
	_, _, err := agent.Discover()
	return err != nil
}

// likelyAgent is the first kind of agent that is installed.
func likelyAgent() string {
	installed := slices.IndexFunc(agentOptions, func(option agentOption) bool {
		_, err := exec.LookPath(option.Kind)
		return err == nil
	})
	return agentOptions[max(installed, 0)].Kind
}

// keepAgentKey stores a key, and tries it with one tiny call. Only a failure that the form
// can fix rejects the key: any other is shown as a warning, and stops nothing.
func (z *Wizard) keepAgentKey(ctx context.Context, c choice, key string) (doubt, err error) {
	if !slices.ContainsFunc(agentOptions, func(option agentOption) bool { return option.Kind == c.Agent }) {
		return nil, errors.New("choose one of the agents listed")
	}
	if key == "" {
		return nil, errors.New("paste the agent's API key")
	}
	if strings.ContainsFunc(c.Workspace, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, errors.New("a workspace's id is one word, like wrkspc_01AbC")
	}
	settings := agent.Config{Kind: c.Agent, KeyFile: z.beside(agentKeyFile)}
	if c.Workspace != "" {
		settings.Headers = map[string]string{agent.WorkspaceHeader: c.Workspace}
	}
	if err := writePrivate(settings.KeyFile, key); err != nil {
		return nil, err
	}
	doubt, err = tryAgent(ctx, settings)
	if err != nil {
		return nil, errors.Join(err, os.Remove(settings.KeyFile))
	}
	return doubt, nil
}

func tryAgent(ctx context.Context, settings agent.Config) (doubt, err error) {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	chosen, err := agent.New(operator.DefaultAgent, settings)
	if err != nil {
		return nil, err
	}
	_, doubt = chosen.Try(ctx, nil)
	switch {
	case errors.Is(doubt, agent.ErrUnauthorized):
		return nil, fmt.Errorf("the model's provider refused that key; paste one that %s can use", settings.Kind)
	case errors.Is(doubt, agent.ErrWorkspace):
		return nil, fmt.Errorf("%w; enter that id, from the provider's console, under Workspace", agent.ErrWorkspace)
	}
	return doubt, nil
}

// agentSettings is the part of the config that names the chosen agent.
func (c choice) agentSettings() string {
	if c.Agent == "" {
		return ""
	}
	text := fmt.Sprintf("agents:\n  default:\n    kind: %s\n    key_file: %s\n", c.Agent, agentKeyFile)
	if c.Workspace != "" {
		text += fmt.Sprintf("    headers: {%s: %q}\n", agent.WorkspaceHeader, c.Workspace)
	}
	return text
}
