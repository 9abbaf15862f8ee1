package git

import (
	"context"
	"strconv"
	"strings"
)

// Holds reports whether some file of a commit contains a line of text.
func (r *Repo) Holds(ctx context.Context, commit, line string) (bool, error) {
	git := r.git()
	git.stdin = strings.NewReader(line + "\n") // not an argument, which other users could see
	_, err := git.run(ctx, "grep", "--threads=1", "--quiet", "--fixed-strings", "-f", "-", commit)
	if saidNo(err) {
		return false, nil
	}
	return err == nil, err
}

// Subjects lists the first lines of the latest commits behind a commit, merges left out.
func (r *Repo) Subjects(ctx context.Context, commit string, limit int) ([]string, error) {
	out, err := r.git().run(ctx, "log", "--no-merges", "--format=%s", "-z", "-n", strconv.Itoa(limit), commit)
	return splitNUL(out), err
}
