package workdir

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"proofmill/forge"
	"proofmill/internal/git"
	"proofmill/internal/git/lfs"
	"proofmill/internal/text/markdown"
)

// maxSubmodules bounds a repository that contains itself, or a great many others.
const maxSubmodules = 100

// siblings is a forge that can give access to another of its repositories.
type siblings interface {
	RemoteByName(ctx context.Context, name string) (forge.Remote, error)
}

// gitFolders is a forge whose repositories are on this machine.
type gitFolders interface {
	GitDir(ctx context.Context, repo forge.Repo) (string, error)
}

// linkedFetch gets what one commit points to: its submodules and Git LFS files, and theirs.
type linkedFetch struct {
	*Dir
	submodules int
	// gaps tell people what could not be fetched.
	gaps []string
}

// level is the repository itself, or one of its submodules.
type level struct {
	folder string
	repo   *git.Repo
	mirror git.Mirror
	remote forge.Remote
}

// FetchLinked makes a commit of the base branch whole, as far as it may be, and says what is left out.
// A local repository is taken as its user has filled it.
func (d *Dir) FetchLinked(ctx context.Context, commit string) ([]string, error) {
	if gaps, done := d.linked[commit]; done {
		return gaps, nil
	}
	fetch := &linkedFetch{Dir: d}
	if err := fetch.fill(ctx, level{repo: d.Repo, mirror: d.mirror()}, commit); err != nil {
		return nil, err
	}
	if d.linked == nil {
		d.linked = map[string][]string{}
	}
	const maxGaps = 5
	d.linked[commit] = fetch.gaps
	if more := len(fetch.gaps) - maxGaps; more > 0 {
		d.linked[commit] = append(fetch.gaps[:maxGaps], fmt.Sprintf("%d more submodules or sets of Git LFS files are missing too.", more))
	}
	return d.linked[commit], nil
}

func (f *linkedFetch) fill(ctx context.Context, at level, commit string) error {
	modules, err := at.repo.Submodules(ctx, commit)
	if err != nil {
		return err
	}
	large, err := at.repo.LargeFiles(ctx, commit)
	if err != nil || len(modules)+len(large) == 0 {
		return err
	}
	if at.folder == "" {
		at.remote, err = f.reachOwn(ctx)
	}
	if err == nil && !f.run.Local() {
		err = lfs.Fetch(ctx, at.mirror.Dir, at.remote, large)
	}
	if err != nil {
		return err
	}
	f.noteLargeFiles(at, at.repo.Unfetched(large))
	for _, module := range modules {
		if err := f.fillSubmodule(ctx, at, module); err != nil {
			return err
		}
	}
	return nil
}

func (f *linkedFetch) reachOwn(ctx context.Context) (forge.Remote, error) {
	folder, isLocal := f.forge.(gitFolders)
	if !isLocal {
		return f.forge.Remote(ctx, f.run.Repo, false)
	}
	dir, err := folder.GitDir(ctx, f.run.Repo)
	f.Repo.FillFrom(dir)
	return forge.Remote{}, err
}

func (f *linkedFetch) noteLargeFiles(at level, missing []lfs.File) {
	if len(missing) == 0 {
		return
	}
	why := fmt.Sprintf("The forge did not give them, or they are over %d GiB in all.", lfs.MaxSize>>30)
	if f.run.Local() {
		why = "Run `git lfs fetch` first."
	}
	f.gaps = append(f.gaps, fmt.Sprintf("Agents and tests see only the pointers of %d of the Git LFS files, such as %s. %s",
		len(missing), markdown.Code(path.Join(at.folder, missing[0].Path)), why))
}

func (f *linkedFetch) fillSubmodule(ctx context.Context, parent level, module git.Submodule) (err error) {
	at := level{folder: path.Join(parent.folder, module.Path), mirror: parent.mirror.Module(module.Name)}
	f.submodules++
	var why string
	switch {
	case f.submodules > maxSubmodules:
		why = fmt.Sprintf("there are more than %d", maxSubmodules)
	case module.Name == "":
		why = "`.gitmodules` does not list it"
	case !f.run.Local():
		why, err = f.fetchSubmodule(ctx, parent, &at, module)
	}
	if err == nil && why == "" {
		at.repo, err = parent.repo.Module(ctx, module)
		why = "run `git submodule update --init --recursive` first"
	}
	switch {
	case err != nil:
		return fmt.Errorf("fetch the submodule %s: %w", at.folder, err)
	case at.repo == nil:
		f.gaps = append(f.gaps, fmt.Sprintf("The submodule %s is empty for agents and tests: %s.", markdown.Code(at.folder), why))
		return nil
	}
	return f.fill(ctx, at, module.Commit)
}

// fetchSubmodule returns the reason if it cannot fetch. Without a grant it fetches
// anonymously, since the forge's credentials can read more than this repository's writers may.
func (f *linkedFetch) fetchSubmodule(ctx context.Context, parent level, at *level, module git.Submodule) (why string, err error) {
	name, address, sameForge := git.Sibling(parent.remote.URL, module.URL)
	if !sameForge {
		return "it is not on this forge", at.mirror.Dedicate("elsewhere")
	}
	granted := strings.EqualFold(name, f.run.Repo.Name) || f.host.GrantsSubmodule(f.run.Forge, f.run.Repo.Name, name)
	if err := at.mirror.Dedicate(fmt.Sprint(address, " granted=", granted)); err != nil {
		return "", err
	}
	at.remote = forge.Remote{URL: address}
	if forges, ok := f.forge.(siblings); ok && granted {
		remote, err := forges.RemoteByName(ctx, name)
		if err == nil {
			at.remote = remote
		} else if !errors.Is(err, forge.ErrGone) {
			return "", err
		}
	}
	switch err := at.mirror.FetchCommit(ctx, at.remote, module.Commit); {
	case errors.Is(err, git.ErrNoBranch):
		return fmt.Sprintf("`%s` has no commit %.12s", name, module.Commit), nil
	case errors.Is(err, git.ErrDenied) && granted:
		return fmt.Sprintf("proofmill has no access to `%s`", name), nil
	case errors.Is(err, git.ErrDenied):
		return fmt.Sprintf("`%s` is not public, and the operator has not granted it to this repository under `forges.submodules`", name), nil
	default:
		return "", err
	}
}
