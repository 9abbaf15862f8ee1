package judge

import (
	"context"
	"slices"

	"proofmill/internal/git"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/trees"
)

// Change is what is judged: facts from git, which nothing alters.
type Change struct {
	// Base is the untouched commit that the change is measured from.
	Base string
	// Head is the commit that is judged.
	Head string
	// Tip is the base branch's current commit, which Head must merge into. It may be empty.
	Tip string
	// Tree is the id of Head's tree.
	Tree string
	// Before has every file of Base, by path.
	Before map[string]git.Entry
	// After has every file of Head, by path.
	After map[string]git.Entry
	// Files are the files that differ, in order.
	Files []git.Change
}

// readChange reads the change from a workbench's base to a commit.
func readChange(ctx context.Context, bench *testrun.Workbench, head, tip string) (*Change, error) {
	tree, err := bench.Repo.Tree(ctx, head)
	if err != nil {
		return nil, err
	}
	before, err := bench.Files(ctx, bench.Base)
	if err != nil {
		return nil, err
	}
	after, err := bench.Files(ctx, head)
	if err != nil {
		return nil, err
	}
	return &Change{Base: bench.Base, Head: head, Tip: tip, Tree: tree, Before: before, After: after, Files: trees.Differences(before, after)}, nil
}

// Changed lists the changes to files of one kind.
func (c *Change) Changed(kind func(file string) bool) []git.Change {
	return slices.DeleteFunc(slices.Clone(c.Files), func(change git.Change) bool { return !kind(change.Path) })
}

// Touches reports whether a file differs between the base and the head.
func (c *Change) Touches(file string) bool { return c.Before[file] != c.After[file] }

// EntriesOf returns paths as a tree has them. A path that the tree lacks is a deletion.
func EntriesOf(files map[string]git.Entry, paths ...string) []git.Entry {
	entries := make([]git.Entry, len(paths))
	for i, file := range paths {
		entries[i] = files[file]
		entries[i].Path = file
	}
	return entries
}
