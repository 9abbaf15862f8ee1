package setup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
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

// likelyAgent is the first that is installed.
func likelyAgent() string {
	installed := slices.IndexFunc(agentOptions, func(option agentOption) bool {
		_, err := exec.LookPath(option.Kind)
		return err == nil
	})
	return agentOptions[max(installed, 0)].Kind
}

// keepAgentKey stores a key, and tries it with one tiny call. Only a refusal counts
// against it: a provider that cannot be reached now is a doubt, and stops nothing.
func (z *Wizard) keepAgentKey(ctx context.Context, kind, key string) (doubt, err error) {
	if !slices.ContainsFunc(agentOptions, func(option agentOption) bool { return option.Kind == kind }) {
		return nil, errors.New("choose one of the agents listed")
	}
	if key == "" {
		return nil, errors.New("paste the agent's API key")
	}
	path := z.beside(agentKeyFile)
	if err := writePrivate(path, key); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	chosen, err := agent.New(operator.DefaultAgent, agent.Config{Kind: kind, KeyFile: path})
	if err == nil {
		if doubt = chosen.Ping(ctx); !errors.Is(doubt, agent.ErrUnauthorized) {
			return doubt, nil
		}
		err = fmt.Errorf("the model's provider refused that key; paste one that %s can use", kind)
	}
	return nil, errors.Join(err, os.Remove(path))
}
