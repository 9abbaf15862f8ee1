// Package gitea is proofmill as a bot account on Gitea.
//
// The account needs only write access. Where that is too little to tell
// whether someone may write, the answer is no.
package gitea

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"strconv"
	"time"

	sdk "code.gitea.io/sdk/gitea"
	lru "github.com/hashicorp/golang-lru/v2"

	"proofmill/forge"
	"proofmill/forge/hosted"
	"proofmill/forge/ratelimit"
	"proofmill/internal/operator"
)

// Forge is one account on one server.
type Forge struct {
	*hosted.Credentials
	cfg     operator.Forge
	account *hosted.Account
	http    *http.Client

	self  hosted.Memo[string, *sdk.User] // by token
	repos hosted.Memo[int64, *sdk.Repository]
	jobs  *lru.Cache[jobPlace, int64]
}

// New makes no network call. With a nil budget, this process paces itself alone.
func New(cfg operator.Forge, shared ratelimit.Budget) (*Forge, error) {
	if address, err := url.Parse(cfg.URL); err != nil || address.Host == "" {
		return nil, fmt.Errorf("url %q is not an address; write it as https://HOST", cfg.URL)
	}
	f := &Forge{Credentials: hosted.NewCredentials(cfg), cfg: cfg}
	f.account = &hosted.Account{Key: cfg.Name, Budget: cmp.Or[ratelimit.Budget](shared, &ratelimit.Memory{}), Landmark: cfg.URL + "/api/v1/version"}
	if cfg.WriteInterval != nil {
		f.account.WriteInterval = *cfg.WriteInterval
	}
	f.jobs, _ = lru.New[jobPlace, int64](maxKnownJobs) // it fails only for a size below 1
	f.http = hosted.Client(hosted.RoundTripper(f.send))
	return f, nil
}

// send parks the work while the token is refused, since an operator can replace the token.
func (f *Forge) send(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.Header.Set("Authorization", "token "+f.Settings().Token)
	resp, err := f.account.RoundTrip(req)
	if hosted.Refused(err, http.StatusUnauthorized) {
		return nil, f.Refuse(fmt.Errorf("%w; put a valid access token in token_file", err))
	}
	if err == nil {
		f.Accept()
	}
	return resp, err
}

// client is made for each call, since the SDK's client holds the context.
func (f *Forge) client(ctx context.Context) *sdk.Client {
	// Only the version check, which is off, could fail.
	client, _ := sdk.NewClient(f.cfg.URL, sdk.SetContext(ctx), sdk.SetHTTPClient(f.http), sdk.SetGiteaVersion(""), sdk.SetUserAgent("proofmill"))
	return client
}

// get reads a route that the SDK cannot decode.
func (f *Forge) get(ctx context.Context, route string, into any) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, f.cfg.URL+"/api/v1/"+route, nil)
	if err != nil {
		return err
	}
	resp, err := f.http.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	return json.NewDecoder(resp.Body).Decode(into)
}

// post writes to a route for which the SDK has no method.
func (f *Forge) post(ctx context.Context, route string, body any) error {
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, f.cfg.URL+"/api/v1/"+route, bytes.NewReader(encoded))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	resp, err := f.http.Do(req)
	if err != nil {
		return err
	}
	return resp.Body.Close()
}

// all reads a list to its end. Servers choose their own page size, and not every
// route links to its next page, gives a total, or pages at all.
func all[T any](list func(sdk.ListOptions) ([]T, *sdk.Response, error)) ([]T, error) {
	var previous []T
	count := 0
	return hosted.Pages(func(page int) ([]T, int, error) {
		items, resp, err := list(sdk.ListOptions{Page: page, PageSize: 50})
		if err != nil || len(items) == 0 || reflect.DeepEqual(items, previous) {
			return nil, 0, err
		}
		previous, count = items, count+len(items)
		if resp != nil && resp.Header.Get("X-Total-Count") == strconv.Itoa(count) {
			return items, 0, nil
		}
		return items, page + 1, nil
	})
}

func user(u *sdk.User) forge.User {
	if u == nil {
		return forge.User{}
	}
	return hosted.Person{ID: u.ID, Login: u.UserName}.User()
}

func (f *Forge) me(ctx context.Context) (*sdk.User, error) {
	return f.self.Get(f.Settings().Token, time.Hour, func() (*sdk.User, error) {
		me, _, err := f.client(ctx).GetMyUserInfo()
		return me, err
	})
}

// Self is the token's account.
func (f *Forge) Self(ctx context.Context) (forge.User, error) {
	me, err := f.me(ctx)
	return user(me), err
}

// Identity is the token's account, which Gitea finds by its address.
func (f *Forge) Identity(ctx context.Context, _ forge.Repo) (forge.Identity, error) {
	me, err := f.me(ctx)
	if err != nil {
		return forge.Identity{}, err
	}
	return forge.Identity{Name: me.UserName, Email: me.Email}, nil
}
