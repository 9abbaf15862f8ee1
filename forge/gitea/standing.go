package gitea

import (
	"context"
	"net/http"
	"slices"
	"strings"

	sdk "code.gitea.io/sdk/gitea"

	"proofmill/forge"
	"proofmill/forge/hosted"
)

// Standing names the token's account.
func (f *Forge) Standing(ctx context.Context) (forge.Standing, error) {
	me, err := f.Self(ctx)
	return forge.Standing{Name: me.Login}, err
}

// MissingScopes lists the scopes that the token lacks. A token cannot read its own scopes,
// so this sends writes that are empty: Gitea checks the scope first, and then finds nothing to create.
func (f *Forge) MissingScopes(ctx context.Context, repo forge.Repo) (missing []string, err error) {
	for _, probe := range []struct {
		scope string
		err   error
	}{
		{"write:issue", f.post(ctx, "repos/"+repo.Name+"/issues", struct{}{})},
		{"write:repository", f.post(ctx, "repos/"+repo.Name+"/branches", struct{}{})},
		{"read:organization", f.get(ctx, "user/orgs?limit=1", new(any))},
	} {
		if hosted.Refused(probe.err, http.StatusForbidden) {
			missing = append(missing, probe.scope)
		} else if probe.err != nil && !hosted.Refused(probe.err, http.StatusUnprocessableEntity) {
			return nil, probe.err
		}
	}
	return missing, nil
}

// Hooked reports whether a repository has an active webhook that leads to this forge's route.
// It is false too where the bot may not look, which takes an admin, and for an organisation's or the server's webhook.
func (f *Forge) Hooked(ctx context.Context, repo forge.Repo) (bool, error) {
	at, err := f.at(ctx, repo)
	if err != nil {
		return false, err
	}
	hooks, err := all(func(page sdk.ListOptions) ([]*sdk.Hook, *sdk.Response, error) {
		return at.client.ListRepoHooks(at.owner, at.name, sdk.ListHooksOptions{ListOptions: page})
	})
	return slices.ContainsFunc(hooks, func(hook *sdk.Hook) bool {
		return hook.Active && strings.HasSuffix(hook.Config["url"], "/webhook/"+f.cfg.Name)
	}), hosted.Optional(err)
}
