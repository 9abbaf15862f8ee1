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
	// Base is the untouched commit that the change is measured from, and Head the candidate.
	Base, Head string
	// Tip is the base branch's current commit, which Head must merge into. It may be empty.
	Tip  string
	Tree string
	// Before and After are every file of Base and of Head, and Files those that differ.
	Before, After map[string]git.Entry
	Files         []git.Change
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

// EntriesOf returns paths as a tree has them; one that it lacks is a deletion.
func EntriesOf(files map[string]git.Entry, paths ...string) []git.Entry {
	entries := make([]git.Entry, len(paths))
	for i, file := range paths {
		entries[i] = files[file]
		entries[i].Path = file
	}
	return entries
}
