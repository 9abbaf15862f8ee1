package main

import (
	"errors"
	"maps"
	"slices"

	"proofmill/forge/gitea"
	"proofmill/forge/github"
	"proofmill/forge/ratelimit"
	"proofmill/internal/cli/doctor"
	"proofmill/internal/operator"
	"proofmill/internal/web/signin"
	"proofmill/runner"
	"proofmill/webhook"
)

// adapter is all that a kind of forge implements.
type adapter interface {
	runner.Hosted
	webhook.Source
	signin.Provider
	doctor.Host
	// Settings has the secrets as their files now stand.
	Settings() operator.Forge
}

// adapters has a line for each kind of forge.
var adapters = map[string]func(operator.Forge, ratelimit.Budget) (adapter, error){
	operator.GitHub: func(cfg operator.Forge, shared ratelimit.Budget) (adapter, error) { return github.New(cfg, shared) },
	operator.Gitea:  func(cfg operator.Forge, shared ratelimit.Budget) (adapter, error) { return gitea.New(cfg, shared) },
}

// openForges returns an adapter for each forge of the config, in order. It calls none of them.
func openForges(cfg operator.Config, shared ratelimit.Budget) ([]adapter, error) {
	if err := errors.Join(cfg.CheckKinds(slices.Sorted(maps.Keys(adapters))), cfg.ReadSecrets()); err != nil {
		return nil, err
	}
	opened := make([]adapter, len(cfg.Forges))
	var problems []error
	for i, settings := range cfg.Forges {
		var err error
		if opened[i], err = adapters[settings.Kind](settings, shared); err != nil {
			problems = append(problems, cfg.ForgeProblem(i, err))
		}
	}
	return opened, errors.Join(problems...)
}
