package git

import (
	"context"
	"io"
	"strings"
)

// History writes, for each commit that to has and none of without has, a line
// of "commit" and its id, its message with each line indented, and its patch.
// Binary files are shown as text, whatever the commits' attributes say.
func (r *Repo) History(ctx context.Context, out io.Writer, to string, without ...string) error {
	git := r.git()
	git.stdout = out
	_, err := git.run(ctx, append([]string{
		"log", "--format=commit %H%n%w(0,1,1)%B", "-p", "-U0", "--text", "--no-renames", "--no-ext-diff", "--no-textconv",
		"--diff-merges=first-parent", to, "--not",
	}, without...)...)
	return err
}

// Holds reports whether some file of a commit contains a line of text.
func (r *Repo) Holds(ctx context.Context, commit, line string) (bool, error) {
	git := r.git()
	git.stdin = strings.NewReader(line + "\n") // not an argument, which other users could see
	_, err := git.run(ctx, "grep", "--quiet", "--fixed-strings", "-f", "-", commit)
	if saidNo(err) {
		return false, nil
	}
	return err == nil, err
}
