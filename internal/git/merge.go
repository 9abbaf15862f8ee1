package git

import (
	"context"
	"strings"
)

// Merge merges two commits without a work tree. Conflicted files hold markers in the tree.
// A file over MaxChangedFile that both sides changed is a conflict, as a binary file is.
func (r *Repo) Merge(ctx context.Context, ours, theirs string) (tree string, conflicts []string, err error) {
	git, done, err := r.largeAsBinary(ctx, ours, theirs, MaxChangedFile)
	if err != nil {
		return "", nil, err
	}
	defer done()
	out, err := git.run(ctx, "merge-tree", "--write-tree", "--allow-unrelated-histories", "--name-only", "--no-messages", "-z", ours, theirs)
	fields := splitNUL(out)
	if len(fields) == 0 || (err != nil && !saidNo(err)) {
		return "", nil, err
	}
	return fields[0], fields[1:], nil
}

// Carry applies the change between two commits to a third, whatever their histories.
// Nothing that only from holds comes along.
func (r *Repo) Carry(ctx context.Context, from, to, onto string) (tree string, conflicts []string, err error) {
	// Git before 2.40 cannot be told a merge's base, so both sides are given it as their only parent.
	var line []string
	for _, commit := range []string{from, to, onto} {
		tree, err := r.Tree(ctx, commit)
		if err != nil {
			return "", nil, err
		}
		copied, err := r.Commit(ctx, Commit{Tree: tree, Parents: line[:min(len(line), 1)], Message: commit})
		if err != nil {
			return "", nil, err
		}
		line = append(line, copied)
	}
	return r.Merge(ctx, line[1], line[2])
}

// MergeBase returns the best common ancestor of two commits, or nothing if they have none.
func (r *Repo) MergeBase(ctx context.Context, a, b string) (string, error) {
	out, err := r.git().run(ctx, "merge-base", a, b)
	if saidNo(err) {
		return "", nil
	}
	return strings.TrimSpace(out), err
}

// Reaches reports whether a commit's history holds an ancestor. A commit reaches itself.
func (r *Repo) Reaches(ctx context.Context, commit, ancestor string) (bool, error) {
	if commit == ancestor {
		return true, nil
	}
	common, err := r.MergeBase(ctx, commit, ancestor)
	return common == ancestor, err
}
