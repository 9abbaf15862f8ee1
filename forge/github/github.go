// Package github is proofmill as a GitHub App.
//
// A repository is known by its id: its name is confirmed before use, since an
// old name may since have gone to another. No token is sent to a host other
// than the configured one, and calls within an installation share one budget.
package github

import (
	"cmp"
	"crypto/rsa"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"time"

	gh "github.com/google/go-github/v62/github"

	"proofmill/forge"
	"proofmill/forge/hosted"
	"proofmill/forge/ratelimit"
	"proofmill/internal/operator"
)

// Forge is one App on github.com or an Enterprise server.
type Forge struct {
	*hosted.Credentials
	cfg    operator.Forge
	api    *url.URL
	budget ratelimit.Budget
	cache  hosted.Cache
	// appAccount carries the calls that are made as the App itself.
	appAccount *hosted.Account
	app        *gh.Client

	mu            sync.Mutex
	installations map[int64]*installation

	self    hosted.Memo[struct{}, forge.User]
	keys    hosted.Memo[string, *rsa.PrivateKey]
	places  hosted.Memo[int64, place]
	signing hosted.Memo[branch, bool]
}

// New makes no network call. With a nil budget, this process paces itself alone.
func New(cfg operator.Forge, shared ratelimit.Budget) (*Forge, error) {
	if _, err := parseKey(cfg.PrivateKey); err != nil {
		return nil, err
	}
	api, err := url.Parse(strings.TrimRight(cfg.APIURL, "/") + "/")
	if err != nil || api.Host == "" {
		return nil, fmt.Errorf("api_url %q is not an address; use https://api.github.com, or https://HOST/api/v3 for an Enterprise server", cfg.APIURL)
	}
	if cfg.WriteInterval == nil {
		cfg.WriteInterval = new(time.Second)
	}
	f := &Forge{Credentials: hosted.NewCredentials(cfg), cfg: cfg, api: api, installations: map[int64]*installation{}}
	f.budget = cmp.Or[ratelimit.Budget](shared, &ratelimit.Memory{})
	f.appAccount = &hosted.Account{Key: cfg.Name + "/app", Budget: f.budget, Cache: &f.cache, Landmark: api.String() + "app"}
	f.app = f.client(hosted.RoundTripper(f.asApp))
	return f, nil
}

// Quota gives the calls that each installation had left when GitHub last said.
func (f *Forge) Quota() map[int64]int {
	f.mu.Lock()
	defer f.mu.Unlock()
	quota := map[int64]int{}
	for id, installed := range f.installations {
		if calls, known := installed.account.Remaining(); known {
			quota[id] = calls
		}
	}
	return quota
}

const perPage = 100

// all reads a list to its end.
func all[T any](list func(gh.ListOptions) ([]T, *gh.Response, error)) ([]T, error) {
	return hosted.Pages(func(page int) ([]T, int, error) {
		items, resp, err := list(gh.ListOptions{Page: page, PerPage: perPage})
		if err != nil {
			return nil, 0, err
		}
		return items, resp.NextPage, nil
	})
}

func user(u *gh.User) forge.User {
	return hosted.Person{ID: u.GetID(), Login: u.GetLogin(), Type: u.GetType()}.User()
}
