package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"

	"proofmill/internal/text/markdown"
)

// MaxProposal keeps a proposal short enough for a plan to show it whole.
const MaxProposal = 2 << 10

// Proposal is a recipe of an agent's. It says how a project is set up and tested, and nothing of what a change is held to.
type Proposal struct {
	Setup      string             `json:"setup,omitempty"`
	Test       Test               `json:"test,omitzero"`
	Env        map[string]string  `json:"env,omitempty"`
	Services   map[string]Service `json:"services,omitempty"`
	Toolchains map[string]string  `json:"toolchains,omitempty"`
}

// ParseProposal reads a config that has only a Proposal's keys, and that means the same when it is pasted from a plan.
func ParseProposal(data []byte) (*Proposal, error) {
	p, err := readProposal(data)
	if err != nil {
		return nil, err
	}
	if pasted, err := readProposal([]byte(p.YAML())); err != nil || pasted.YAML() != p.YAML() {
		return nil, errors.New("the recipe cannot be written back as config; use plainer names and values")
	}
	return p, nil
}

func readProposal(data []byte) (*Proposal, error) {
	cfg, err := Parse(data, nil)
	if err != nil {
		return nil, err
	}
	p := &Proposal{Setup: cfg.Setup, Test: cfg.Test, Env: cfg.Env, Services: cfg.Services, Toolchains: cfg.Toolchains}
	rest := cfg
	rest.Env, rest.Services, rest.Toolchains = nil, nil, nil
	switch text := p.YAML(); {
	case !reflect.DeepEqual((&Proposal{Setup: p.Setup, Test: p.Test}).Under(Config{}), rest):
		return nil, errors.New("a recipe takes only setup, env, services, toolchains, and under test run, junit, tap and select")
	case len(text) > MaxProposal:
		return nil, fmt.Errorf("the recipe is longer than %d bytes, which is too long to show to a person", MaxProposal)
	case markdown.Printable(text) != text:
		return nil, errors.New("the recipe has characters that a person cannot see")
	}
	return p, nil
}

// Under returns a config with the proposal's settings wherever it has none of its own. A nil Proposal adds nothing.
func (p *Proposal) Under(cfg Config) Config {
	if p == nil {
		return cfg
	}
	cfg.Setup = cmp.Or(cfg.Setup, p.Setup)
	if test := &cfg.Test; test.Run == "" {
		test.Run, test.JUnit, test.TAP, test.Select = p.Test.Run, cmp.Or(test.JUnit, p.Test.JUnit), cmp.Or(test.TAP, p.Test.TAP), cmp.Or(test.Select, p.Test.Select)
	}
	cfg.Env, cfg.Services, cfg.Toolchains = Overlaid(p.Env, cfg.Env), Overlaid(p.Services, cfg.Services), Overlaid(p.Toolchains, cfg.Toolchains)
	return cfg
}

// Overlaid joins two settings' maps, and changes neither.
func Overlaid[V any](under, over map[string]V) map[string]V {
	if len(under) == 0 {
		return over
	}
	both := maps.Clone(under)
	maps.Copy(both, over)
	return both
}

// YAML writes the proposal as the repository's config would hold it.
func (p *Proposal) YAML() string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	write := func(key string, value any, given bool) {
		if given {
			text.WriteString(key + ": ")
			_ = encoder.Encode(value) // text and numbers always encode, and JSON is YAML
		}
	}
	write("toolchains", p.Toolchains, len(p.Toolchains) > 0)
	write("env", p.Env, len(p.Env) > 0)
	write("services", p.Services, len(p.Services) > 0)
	write("setup", p.Setup, p.Setup != "")
	write("test", p.Test, !reflect.ValueOf(p.Test).IsZero())
	return text.String()
}
