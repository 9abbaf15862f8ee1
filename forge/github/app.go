package github

import (
	"context"
	"encoding/json"
	"net/url"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"proofmill/forge"
	"proofmill/forge/hosted"
	"proofmill/internal/operator"
)

// Standing reads what the App asks for, and what each installation has granted.
func (f *Forge) Standing(ctx context.Context) (forge.Standing, error) {
	app, _, err := f.app.Apps.Get(ctx, "")
	if err != nil {
		return forge.Standing{}, err
	}
	installed, err := all(func(page gh.ListOptions) ([]*gh.Installation, *gh.Response, error) {
		return f.app.Apps.ListInstallations(ctx, &page)
	})
	return forge.Standing{
		Name: app.GetName(), App: &forge.Grant{Permissions: byName(app.Permissions), Events: app.Events},
		Installations: hosted.Map(installed, func(in *gh.Installation) forge.Grant {
			return forge.Grant{Holder: in.GetAccount().GetLogin(), Permissions: byName(in.Permissions), Suspended: in.SuspendedAt != nil}
		}),
	}, err
}

func byName(permissions *gh.InstallationPermissions) (named map[string]string) {
	raw, _ := json.Marshal(permissions) // a struct of strings
	_ = json.Unmarshal(raw, &named)
	return named
}

// Register trades the code that ends the manifest flow for the new App's settings, and the page that installs it.
func Register(ctx context.Context, web *url.URL, code string) (settings operator.Forge, installURL string, err error) {
	f := &Forge{api: &url.URL{Scheme: web.Scheme, Host: web.Host, Path: "/api/v3/"}}
	if web.Host == "github.com" || strings.HasSuffix(web.Host, ".ghe.com") {
		f.api.Host, f.api.Path = "api."+web.Host, "/"
	}
	app, _, err := f.client(hosted.AsPerson("")).Apps.CompleteAppManifest(ctx, url.PathEscape(code))
	return operator.Forge{
		Kind: operator.GitHub, APIURL: strings.TrimSuffix(f.api.String(), "/"), AppID: app.GetID(), PrivateKey: app.GetPEM(),
		WebhookSecret: app.GetWebhookSecret(), ClientID: app.GetClientID(), ClientSecret: app.GetClientSecret(),
	}, app.GetHTMLURL() + "/installations/new", err
}
