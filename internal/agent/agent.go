// Package agent runs a coding agent in a sandbox and brings back its envelope.
//
// The provider's key stays in this process: an agent holds only a token for the
// model proxy, good for one call of Run. What is spent is what that proxy counted,
// never what the agent reports. Nothing in the repository configures an agent.
package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"proofmill/internal/agent/proxy"
	"proofmill/internal/sandbox"
)

// kind is how one sort of agent is driven.
type kind struct {
	// providers lists the providers that the agent can call, the default first.
	providers []string
	// install says how to get the agent's program.
	install string
	// generic is set for a kind that stands for many programs. The config names the program, and may name no provider.
	generic bool
	// masks lists the files of a checkout that the agent would obey, whatever it is told.
	masks []string
	// choosesByEnv is set when a repository's variables could change the agent's default model.
	choosesByEnv bool
	args         func(*turn) []string
	// configure returns files for the turn's folder, and variables.
	configure func(t *turn, modelURL string) (files map[string]string, env []string)
	// read takes one JSON line of output. With neither read nor converse, the output is a log and the envelope is a file.
	read func(*turn, gjson.Result)
	// converse runs the command of an agent that is not simply given its prompt on standard input.
	converse func(context.Context, *turn, sandbox.Command) (sandbox.Result, error)
	// transcript is a pattern for the session's file in the turn's folder, with %s for its id.
	transcript string
}

// speaks reports whether the agent's output holds its events and its envelope.
func (k kind) speaks() bool { return k.read != nil || k.converse != nil }

var kinds = map[string]kind{"command": command, "acp": acpAgent, "claude": claude, "codex": codex, "pi": pi}

// Agent is safe for concurrent use.
type Agent struct {
	name     string
	cfg      Config
	kind     kind
	argv     []string
	provider *proxy.Provider // nil for a command that needs no model
	// defaultModel is the CLI's own choice, once it has been asked.
	defaultModel atomic.Pointer[string]
}

// Description is what evidence records of an agent.
type Description struct {
	Name  string `json:"name"`
	Kind  string `json:"kind"`
	Model string `json:"model,omitempty"`
}

// New checks all that can be checked without starting the agent.
func New(name string, cfg Config) (*Agent, error) {
	k, ok := kinds[cfg.Kind]
	if !ok {
		return nil, fmt.Errorf("agents.%s: kind %q is unknown; use one of %s",
			name, cfg.Kind, strings.Join(slices.Sorted(maps.Keys(kinds)), ", "))
	}
	if !k.generic {
		cfg.Provider = cmp.Or(cfg.Provider, k.providers[0])
	}
	a := &Agent{name: name, cfg: cfg, kind: k}
	err := cfg.checkSettings(k)
	if err == nil {
		a.argv, err = findProgram(cfg, k)
	}
	if err == nil {
		a.provider, err = cfg.provider(k.providers)
	}
	if err != nil {
		return nil, fmt.Errorf("agents.%s: %w", name, err)
	}
	return a, nil
}

func findProgram(cfg Config, k kind) ([]string, error) {
	argv := slices.Clone(cfg.Command)
	if len(argv) == 0 && k.generic {
		return nil, errors.New("command is missing; write it like command: [/opt/agent/run, --flag]")
	}
	if len(argv) == 0 {
		argv = []string{cfg.Kind}
	}
	path, err := exec.LookPath(argv[0])
	if err != nil {
		return nil, fmt.Errorf("cannot run %s: %w; %s, or give its path in command", argv[0], errors.Unwrap(err), k.install)
	}
	argv[0], err = filepath.Abs(path)
	return argv, err
}

// Discover picks an agent for a config that names none, and says which and why.
func Discover() (Config, string, error) {
	var keyless []string
	for _, name := range []string{"claude", "codex", "pi"} {
		path, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		for _, provider := range kinds[name].providers {
			if variable := providers[provider].keyEnv; os.Getenv(variable) != "" {
				return Config{Kind: name, Provider: provider}, fmt.Sprintf("%s at %s, with the key in %s", name, path, variable), nil
			}
		}
		keyless = append(keyless, fmt.Sprintf("%s is on PATH but %s is not set", name, providers[kinds[name].providers[0]].keyEnv))
	}
	if len(keyless) > 0 {
		return Config{}, "", fmt.Errorf("no agent has a key: %s; set it, or name a key_file under agents in the config",
			strings.Join(keyless, ", "))
	}
	return Config{}, "", fmt.Errorf("no agent is configured, and none of claude, codex and pi is on PATH; %s and set %s, or add agents to the config",
		claude.install, providers[anthropic].keyEnv)
}

// Describe names the agent. Model is empty when the choice is left to the program.
func (a *Agent) Describe() Description {
	return Description{Name: a.name, Kind: a.cfg.Kind, Model: a.cfg.Model}
}

// Secrets lists the values that must not be shown.
func (a *Agent) Secrets() []string {
	if a.provider == nil {
		return nil
	}
	return a.provider.Credentials().Secrets
}

// Install says how to get the agent's current program.
func (a *Agent) Install() string { return a.kind.install }
