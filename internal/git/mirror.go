package git

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/gofrs/flock"

	"proofmill/forge"
)

// Work trees borrow a mirror's objects, so none may ever be pruned from it.
const mirrorConfig = "[core]\nbare = true\n[fetch]\nunpackLimit = 1\n" +
	"[gc]\npruneExpire = never\nautoDetach = false\n[maintenance]\nauto = false\n"

// ErrNoBranch means that the forge has no such branch.
var ErrNoBranch = errors.New("no such branch")

// Mirror is a cache of the branches and tags that were fetched from one repository.
type Mirror struct{ Dir string }

// Objects is the folder that runs borrow from.
func (m Mirror) Objects() string { return filepath.Join(m.Dir, "objects") }

// BranchRef is a branch's full name.
func BranchRef(branch string) string {
	if branch == "HEAD" { // a local repository with no branch checked out
		return branch
	}
	return "refs/heads/" + branch
}

// Fetch brings a branch up to date and returns its commit.
func (m Mirror) Fetch(ctx context.Context, from forge.Remote, branch string) (string, error) {
	return m.FetchRef(ctx, from, BranchRef(branch))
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
	if from.Partial != "" {
		err = m.copyRef(ctx, from, ref, local)
	} else {
		// Naming the tags also moves and deletes them as the forge has.
		err = m.fetch(ctx, from, "+"+ref+":"+local, "+refs/tags/*:refs/tags/*")
	}
	if errors.Is(err, ErrNoBranch) {
		return "", err
	}
	if err != nil {
		return "", explainRemote(from, err)
	}
	return call{gitDir: m.Dir}.line(ctx, "rev-parse", "--verify", local+"^{commit}")
}

// fetch learns the forge's format from its refusal, so that the usual format costs no extra request.
func (m Mirror) fetch(ctx context.Context, from forge.Remote, refspecs ...string) error {
	git := call{gitDir: m.Dir, env: authorize(from)}
	args := append([]string{"fetch", "--quiet", "--no-tags", "--prune", "--no-write-fetch-head", "--update-shallow", "--", from.URL}, refspecs...)
	_, err := git.run(ctx, args...)
	if theirs, asked := formatAskedFor(err); asked {
		if err := m.useFormat(theirs); err != nil {
			return err
		}
		_, err = git.run(ctx, args...)
	}
	return err
}

// Repack joins the packs that many fetches leave.
func (m Mirror) Repack(ctx context.Context) error {
	unlock, err := m.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	args := []string{"gc", "--auto", "--quiet"}
	if m.isPartial() { // gc stops at the first gap in history
		args = []string{"repack", "--geometric=2", "-d", "--quiet", "--no-write-bitmap-index"}
	}
	_, err = call{gitDir: m.Dir}.run(ctx, args...)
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
	if err := m.configure(formatOf(m.Dir)); err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	return func() { _ = lock.Unlock() }, nil
}

// configure writes only what differs, since runs read the mirror without its lock.
func (m Mirror) configure(f format) error {
	files := map[string]string{"HEAD": "ref: refs/heads/unborn\n", "config": f.config() + mirrorConfig}
	maps.DeleteFunc(files, func(name, content string) bool {
		now, err := os.ReadFile(filepath.Join(m.Dir, name))
		return err == nil && string(now) == content
	})
	return writeGitDir(m.Dir, files)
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
