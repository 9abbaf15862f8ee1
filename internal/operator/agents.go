package operator

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"proofmill/internal/agent"
	"proofmill/internal/agent/envelope"
)

// OpenAgents validates and returns every agent. If none is configured it discovers an agent, and says which.
func (c Config) OpenAgents() (agents map[string]*agent.Agent, found string, err error) {
	if len(c.Agents) == 0 {
		settings, found, err := agent.Discover()
		if err != nil {
			return nil, "", err
		}
		discovered, err := agent.New(DefaultAgent, settings)
		return map[string]*agent.Agent{DefaultAgent: discovered}, found, err
	}
	agents = map[string]*agent.Agent{}
	var problems []error
	for _, name := range c.AgentNames() {
		if agents[name], err = agent.New(name, overDefault(c.Agents[name], c.Agents[DefaultAgent])); err != nil {
			problems = append(problems, c.at(err, "agents", name))
		}
	}
	unserved := slices.ContainsFunc(envelope.Roles, func(role string) bool { return !slices.Contains(c.AgentNames(), role) })
	if _, ok := c.Agents[DefaultAgent]; !ok && unserved {
		problems = append(problems, c.file.At("agents").Problem("some roles have no agent", "name one agent default"))
	}
	return agents, "", errors.Join(problems...)
}

// AgentNames lists the agents that a repository may choose among.
func (c Config) AgentNames() []string {
	if len(c.Agents) == 0 {
		return []string{DefaultAgent}
	}
	return slices.Sorted(maps.Keys(c.Agents))
}

// overDefault lets an agent with no kind be the default agent with some keys changed.
func overDefault(own, base agent.Config) agent.Config {
	if own.Kind != "" {
		return own
	}
	own.Kind, own.Provider = base.Kind, cmp.Or(own.Provider, base.Provider)
	if own.Command == nil {
		own.Command = base.Command
	}
	if own.Model == "" {
		own.Model, own.Prices = base.Model, cmp.Or(own.Prices, base.Prices)
	}
	// The default's key and headers are never sent to another address.
	if own.BaseURL == "" && own.KeyEnv == "" && own.KeyFile == "" && !own.NoKey {
		own.KeyEnv, own.KeyFile, own.NoKey = base.KeyEnv, base.KeyFile, base.NoKey
		if own.Headers == nil && own.HeaderFiles == nil {
			own.Headers, own.HeaderFiles = base.Headers, base.HeaderFiles
		}
	}
	own.BaseURL = cmp.Or(own.BaseURL, base.BaseURL)
	return own
}
