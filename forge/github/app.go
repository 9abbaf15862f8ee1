package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"proofmill/forge"
	"proofmill/forge/hosted"
	"proofmill/internal/operator"
)

// grant is an App or an installation. go-github drops the permissions that are newer than itself.
type grant struct {
	Name        string
	Account     struct{ Login string }
	Permissions map[string]string
	Events      []string
	SuspendedAt *string `json:"suspended_at"`
}

func readAsApp[T any](ctx context.Context, f *Forge, route string) (answer T, resp *gh.Response, err error) {
	req, err := f.app.NewRequest(http.MethodGet, route, nil)
	if err == nil {
		resp, err = f.app.Do(ctx, req, &answer)
	}
	return answer, resp, err
}

// Standing reads what the App asks for, and what each installation has granted.
func (f *Forge) Standing(ctx context.Context) (forge.Standing, error) {
	app, _, err := readAsApp[grant](ctx, f, "app")
	if err != nil {
		return forge.Standing{}, err
	}
	installed, err := all(func(page gh.ListOptions) ([]grant, *gh.Response, error) {
		return readAsApp[[]grant](ctx, f, fmt.Sprintf("app/installations?per_page=%d&page=%d", page.PerPage, page.Page))
	})
	return forge.Standing{
		Name: app.Name, App: &forge.Grant{Permissions: app.Permissions, Events: app.Events},
		Installations: hosted.Map(installed, func(in grant) forge.Grant {
			return forge.Grant{Holder: in.Account.Login, Permissions: in.Permissions, Suspended: in.SuspendedAt != nil}
		}),
	}, err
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
