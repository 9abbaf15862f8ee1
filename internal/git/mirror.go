package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"proofmill/forge"
)

// Work trees borrow a mirror's objects, so none may ever be pruned from it.
const mirrorConfig = "[core]\nrepositoryformatversion = 0\nbare = true\n[fetch]\nunpackLimit = 1\n" +
	"[gc]\npruneExpire = never\nautoDetach = false\n[maintenance]\nauto = false\n"

// ErrNoBranch means that the forge has no such branch.
var ErrNoBranch = errors.New("no such branch")

// ErrBehind means that a push was refused because the branch holds other commits.
var ErrBehind = errors.New("the branch has moved")

var passing = regexp.MustCompile(`(?i)could not resolve|failed to connect|connection (re|timed|was)|returned error: (401|429|5\d\d)|HTTP (401|429|5\d\d)|` +
	`hung up|early EOF|empty reply|unexpected disconnect|transfer closed|recv failure|operation too slow|could not read username|authentication failed`)

// Mirror is a cache of the branches that were fetched from one repository.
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
	if _, err := git.run(ctx, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--update-shallow", "--", from.URL, "+"+ref+":"+local); err != nil {
		return "", explainRemote(err)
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
	stale, _ := fs.Glob(os.DirFS(m.Dir), "refs/fetched/*.lock")
	for _, name := range append(stale, "shallow.lock", "packed-refs.lock") {
		_ = os.Remove(filepath.Join(m.Dir, name))
	}
	err = writeGitDir(m.Dir, map[string]string{"HEAD": "ref: refs/heads/unborn\n", "config": mirrorConfig})
	if err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	return func() { _ = lock.Unlock() }, nil
}

// Push moves a ref of the forge's to a commit. Only a ref that is not a branch is ever forced.
func (r *Repo) Push(ctx context.Context, to forge.Remote, commit, ref string) error {
	spec := commit + ":" + ref
	if !strings.HasPrefix(ref, "refs/heads/") {
		spec = "+" + spec
	}
	git := r.git()
	git.env = authorize(to)
	args := []string{"push", "--porcelain", "--no-verify"}
	if filepath.IsAbs(to.URL) {
		args = append(args, "--receive-pack=git -c core.hooksPath="+os.DevNull+" -c receive.autogc=false -c safe.directory='*' receive-pack")
	}
	out, err := git.run(ctx, append(args, "--", to.URL, spec)...)
	switch {
	case err == nil:
		return nil
	case strings.Contains(out, "[rejected]"):
		return ErrBehind
	}
	// When an answer is lost, git may send the push again, and be refused because the first was applied.
	if now, _ := git.line(ctx, "ls-remote", "--", to.URL, ref); strings.HasPrefix(now, commit+"\t") {
		return nil
	}
	return explainRemote(fmt.Errorf("%w %s", err, strings.TrimSpace(out)))
}

// authorize passes the credential in the environment, where no other user can read it.
func authorize(remote forge.Remote) []string {
	env := []string{"GIT_HTTP_LOW_SPEED_LIMIT=1", "GIT_HTTP_LOW_SPEED_TIME=120"}
	if remote.Authorization == "" {
		return env
	}
	return append(env, "GIT_CONFIG_COUNT=2",
		"GIT_CONFIG_KEY_0=http.extraHeader", "GIT_CONFIG_VALUE_0=Authorization: "+remote.Authorization,
		"GIT_CONFIG_KEY_1=http.followRedirects", "GIT_CONFIG_VALUE_1=false")
}

func explainRemote(err error) error {
	switch text := err.Error(); {
	case strings.Contains(text, "couldn't find remote ref"), strings.Contains(text, "not our ref"), strings.Contains(text, "invalid refspec"):
		return ErrNoBranch
	case passing.MatchString(text):
		return &forge.UnavailableError{Cause: err}
	}
	return err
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
