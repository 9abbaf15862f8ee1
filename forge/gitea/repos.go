package gitea

import (
	"context"
	"encoding/base64"
	"errors"
	"slices"
	"strings"
	"time"

	sdk "code.gitea.io/sdk/gitea"

	"proofmill/forge"
	"proofmill/forge/hosted"
)

// nameAge is how long a repository's name is cached.
const nameAge = time.Minute

// place is a repository with a client for one call's context.
type place struct {
	forge.Repository
	forge       *Forge
	client      *sdk.Client
	owner, name string
}

func identity(repo *sdk.Repository) forge.Repo { return forge.Repo{ID: repo.ID, Name: repo.FullName} }

func (f *Forge) at(ctx context.Context, repo forge.Repo) (place, error) {
	if known, err := f.byID(ctx, repo.ID); err != nil || known.FullName == repo.Name {
		return f.place(ctx, known), err
	}
	// One of the two names is out of date.
	f.repos.Forget(repo.ID)
	known, err := f.byID(ctx, repo.ID)
	return f.place(ctx, known), err
}

func (f *Forge) byID(ctx context.Context, id int64) (*sdk.Repository, error) {
	return f.repos.Get(id, nameAge, func() (*sdk.Repository, error) {
		found, _, err := f.client(ctx).GetRepoByID(id)
		return found, err
	})
}

func (f *Forge) place(ctx context.Context, repo *sdk.Repository) (at place) {
	if repo != nil {
		at = place{Repository: forge.Repository{Repo: identity(repo), DefaultBranch: repo.DefaultBranch}, forge: f, client: f.client(ctx)}
		at.owner, at.name, _ = strings.Cut(at.Name, "/")
	}
	return at
}

// Repository finds a repository by its id.
func (f *Forge) Repository(ctx context.Context, repo forge.Repo) (forge.Repository, error) {
	f.repos.Forget(repo.ID)
	found, err := f.byID(ctx, repo.ID)
	return f.place(ctx, found).Repository, err
}

// Repositories lists the repositories to which the bot may push.
func (f *Forge) Repositories(ctx context.Context) ([]forge.Repo, error) {
	repos, err := all(func(page sdk.ListOptions) ([]*sdk.Repository, *sdk.Response, error) {
		return f.client(ctx).ListMyRepos(sdk.ListReposOptions{ListOptions: page})
	})
	repos = slices.DeleteFunc(repos, func(repo *sdk.Repository) bool {
		return repo.Archived || repo.Mirror || !repo.HasIssues || repo.Permissions == nil || !repo.Permissions.Push
	})
	for _, repo := range repos {
		f.repos.Put(repo.ID, repo)
	}
	return hosted.Map(repos, identity), err
}

// DiscoveryInterval is the longest time between two looks for new repositories. Gitea sends no event when the bot is let into one.
func (*Forge) DiscoveryInterval() time.Duration { return 20 * time.Second }

// Remote gives the account's one token; Gitea cannot narrow it for reading.
func (f *Forge) Remote(ctx context.Context, repo forge.Repo, _ bool) (forge.Remote, error) {
	at, err := f.at(ctx, repo)
	if err != nil {
		return forge.Remote{}, err
	}
	credentials := base64.StdEncoding.EncodeToString([]byte("proofmill:" + f.Settings().Token))
	return forge.Remote{URL: f.cfg.URL + "/" + at.Name + ".git", Authorization: "Basic " + credentials}, nil
}

// EnsureLabel creates the label that starts runs, if it is missing.
func (f *Forge) EnsureLabel(ctx context.Context, repo forge.Repo) error {
	at, err := f.at(ctx, repo)
	if err != nil {
		return err
	}
	labels, err := all(func(page sdk.ListOptions) ([]*sdk.Label, *sdk.Response, error) {
		return at.client.ListRepoLabels(at.owner, at.name, sdk.ListLabelsOptions{ListOptions: page})
	})
	if err != nil || slices.ContainsFunc(labels, func(label *sdk.Label) bool { return strings.EqualFold(label.Name, forge.Label) }) {
		return err
	}
	_, _, err = at.client.CreateLabel(at.owner, at.name, sdk.CreateLabelOption{Name: forge.Label, Color: "#" + hosted.LabelColor, Description: hosted.LabelDescription})
	return err
}

// Release tags a commit and publishes its notes, unless that was already done.
func (f *Forge) Release(ctx context.Context, repo forge.Repo, release forge.Release) (string, error) {
	at, err := f.at(ctx, repo)
	if err != nil {
		return "", err
	}
	made, _, err := at.client.GetReleaseByTag(at.owner, at.name, release.Tag)
	if errors.Is(err, forge.ErrGone) {
		made, _, err = at.client.CreateRelease(at.owner, at.name, sdk.CreateReleaseOption{
			TagName: release.Tag, Title: release.Tag, Target: release.Commit, Note: hosted.Body(release.Notes),
		})
	}
	if err != nil {
		return "", err
	}
	return made.HTMLURL, nil
}
