// Package standin holds what the stand-in forges of tests and the demo share.
//
// Nothing under it is linked into the product, and nothing here reaches beyond loopback.
package standin

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"proofmill/forge"
)

// Files maps paths to their content.
type Files map[string]string

// Deleted is the content of a file that a commit removes.
const Deleted = "\x00deleted"

// Write puts the files in a folder. Those that start with #! are executable.
func (files Files) Write(dir string) error {
	for name, content := range files {
		path, mode := filepath.Join(dir, name), os.FileMode(0o644)
		if strings.HasPrefix(content, "#!") {
			mode = 0o755
		}
		err := os.MkdirAll(filepath.Dir(path), 0o755)
		if err == nil && content == Deleted {
			err = os.RemoveAll(path)
		} else if err == nil {
			err = os.WriteFile(path, []byte(content), mode)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Pull is a pull request as people see it.
type Pull struct {
	Number                          int
	Title, Body, Branch, Base, Head string
	Open, Merged, Draft             bool
	Reviewers                       []string
}

// Review is a review as its author writes it. One that is Standing requests changes.
type Review struct {
	Author   forge.User
	Body     string
	Standing bool
	Remarks  []forge.Annotation
}

// PendingReview is a review that its author has started, and that nobody else sees yet.
type PendingReview interface {
	Add(remark forge.Annotation)
	// RequestChanges submits it.
	RequestChanges(body string)
}

// Git runs git in a folder as a person, with none of the machine's settings.
type Git struct {
	Dir, As string
	Env     []string
	Stdin   string
}

// Environ is git's whole environment.
func (g Git) Environ() []string {
	env := []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0"}
	for _, role := range []string{"AUTHOR", "COMMITTER"} {
		env = append(env, "GIT_"+role+"_NAME="+g.As, "GIT_"+role+"_EMAIL="+g.As+"@example.com")
	}
	return append(env, g.Env...)
}

// Run returns the output without its last line break.
func (g Git) Run(args ...string) (string, error) {
	out, err := g.Output(args...)
	return strings.TrimSuffix(out, "\n"), err
}

// Output is Run with every byte that git printed.
func (g Git) Output(args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = g.Dir, g.Environ(), strings.NewReader(g.Stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %s: %w", args[0], strings.TrimSpace(stderr.String()), err)
	}
	return string(out), nil
}

// Push commits files on a remote's branch and returns the commit. A new branch starts from the default one.
func (g Git) Push(remote, branch string, files Files) (commit string, err error) {
	return g.push(remote, branch, files, "--no-amend")
}

// Amend is Push for a commit that takes the place of the branch's last one, by force.
func (g Git) Amend(remote, branch string, files Files) (commit string, err error) {
	return g.push(remote, branch, files, "--amend")
}

func (g Git) push(remote, branch string, files Files, how string) (commit string, err error) {
	if g.Dir, err = os.MkdirTemp("", "standin-"); err != nil {
		return "", err
	}
	defer os.RemoveAll(g.Dir)
	if _, err := g.Run("clone", "-q", "--branch", branch, remote, "."); err != nil {
		if _, err := g.Run("clone", "-q", remote, "."); err != nil {
			return "", err
		}
	}
	if err := files.Write(g.Dir); err != nil {
		return "", err
	}
	for _, args := range [][]string{
		{"add", "-A"}, {"commit", "-q", how, "--allow-empty", "-m", "Work by " + g.As},
		{"push", "-q", "--force-with-lease", "origin", "HEAD:refs/heads/" + branch}, {"rev-parse", "HEAD"},
	} {
		if commit, err = g.Run(args...); err != nil {
			return "", err
		}
	}
	return commit, nil
}

// ForcePush moves a remote's branch to a commit that the remote has.
func (g Git) ForcePush(remote, branch, commit string) (err error) {
	if g.Dir, err = os.MkdirTemp("", "standin-"); err != nil {
		return err
	}
	defer os.RemoveAll(g.Dir)
	for _, args := range [][]string{{"init", "-q", "--bare"}, {"fetch", "-q", remote, commit}, {"push", "-q", "--force", remote, commit + ":refs/heads/" + branch}} {
		if _, err := g.Run(args...); err != nil {
			return err
		}
	}
	return nil
}
