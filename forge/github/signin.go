package github

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"golang.org/x/oauth2"

	"proofmill/forge"
	"proofmill/forge/hosted"
)

// OAuth is how people sign in; nil if the config has no client.
func (f *Forge) OAuth() *oauth2.Config {
	if f.cfg.ClientID == "" {
		return nil
	}
	web := f.webURL()
	return &oauth2.Config{ClientID: f.cfg.ClientID, ClientSecret: f.Settings().ClientSecret, Endpoint: oauth2.Endpoint{
		AuthURL: web + "/login/oauth/authorize", TokenURL: web + "/login/oauth/access_token", AuthStyle: oauth2.AuthStyleInParams,
	}}
}

func (f *Forge) webURL() string {
	host := f.api.Host
	if f.api.Path == "/" {
		host = strings.TrimPrefix(host, "api.")
	}
	return cmp.Or(f.cfg.URL, f.api.Scheme+"://"+host)
}

// Person returns the owner of a token.
func (f *Forge) Person(ctx context.Context, token string) (forge.User, error) {
	me, _, err := f.client(hosted.AsPerson(token)).Users.Get(ctx, "")
	return user(me), err
}

// Access asks with a person's own token what they may do in a repository.
func (f *Forge) Access(ctx context.Context, token string, repo forge.Repo) (forge.Access, error) {
	found, _, err := f.client(hosted.AsPerson(token)).Repositories.GetByID(ctx, repo.ID)
	if hosted.Refused(err, http.StatusForbidden, http.StatusNotFound, http.StatusUnavailableForLegalReasons) {
		return forge.NoAccess, nil
	}
	return forge.AccessFrom(err == nil, found.GetPermissions()["push"]), err
}
