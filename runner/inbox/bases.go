package inbox

import (
	"bytes"
	"cmp"
	"context"
	"errors"

	"proofmill/forge"
	"proofmill/internal/config"
	"proofmill/internal/judge/gates"
	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"

	lru "github.com/hashicorp/golang-lru/v2"
)

const maxKnownRules = 4096

// base is a branch that pull requests are bound for.
type base struct {
	tip, rules string
	checksAll  bool
}

// RulesCache caches bases by repository and tip, so an entry cannot go out of date.
type RulesCache = lru.Cache[string, base]

// NewRulesCache returns an empty cache.
func NewRulesCache() *RulesCache {
	cache, _ := lru.New[string, base](maxKnownRules) // it fails only for a size below 1
	return cache
}

func (in *Inbox) readBase(ctx context.Context, at watched, host branches, branch string) (found base, err error) {
	if found.tip, err = host.Tip(ctx, at.Repo, branch); err != nil {
		return found, err
	}
	key := run.RepoKey(at.Forge, at.Repo) + "/" + found.tip
	if known, ok := in.Rules.Get(key); ok {
		return known, nil
	}
	if found.rules, err = host.EntryID(ctx, at.Repo, found.tip, pipeline.Dir); err != nil {
		return found, err
	}
	if found.rules != "" {
		text, err := host.File(ctx, at.Repo, found.tip, config.Path)
		if err != nil && !errors.Is(err, forge.ErrGone) {
			return found, err
		}
		found.checksAll = checksAll(text)
	}
	found.rules = cmp.Or(found.rules, run.NoRules)
	in.Rules.Add(key, found)
	return found, nil
}

// checksAll counts an invalid config that mentions check_pull_requests as on, so that a typing error lets nothing through.
func checksAll(configText []byte) bool {
	if cfg, err := config.Parse(configText, gates.Known(config.Config{})); err == nil {
		return cfg.CheckPulls
	}
	return bytes.Contains(configText, []byte("check_pull_requests"))
}

// followBases has each open pull request looked at whose base has moved in a way that could
// change its check. Given a branch, it considers only the pull requests into that branch.
func (in *Inbox) followBases(ctx context.Context, at watched, host branches, branch string) error {
	pulls, err := in.Store.OpenPulls(ctx, run.RepoKey(at.Forge, at.Repo), "")
	if err != nil {
		return err
	}
	bases := map[string]base{}
	var events []forge.Event
	for _, pull := range pulls {
		if branch != "" && pull.Into != branch {
			continue
		}
		now, known := bases[pull.Into]
		if !known {
			if now, err = in.readBase(ctx, at, host, pull.Into); err != nil && !errors.Is(err, forge.ErrGone) {
				return err
			}
			bases[pull.Into] = now
		}
		if now.rules != "" && now.tip != pull.Tip && (pull.HasVerdict || now.checksAll != pull.ChecksAll) {
			events = append(events, forge.Event{Kind: forge.PullChanged, Repo: at.Repo, Number: pull.Number})
		}
	}
	return in.Receive(at.Forge, "", events...)
}
