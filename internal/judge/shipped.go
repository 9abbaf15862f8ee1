package judge

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"proofmill/internal/config"
	"proofmill/internal/git"
	"proofmill/internal/lang"
	"proofmill/internal/lang/pathset"
	"proofmill/internal/lang/testresult"
	"proofmill/internal/lang/uses"
)

// maxUsers bounds the files that one search reads.
const maxUsers = 300

// Users reads the head's source files that hold any of some words, among those that keep accepts.
func (p *Pass) Users(ctx context.Context, words []string, keep func(file string) bool) ([]uses.Source, error) {
	if len(words) == 0 {
		return nil, nil
	}
	files, err := p.Bench.Repo.FilesWith(ctx, p.Head, slices.Compact(slices.Sorted(slices.Values(words))), p.Paths.Extensions())
	files = slices.DeleteFunc(files, func(file string) bool { return !keep(file) })
	entries := EntriesOf(p.After, files[:min(len(files), maxUsers)]...)
	blobs := p.Read(entries...)
	sources := make([]uses.Source, len(entries))
	for i, entry := range entries {
		sources[i] = uses.Read(p.Paths, entry.Path, string(blobs[entry.Blob]))
	}
	return sources, err
}

// ImportTree is what imports are resolved in: every path of the base and the head, with the content of manifests.
func (p *Pass) ImportTree() map[string][]byte {
	tree := maps.Clone(p.Bench.BaseTree().Tree.Content)
	if tree == nil {
		tree = map[string][]byte{}
	}
	for _, files := range []map[string]git.Entry{p.Before, p.After} {
		for file := range files {
			if _, read := tree[file]; !read {
				tree[file] = nil
			}
		}
	}
	return tree
}

// findShipped finds the changed files that are named as docs or tests, and are part of the program all the same.
// In a run the tester has written the tests, so only a check asks that of them.
func (p *Pass) findShipped(ctx context.Context) (map[string]bool, error) {
	shipped := map[string]bool{}
	var doubtful, words []string
	for _, change := range p.Files {
		file := change.Path
		isTest := p.Expect.Inferred && p.Paths.IsTest(file) && !p.isPlainlyTest(change)
		switch {
		case !isTest && !p.Paths.IsDoc(file):
		case p.Paths.IsPackaged(file):
			shipped[file] = true
		case isTest && p.Paths.Knows(file):
			doubtful, words = append(doubtful, file), append(words, uses.ModuleName(file))
			aside, err := p.standsAside(ctx, file)
			if shipped[file] = aside; err != nil {
				return nil, err
			}
		case isTest:
			doubtful, words = append(doubtful, file), append(words, "go:embed", path.Join(path.Base(path.Dir(file)), path.Base(file)))
		default:
			doubtful, words = append(doubtful, file), append(words, "go:embed", "include_dir", cmp.Or(path.Ext(file), path.Base(file)))
		}
	}
	users, err := p.Users(ctx, words, func(file string) bool { return uses.Ships(p.Paths, file) })
	if len(users) == 0 {
		return shipped, err
	}
	tree := p.ImportTree()
	for _, file := range doubtful {
		shipped[file] = shipped[file] || slices.ContainsFunc(users, func(user uses.Source) bool {
			if p.Paths.Knows(file) {
				return strings.Contains(user.Text, uses.ModuleName(file)) && len(user.ImportsOf(file, tree)) > 0
			}
			return user.Loads(file)
		})
	}
	return shipped, err
}

// isPlainlyTest is true of a file that holds tests, that only a runner reads, or that the config calls a test.
func (p *Pass) isPlainlyTest(change git.Change) bool {
	file := change.Path
	onlyTested := p.Paths.Of(file).Layout().ByFolder && p.Paths.IsNamedAsTest(file)
	return onlyTested || p.Paths.IsSupport(file) || config.Matches(p.Bench.Config.Test.Files, file) || p.holdsTests(change)
}

func (p *Pass) holdsTests(change git.Change) bool {
	return p.Paths.Knows(change.Path) && (p.Outline(change.New).HoldsTests || p.Outline(change.Old).HoldsTests)
}

// standsAside reports whether a file is a test only by the name of a folder in which no test is found.
func (p *Pass) standsAside(ctx context.Context, file string) (bool, error) {
	folder := lang.TestFolderOf(file)
	if folder == "" || p.Paths.IsNamedAsTest(file) {
		return false, nil
	}
	base, err := p.Bench.Baseline(ctx)
	if err != nil || base.Run == nil || base.Opaque() {
		return false, err
	}
	ran := slices.ContainsFunc(base.Tests, func(test testresult.Test) bool {
		return test.Real() && (test.File == "" || pathset.Within(test.File, folder))
	})
	written := slices.ContainsFunc(p.Files, func(c git.Change) bool { return pathset.Within(c.Path, folder) && p.holdsTests(c) })
	named := slices.ContainsFunc(p.Bench.BaseTree().TestFiles(), func(test string) bool { return pathset.Within(test, folder) })
	return !ran && !written && !named, nil
}
