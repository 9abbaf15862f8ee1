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

// FilesWith lists a commit's text files that hold any of some words, among those with one of some extensions.
func (r *Repo) FilesWith(ctx context.Context, commit string, words, extensions []string) (files []string, err error) {
	git := r.git()
	git.stdin, git.env = strings.NewReader(strings.Join(words, "\n")+"\n"), []string{"GIT_LITERAL_PATHSPECS=0"}
	args := []string{"grep", "--files-with-matches", "-z", "-I", "--fixed-strings", "-f", "-", commit, "--"}
	for _, extension := range extensions {
		args = append(args, "*"+extension)
	}
	out, err := git.run(ctx, args...)
	if saidNo(err) {
		return nil, nil
	}
	for name := range strings.FieldsFuncSeq(out, func(r rune) bool { return r == 0 }) {
		files = append(files, strings.TrimPrefix(name, commit+":"))
	}
	return files, err
}
