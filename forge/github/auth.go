package github

import (
	"context"
	"crypto/rsa"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	"github.com/golang-jwt/jwt/v4" // the one whose claims ghinstallation signs
	gh "github.com/google/go-github/v62/github"

	"proofmill/forge"
	"proofmill/forge/hosted"
)

// client takes api_url as it stands; go-github's own setter would guess at a path.
func (f *Forge) client(transport http.RoundTripper) *gh.Client {
	client := gh.NewClient(hosted.Client(transport))
	client.BaseURL, client.UploadURL, client.UserAgent = f.api, f.api, "proofmill"
	return client
}

// signed makes an AppsTransport that nothing else shares, since renewing a token writes into it.
func (f *Forge) signed(under http.RoundTripper) *ghinstallation.AppsTransport {
	transport, _ := ghinstallation.NewAppsTransportWithOptions(under, f.cfg.AppID, ghinstallation.WithSigner(currentKey{f})) // fails only with no signer
	transport.BaseURL = strings.TrimRight(f.api.String(), "/")
	return transport
}

// currentKey signs with the key that private_key_file now holds.
type currentKey struct{ forge *Forge }

func (c currentKey) Sign(claims jwt.Claims) (string, error) {
	pem := c.forge.Settings().PrivateKey
	key, err := c.forge.keys.Get(pem, 24*time.Hour, func() (*rsa.PrivateKey, error) { return parseKey(pem) })
	if err != nil {
		// ghinstallation would flatten an error. With no signature GitHub answers 401, which parks the work.
		return "", nil
	}
	return jwt.NewWithClaims(jwt.SigningMethodRS256, claims).SignedString(key)
}

func parseKey(pem string) (*rsa.PrivateKey, error) {
	key, err := jwt.ParseRSAPrivateKeyFromPEM([]byte(pem))
	if err != nil {
		return nil, fmt.Errorf("private_key_file holds no RSA private key (%w); use the .pem file from the App's settings page", err)
	}
	return key, nil
}

func (f *Forge) asApp(req *http.Request) (*http.Response, error) {
	return f.signed(hosted.RoundTripper(f.appCall)).RoundTrip(req.Clone(req.Context()))
}

// appCall parks the work after a refusal that an operator or an owner can fix.
func (f *Forge) appCall(req *http.Request) (*http.Response, error) {
	resp, err := f.appAccount.RoundTrip(req)
	switch {
	case err == nil:
		f.Accept()
	case hosted.Refused(err, http.StatusUnauthorized):
		return nil, f.Refuse(fmt.Errorf("%w; check app_id and private_key_file, and that this machine's clock is right to 30 seconds", err))
	case hosted.Refused(err, http.StatusForbidden) && strings.Contains(err.Error(), "suspended"):
		return nil, &forge.UnavailableError{Cause: errors.New("the installation is suspended; its owner can lift that in the App's settings")}
	}
	return resp, err
}

// installation makes calls with one installation's token.
type installation struct {
	client  *gh.Client
	account *hosted.Account
	tokens  atomic.Pointer[ghinstallation.Transport]
	renew   func()
}

func (f *Forge) installation(id int64) *installation {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.installations[id] == nil {
		in := &installation{account: &hosted.Account{
			Key: fmt.Sprint(f.cfg.Name, "/", id), Budget: f.budget, WriteInterval: *f.cfg.WriteInterval, Cache: &f.cache,
			Landmark: f.api.String() + "installation/repositories?per_page=1",
		}}
		in.renew = func() { in.tokens.Store(f.tokens(id)) }
		in.renew()
		in.client, f.installations[id] = f.client(in), in
	}
	return f.installations[id]
}

func (f *Forge) tokens(installation int64) *ghinstallation.Transport {
	return ghinstallation.NewFromAppsTransport(f.signed(hosted.RoundTripper(f.appCall)), installation)
}

// RoundTrip tries once more with a new token after a 401, which ghinstallation never does.
func (in *installation) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := in.send(req)
	if !hosted.Refused(err, http.StatusUnauthorized) {
		return resp, err
	}
	in.renew()
	resp, err = in.send(req)
	if hosted.Refused(err, http.StatusUnauthorized) {
		return nil, &forge.UnavailableError{Cause: err}
	}
	return resp, err
}

func (in *installation) send(req *http.Request) (*http.Response, error) {
	token, err := in.tokens.Load().Token(req.Context())
	if err != nil {
		return nil, err
	}
	req = req.Clone(req.Context())
	req.Header.Set("Authorization", "token "+token)
	if req.GetBody != nil {
		if req.Body, err = req.GetBody(); err != nil {
			return nil, err
		}
	}
	return in.account.RoundTrip(req)
}

// Remote mints a token for this repository's contents alone. The token is never reused, as
// git could not renew a token that lapsed or was revoked.
func (f *Forge) Remote(ctx context.Context, repo forge.Repo, write bool) (forge.Remote, error) {
	at, err := f.at(ctx, repo)
	if err != nil {
		return forge.Remote{}, err
	}
	access := "read"
	if write {
		access = "write"
	}
	tokens := f.tokens(at.Installation)
	tokens.InstallationTokenOptions = &gh.InstallationTokenOptions{
		RepositoryIDs: []int64{at.ID}, Permissions: &gh.InstallationPermissions{Contents: &access},
	}
	token, err := tokens.Token(ctx)
	if err != nil {
		return forge.Remote{}, err
	}
	return forge.Remote{URL: f.cloneURL(at), Authorization: "Basic " + base64.StdEncoding.EncodeToString([]byte("x-access-token:"+token))}, nil
}

func (f *Forge) cloneURL(at place) string {
	if f.cfg.URL != "" {
		return f.cfg.URL + "/" + at.Name + ".git"
	}
	return at.cloneURL
}

// Self is the App's bot account.
func (f *Forge) Self(ctx context.Context) (forge.User, error) {
	return f.self.Get(struct{}{}, 24*time.Hour, func() (forge.User, error) {
		app, _, err := f.app.Apps.Get(ctx, "")
		if err != nil {
			return forge.User{}, err
		}
		ids, err := f.activeInstallations(ctx)
		if err != nil {
			return forge.User{}, err
		}
		// The App's own token does not open /users.
		client := f.client(f.appAccount)
		if len(ids) > 0 {
			client = f.installation(ids[0]).client
		}
		bot, _, err := client.Users.Get(ctx, app.GetSlug()+"[bot]")
		return user(bot), err
	})
}
