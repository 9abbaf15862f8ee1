package github

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v62/github"

	"proofmill/forge"
	"proofmill/forge/hosted"
)

// nameAge is how long a repository's name is cached.
const nameAge = time.Minute

// place is a repository with the client that reaches it.
type place struct {
	forge.Repository
	client      *gh.Client
	owner, name string
	cloneURL    string
	dormant     bool
}

func (f *Forge) place(repo *gh.Repository, installation int64) place {
	at := place{client: f.installation(installation).client, cloneURL: repo.GetCloneURL(), dormant: repo.GetArchived() || repo.GetDisabled()}
	at.Repo = forge.Repo{ID: repo.GetID(), Name: repo.GetFullName(), Installation: installation}
	at.DefaultBranch = repo.GetDefaultBranch()
	at.owner, at.name, _ = strings.Cut(at.Name, "/")
	return at
}

func (f *Forge) at(ctx context.Context, repo forge.Repo) (place, error) {
	return f.places.Get(repo.ID, nameAge, func() (place, error) { return f.locate(hosted.Repeated(ctx), repo) })
}

// locate tries the last known name, and then every installation: the name may
// have been reused, the repository transferred, or the App installed anew.
func (f *Forge) locate(ctx context.Context, repo forge.Repo) (place, error) {
	if repo.Installation != 0 {
		owner, name, _ := strings.Cut(repo.Name, "/")
		found, _, err := f.installation(repo.Installation).client.Repositories.Get(ctx, owner, name)
		if err == nil && found.GetID() == repo.ID && strings.EqualFold(found.GetOwner().GetLogin(), owner) {
			return f.place(found, repo.Installation), nil
		}
		if err != nil && !errors.Is(err, forge.ErrGone) {
			return place{}, err
		}
	}
	places, err := f.everywhere(ctx)
	if i := slices.IndexFunc(places, func(at place) bool { return at.ID == repo.ID }); i >= 0 {
		return places[i], nil
	}
	if err == nil {
		err = fmt.Errorf("the repository %s: %w", repo.Name, forge.ErrGone)
	}
	return place{}, err
}

// Repository finds a repository by its id.
func (f *Forge) Repository(ctx context.Context, repo forge.Repo) (forge.Repository, error) {
	f.places.Forget(repo.ID)
	at, err := f.at(ctx, repo)
	return at.Repository, err
}

// Repositories leaves out an installation that cannot be read, so that the others are not held up.
func (f *Forge) Repositories(ctx context.Context) ([]forge.Repo, error) {
	places, err := f.everywhere(ctx)
	if err != nil && len(places) > 0 {
		slog.Warn("an installation could not be read", "forge", f.cfg.Name, "error", err)
		err = nil
	}
	places = slices.DeleteFunc(places, func(at place) bool { return at.dormant })
	return hosted.Map(places, func(at place) forge.Repo { return at.Repo }), err
}

// everywhere returns what it could read, together with an error for the rest.
func (f *Forge) everywhere(ctx context.Context) (places []place, err error) {
	ctx = hosted.Repeated(ctx)
	ids, err := f.activeInstallations(ctx)
	for _, id := range ids {
		repos, failed := all(func(page gh.ListOptions) ([]*gh.Repository, *gh.Response, error) {
			list, resp, err := f.installation(id).client.Apps.ListRepos(ctx, &page)
			if err != nil {
				return nil, nil, err
			}
			return list.Repositories, resp, nil
		})
		err = errors.Join(err, hosted.Optional(failed))
		for _, repo := range repos {
			places = append(places, f.place(repo, id))
			f.places.Put(repo.GetID(), places[len(places)-1])
		}
	}
	return places, err
}

func (f *Forge) activeInstallations(ctx context.Context) ([]int64, error) {
	listed, err := all(func(page gh.ListOptions) ([]*gh.Installation, *gh.Response, error) {
		return f.app.Apps.ListInstallations(ctx, &page)
	})
	listed = slices.DeleteFunc(listed, func(in *gh.Installation) bool { return in.SuspendedAt != nil })
	return hosted.Map(listed, (*gh.Installation).GetID), err
}

// CanWrite asks GitHub now. Maintainers show as write there, and triagers as read.
func (f *Forge) CanWrite(ctx context.Context, repo forge.Repo, who forge.User) (bool, error) {
	permission, err := f.permission(ctx, repo, who)
	return permission == "write" || permission == "admin", err
}

// IsAdmin asks GitHub now.
func (f *Forge) IsAdmin(ctx context.Context, repo forge.Repo, who forge.User) (bool, error) {
	permission, err := f.permission(ctx, repo, who)
	return permission == "admin", err
}

func (f *Forge) permission(ctx context.Context, repo forge.Repo, who forge.User) (string, error) {
	at, err := f.at(ctx, repo)
	if err != nil || who.Login == "" {
		return "", err
	}
	level, _, err := at.client.Repositories.GetPermissionLevel(ctx, at.owner, at.name, who.Login)
	if errors.Is(err, forge.ErrGone) {
		return "", nil
	}
	// A login can pass to another account.
	if id := level.GetUser().GetID(); id != 0 && who.ID != 0 && id != who.ID {
		return "", err
	}
	return level.GetPermission(), err
}

// EnsureLabel creates the label that starts runs, if it is missing.
func (f *Forge) EnsureLabel(ctx context.Context, repo forge.Repo) error {
	at, err := f.at(ctx, repo)
	if err != nil {
		return err
	}
	_, _, err = at.client.Issues.GetLabel(ctx, at.owner, at.name, forge.Label)
	if !errors.Is(err, forge.ErrGone) {
		return err
	}
	label := &gh.Label{Name: new(forge.Label), Color: new(hosted.LabelColor), Description: new(hosted.LabelDescription)}
	_, _, err = at.client.Issues.CreateLabel(ctx, at.owner, at.name, label)
	if hosted.Refused(err, http.StatusUnprocessableEntity) {
		return nil // another process was first
	}
	return err
}

// Release tags a commit and publishes its notes, unless that was already done.
func (f *Forge) Release(ctx context.Context, repo forge.Repo, release forge.Release) (string, error) {
	at, err := f.at(ctx, repo)
	if err != nil {
		return "", err
	}
	made, _, err := at.client.Repositories.GetReleaseByTag(ctx, at.owner, at.name, release.Tag)
	if errors.Is(err, forge.ErrGone) {
		made, _, err = at.client.Repositories.CreateRelease(ctx, at.owner, at.name, &gh.RepositoryRelease{
			TagName: &release.Tag, Name: &release.Tag, TargetCommitish: &release.Commit, Body: new(hosted.Body(release.Notes)),
		})
	}
	return made.GetHTMLURL(), err
}

// GuardedFolder is where an App may not seem to write. GitHub compares it with the default branch's, for a new branch and for a new tag.
func (*Forge) GuardedFolder() string { return ".github/workflows" }
