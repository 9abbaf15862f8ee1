package app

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

// Adapter is all that a kind of forge implements.
type Adapter interface {
	runner.Hosted
	webhook.Source
	signin.Provider
	doctor.Host
	// Settings has the secrets as their files now stand.
	Settings() operator.Forge
}

// Adapters has a line for each kind of forge.
var Adapters = map[string]func(operator.Forge, ratelimit.Budget) (Adapter, error){
	operator.GitHub: func(cfg operator.Forge, shared ratelimit.Budget) (Adapter, error) { return github.New(cfg, shared) },
	operator.Gitea:  func(cfg operator.Forge, shared ratelimit.Budget) (Adapter, error) { return gitea.New(cfg, shared) },
}

// OpenForges returns an adapter for each forge of the config, in order. It calls none of them.
func OpenForges(cfg operator.Config, shared ratelimit.Budget) ([]Adapter, error) {
	if err := errors.Join(cfg.CheckKinds(slices.Sorted(maps.Keys(Adapters))), cfg.ReadSecrets()); err != nil {
		return nil, err
	}
	opened := make([]Adapter, len(cfg.Forges))
	var problems []error
	for i, settings := range cfg.Forges {
		var err error
		if opened[i], err = Adapters[settings.Kind](settings, shared); err != nil {
			problems = append(problems, cfg.ForgeProblem(i, err))
		}
	}
	return opened, errors.Join(problems...)
}
