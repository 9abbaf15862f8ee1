package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"proofmill/forge"
)

// ErrBehind means that a push was refused because the branch holds other commits.
var ErrBehind = errors.New("the branch has moved")

// transient matches what git says when the same call may succeed later.
var transient = regexp.MustCompile("(?i)" + strings.Join([]string{
	// The network, and whatever stands in front of the forge.
	`could not resolve|failed to connect|connection (re|timed|was)|hung up|early EOF|empty reply|unexpected disconnect`,
	`transfer closed|recv failure|operation too slow|(returned error:|HTTP) (401|404|408|429|5\d\d)`,
	// The API vouched for the repository and the token a moment ago, and has the last word on both.
	`repository '.*' not found|could not read username|authentication failed|(repo|repository) (is|was) archived`,
	// The forge's own trouble in taking a push.
	`due to timeout|internal server error|fatal error in commit_refs|\[remote rejected\] \(failure\)|\[remote failure\]`,
}, "|"))

// Update is a move of one of the forge's refs.
type Update struct {
	Ref, Commit string
	// Replaces, if set, is the only commit that a branch may be forced away from.
	Replaces string
}

// Push makes an update. A ref that is not a branch is forced.
func (r *Repo) Push(ctx context.Context, to forge.Remote, update Update) error {
	git := r.packer()
	git.env = authorize(to)
	args := []string{"push", "--porcelain", "--no-verify"}
	switch {
	case !strings.HasPrefix(update.Ref, "refs/heads/"):
		args = append(args, "--force")
	case update.Replaces != "":
		args = append(args, "--force-with-lease="+update.Ref+":"+update.Replaces)
	}
	if isLocal(to) {
		args = append(args, "--receive-pack=git -c core.hooksPath="+os.DevNull+" -c receive.autogc=false -c safe.directory='*' receive-pack")
	}
	out, err := git.run(ctx, append(args, "--", to.URL, update.Commit+":"+update.Ref)...)
	switch {
	case err == nil:
		return nil
	case strings.Contains(out, "[rejected]"):
		return ErrBehind
	}
	// When an answer is lost, git may send the push again, and be refused because the first was applied.
	now, _ := git.line(ctx, "ls-remote", "--", to.URL, update.Ref)
	if strings.HasPrefix(now, update.Commit+"\t") {
		return nil
	}
	return explainRemote(to, fmt.Errorf("%w %s", err, strings.TrimSpace(out)))
}

// HasAnyBranch reports whether the forge has a branch of one of these names.
func (r *Repo) HasAnyBranch(ctx context.Context, at forge.Remote, names ...string) (bool, error) {
	git := r.git()
	git.env = authorize(at)
	out, err := git.run(ctx, append([]string{"ls-remote", "--heads", "--", at.URL}, names...)...)
	if err != nil {
		return false, explainRemote(at, err)
	}
	// Git also lists the branches whose names only end so.
	return slices.ContainsFunc(names, func(name string) bool { return strings.Contains(out, "\trefs/heads/"+name+"\n") }), nil
}

func isLocal(remote forge.Remote) bool { return filepath.IsAbs(remote.URL) }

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

// explainRemote knows of no outage on this machine: a folder that cannot be read stays so.
func explainRemote(remote forge.Remote, err error) error {
	text := err.Error()
	switch {
	case strings.Contains(text, "couldn't find remote ref"), strings.Contains(text, "not our ref"), strings.Contains(text, "invalid refspec"):
		return ErrNoBranch
	case isLocal(remote):
		return &FolderError{Dir: remote.URL, Cause: err}
	case transient.MatchString(text):
		return &forge.UnavailableError{Cause: err}
	}
	return err
}

// FolderError is git's failure to fetch from, or push to, a repository on this machine.
type FolderError struct {
	Dir   string
	Cause error
}

func (e *FolderError) Error() string { return e.Cause.Error() }

func (e *FolderError) Unwrap() error { return e.Cause }
