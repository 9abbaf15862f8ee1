package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/gofrs/flock"

	"proofmill/forge"
)

// Work trees borrow a mirror's objects, so none may ever be pruned from it.
const mirrorConfig = "[core]\nrepositoryformatversion = 0\nbare = true\n[fetch]\nunpackLimit = 1\n" +
	"[gc]\npruneExpire = never\nautoDetach = false\n[maintenance]\nauto = false\n"

// ErrNoBranch means that the forge has no such branch.
var ErrNoBranch = errors.New("no such branch")

// Mirror is a cache of the branches and tags that were fetched from one repository.
type Mirror struct{ Dir string }

// Objects is the folder that runs borrow from.
func (m Mirror) Objects() string { return filepath.Join(m.Dir, "objects") }

// Fetch brings a branch up to date and returns its commit.
func (m Mirror) Fetch(ctx context.Context, from forge.Remote, branch string) (string, error) {
	if branch == "HEAD" { // a local repository with no branch checked out
		return m.FetchRef(ctx, from, branch)
	}
	return m.FetchRef(ctx, from, "refs/heads/"+branch)
}

// FetchRef is Fetch for a full ref name or a commit's id.
func (m Mirror) FetchRef(ctx context.Context, from forge.Remote, ref string) (string, error) {
	if strings.ContainsAny(ref, ":*^~?[\\ \t\n") {
		return "", ErrNoBranch
	}
	unlock, err := m.lock(ctx)
	if err != nil {
		return "", err
	}
	defer unlock()
	// Flat names let "a" and "a/b" both have been branches.
	local := "refs/fetched/" + strings.ReplaceAll(ref, "/", "%")
	git := call{gitDir: m.Dir, env: authorize(from)}
	// Naming the tags also moves and deletes them as the forge has.
	_, err = git.run(ctx, "fetch", "--quiet", "--no-tags", "--prune", "--no-write-fetch-head", "--update-shallow", "--", from.URL,
		"+"+ref+":"+local, "+refs/tags/*:refs/tags/*")
	if err != nil {
		return "", explainRemote(from, err)
	}
	return git.line(ctx, "rev-parse", "--verify", local+"^{commit}")
}

// Repack joins the packs that many fetches leave.
func (m Mirror) Repack(ctx context.Context) error {
	unlock, err := m.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	_, err = call{gitDir: m.Dir}.run(ctx, "gc", "--auto", "--quiet")
	return err
}

// lock makes the mirror if need be, and clears the lock files of a git that was killed.
func (m Mirror) lock(ctx context.Context) (unlock func(), err error) {
	if err := os.MkdirAll(m.Dir, 0o755); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(m.Dir, "in-use"))
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return nil, err
	}
	stale, _ := doublestar.Glob(os.DirFS(m.Dir), "refs/**/*.lock")
	for _, name := range append(stale, "shallow.lock", "packed-refs.lock") {
		_ = os.Remove(filepath.Join(m.Dir, name))
	}
	err = writeGitDir(m.Dir, map[string]string{"HEAD": "ref: refs/heads/unborn\n", "config": mirrorConfig})
	if err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	return func() { _ = lock.Unlock() }, nil
}

// copyShallow lets history end where it does in a shallow clone.
func copyShallow(from, to string) error {
	ends, err := os.ReadFile(filepath.Join(from, "shallow"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(to, "shallow"), ends, 0o644)
}
