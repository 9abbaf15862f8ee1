package main

import (
	"errors"
	"maps"
	"slices"

	"proofmill/forge/gitea"
	"proofmill/forge/github"
	"proofmill/internal/budget"
	"proofmill/internal/config"
	"proofmill/internal/doctor"
	"proofmill/internal/signin"
	"proofmill/runner"
	"proofmill/webhook"
)

// adapter is all that a kind of forge implements.
type adapter interface {
	runner.Hosted
	webhook.Source
	signin.Provider
	doctor.Host
}

// adapters has a line for each kind of forge.
var adapters = map[string]func(config.Forge, budget.Budget) (adapter, error){
	config.GitHub: func(cfg config.Forge, shared budget.Budget) (adapter, error) { return github.New(cfg, shared) },
	config.Gitea:  func(cfg config.Forge, shared budget.Budget) (adapter, error) { return gitea.New(cfg, shared) },
}

// openForges returns an adapter for each forge of the config, in order. It calls none of them.
func openForges(cfg config.Config, shared budget.Budget) ([]adapter, error) {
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
