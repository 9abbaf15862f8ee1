package gitea

import (
	"context"
	"net/http"

	sdk "code.gitea.io/sdk/gitea"
	"golang.org/x/oauth2"

	"proofmill/forge"
	"proofmill/forge/hosted"
)

// OAuth is how people sign in; nil if the config has no client. Without scopes, Gitea would grant all.
func (f *Forge) OAuth() *oauth2.Config {
	if f.cfg.ClientID == "" {
		return nil
	}
	return &oauth2.Config{
		ClientID: f.cfg.ClientID, ClientSecret: f.Settings().ClientSecret, Scopes: []string{"read:user", "read:repository"},
		Endpoint: oauth2.Endpoint{
			AuthURL: f.cfg.URL + "/login/oauth/authorize", TokenURL: f.cfg.URL + "/login/oauth/access_token", AuthStyle: oauth2.AuthStyleInParams,
		},
	}
}

func (f *Forge) asPerson(ctx context.Context, token string) *sdk.Client {
	client := f.client(ctx)
	client.SetHTTPClient(hosted.Client(hosted.AsPerson(token)))
	return client
}

// Person returns the owner of a token.
func (f *Forge) Person(ctx context.Context, token string) (forge.User, error) {
	me, _, err := f.asPerson(ctx, token).GetMyUserInfo()
	return user(me), err
}

// Access asks with a person's own token what they may do with a repository's code.
func (f *Forge) Access(ctx context.Context, token string, repo forge.Repo) (forge.Access, error) {
	found, _, err := f.asPerson(ctx, token).GetRepoByID(repo.ID)
	if hosted.Refused(err, http.StatusForbidden, http.StatusNotFound) {
		return forge.NoAccess, nil
	}
	if err != nil || found.Permissions == nil {
		return forge.NoAccess, err
	}
	return forge.AccessFrom(found.Permissions.Pull, found.Permissions.Push), nil
}
