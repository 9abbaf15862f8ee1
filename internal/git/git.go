// Package git holds a run's commits and makes throwaway work trees of them.
//
// No git command here uses a .git directory that the sandbox could write. A
// work tree gets a .git for the agent's convenience, which is never read back:
// trees are taken with the runner's own index, and commits are made here.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// call is one run of the git program on a repository that only we can write.
type call struct {
	gitDir string
	dir    string
	env    []string
	// settings are for this call alone, as "-c" takes them.
	settings []string
	stdin    io.Reader
	stdout   io.Writer
}

// inherited is what git needs to reach a forge from the operator's network.
var inherited = []string{
	"PATH", "TMPDIR", "SSL_CERT_FILE", "SSL_CERT_DIR", "GIT_SSL_CAINFO", "GIT_SSL_CAPATH",
	"HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "NO_PROXY", "no_proxy",
}

func (c call) run(ctx context.Context, args ...string) (string, error) {
	line := []string{"-c", fmt.Sprint("core.bigFileThreshold=", maxDiffed)}
	for _, setting := range c.settings {
		line = append(line, "-c", setting)
	}
	cmd := exec.CommandContext(ctx, "git", append(line, args...)...)
	cmd.Env = append([]string{
		"GIT_DIR=" + c.gitDir, "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1",
		"GIT_TERMINAL_PROMPT=0", "GIT_LITERAL_PATHSPECS=1", "GIT_NO_REPLACE_OBJECTS=1", "LC_ALL=C",
	}, c.env...)
	for _, name := range inherited {
		if value, ok := os.LookupEnv(name); ok {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	var stdout, stderr bytes.Buffer
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = c.dir, c.stdin, &stdout, &stderr
	if c.stdout != nil {
		cmd.Stdout = c.stdout
	}
	cmd.WaitDelay = time.Second
	if err := cmd.Run(); err != nil {
		if ctx.Err() != nil {
			return "", context.Cause(ctx)
		}
		return stdout.String(), fmt.Errorf("git %s: %s: %w", args[0], strings.TrimSpace(stderr.String()), err)
	}
	return stdout.String(), nil
}

func (c call) line(ctx context.Context, args ...string) (string, error) {
	out, err := c.run(ctx, args...)
	return strings.TrimSpace(out), err
}

// saidNo tells git's answer "no" from its failure.
func saidNo(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 1
}

func splitNUL(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}

// writeGitDir does what git init would, without a process or sample hooks.
func writeGitDir(dir string, files map[string]string) error {
	for _, sub := range []string{"objects/info", "objects/pack", "refs/heads", "info"} {
		if err := os.MkdirAll(filepath.Join(dir, sub), 0o755); err != nil {
			return err
		}
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
			return err
		}
	}
	return nil
}
