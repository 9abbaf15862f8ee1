// Package local makes a repository on this machine a forge.
//
// A run only fetches from it and adds refs of its own. Nothing but Merge
// touches the user's work tree or branches.
package local

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"os"
	"os/exec"
	"slices"
	"strings"

	"proofmill/forge"
)

// Forge serves every local repository; a forge.Repo's Name is its folder.
type Forge struct{}

// Open finds the repository that holds a folder.
func Open(ctx context.Context, dir string) (forge.Repo, error) {
	root, err := git(ctx, dir, "rev-parse", "--show-toplevel")
	if err != nil {
		if root, err = git(ctx, dir, "rev-parse", "--absolute-git-dir"); err != nil {
			return forge.Repo{}, fmt.Errorf("%s is not a git repository; name one with --repo (%w)", dir, err)
		}
	}
	id := fnv.New64a()
	_, _ = id.Write([]byte(root))
	return forge.Repo{ID: int64(id.Sum64() >> 11), Name: root}, nil // small enough for any reader of JSON
}

// Repository takes the branch that is checked out as the default branch, or HEAD if no branch is.
func (Forge) Repository(ctx context.Context, repo forge.Repo) (forge.Repository, error) {
	ref, err := git(ctx, repo.Name, "symbolic-ref", "--quiet", "HEAD")
	if err != nil {
		ref, err = git(ctx, repo.Name, "rev-parse", "--symbolic-full-name", "HEAD")
	}
	return forge.Repository{Repo: repo, DefaultBranch: strings.TrimPrefix(ref, "refs/heads/")}, err
}

// Remote is the folder itself.
func (Forge) Remote(ctx context.Context, repo forge.Repo, _ bool) (forge.Remote, error) {
	return forge.Remote{URL: repo.Name, Partial: partialObjects(ctx, repo)}, nil
}

// Identity is the user's git identity in the repository. Git's guess from the host's name does not count.
func (Forge) Identity(ctx context.Context, repo forge.Repo) (forge.Identity, error) {
	ident, err := git(ctx, repo.Name, "-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT")
	if err != nil {
		return forge.Identity{Name: "proofmill", Email: "proofmill@localhost"}, nil
	}
	name, rest, _ := strings.Cut(ident, " <")
	email, _, _ := strings.Cut(rest, ">")
	return forge.Identity{Name: name, Email: email}, nil
}

// Release makes an annotated tag.
func (f Forge) Release(ctx context.Context, repo forge.Repo, release forge.Release) (string, error) {
	if at, err := git(ctx, repo.Name, "rev-parse", "--verify", "--quiet", "refs/tags/"+release.Tag+"^{commit}"); err == nil && at == release.Commit {
		return release.Tag, nil
	}
	tagger, err := f.Identity(ctx, repo)
	if err != nil {
		return "", err
	}
	_, err = git(ctx, repo.Name, "-c", "user.name="+tagger.Name, "-c", "user.email="+tagger.Email,
		"tag", "--annotate", "--cleanup=whitespace", "--message="+release.Notes, "--", release.Tag, release.Commit)
	return release.Tag, err
}

// User is whoever works in the repository.
func User(ctx context.Context, repo forge.Repo) forge.User {
	name, err := git(ctx, repo.Name, "config", "user.name")
	if err != nil {
		name = "the local user"
	}
	return forge.User{Login: name}
}

// Clean reports an error if tracked files have changes that are not committed.
func Clean(ctx context.Context, repo forge.Repo) error {
	changes, err := git(ctx, repo.Name, "--no-optional-locks", "status", "--porcelain", "--untracked-files=no")
	if err == nil && changes != "" {
		err = errors.New("the work tree has uncommitted changes; commit or stash them first")
	}
	return err
}

// Merge brings a commit into the branch that is checked out, and returns that branch's new commit.
// It only fast-forwards, unless a message for a merge commit is given.
func Merge(ctx context.Context, repo forge.Repo, commit, message string) (string, error) {
	args := []string{"merge", "--quiet", "--ff-only", commit}
	if message != "" {
		args = []string{"merge", "--quiet", "--no-ff", "--message=" + message, commit}
		if _, err := git(ctx, repo.Name, "merge-tree", "--write-tree", "HEAD", commit); err != nil {
			return "", errors.New("the commit conflicts with this branch")
		}
	}
	if _, err := git(ctx, repo.Name, args...); err != nil {
		return "", err
	}
	return git(ctx, repo.Name, "rev-parse", "HEAD")
}

// Resolve returns the id that a revision names.
func Resolve(ctx context.Context, repo forge.Repo, revision string) (string, error) {
	return git(ctx, repo.Name, "rev-parse", "--verify", "--end-of-options", revision)
}

// Objects returns the repository's objects folder.
func Objects(ctx context.Context, repo forge.Repo) (string, error) {
	return git(ctx, repo.Name, "rev-parse", "--path-format=absolute", "--git-path", "objects")
}

func git(ctx context.Context, dir string, args ...string) (string, error) {
	var out strings.Builder
	cmd := command(ctx, dir, args...)
	cmd.Stdout = &out
	err := run(cmd)
	return strings.TrimSuffix(out.String(), "\n"), err
}

func command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-C", dir}, args...)...)
	// Inside a git hook, these variables would name another repository.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
	})
	return cmd
}

// run returns git's own message as the error.
func run(cmd *exec.Cmd) error {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	err := cmd.Run()
	if err != nil && stderr.Len() > 0 {
		err = errors.New(strings.TrimSpace(stderr.String()))
	}
	return err
}

// Files lists the work tree's files, less the ignored ones.
func Files(ctx context.Context, repo forge.Repo) ([]string, error) {
	listing, err := git(ctx, repo.Name, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	return strings.FieldsFunc(listing, func(r rune) bool { return r == 0 }), err
}
