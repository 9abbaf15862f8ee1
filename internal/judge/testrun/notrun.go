package testrun

import (
	"context"
	"path"
	"slices"

	"proofmill/internal/git"
	"proofmill/internal/lang"
	"proofmill/internal/lang/pathset"
	"proofmill/internal/lang/testresult"
	"proofmill/internal/trees"
)

const (
	// maxRead bounds the files that are read to tell tests from their helpers. The rest go by their names.
	maxRead = 100
	// maxNotRun is the length past which a list of files becomes a list of their folders.
	maxNotRun = 20
)

// NotRun lists the projects and files of a tree that have tests, of which a run of the whole suite shows none.
func (w *Workbench) NotRun(ctx context.Context, rev string, run *Run) ([]string, error) {
	v, err := w.View(ctx, rev)
	if err != nil {
		return nil, err
	}
	var notRun []string
	for _, dir := range v.Untested {
		notRun = append(notRun, dir+"/")
	}
	unseen := w.unseen(v, run)
	blobs, err := w.Read(ctx, unseen[:min(len(unseen), maxRead)])
	if err != nil {
		return nil, err
	}
	paths := w.Paths()
	for i, entry := range unseen {
		known := i < maxRead && paths.Knows(entry.Path)
		if !known || paths.Of(entry.Path).Outline(entry.Path, string(blobs[entry.Blob])).HoldsTests {
			notRun = append(notRun, entry.Path)
		}
	}
	return shorten(notRun), nil
}

func (w *Workbench) unseen(v *trees.Tree, run *Run) []git.Entry {
	paths := w.Paths()
	seen := map[string]bool{}
	// Some units do not say which files they ran.
	var vague []string
	for _, test := range run.Tests {
		seen[test.File] = true
		if test.Kind == testresult.Broken {
			seen[paths.BuildUnit(test.File)] = true
		}
		if test.File == "" && test.Kind != testresult.Step && !slices.Contains(vague, test.Package) {
			vague = append(vague, test.Package)
		}
	}
	var unseen []git.Entry
	for _, file := range v.TestFiles() {
		maybeRun := slices.ContainsFunc(v.Projects, func(u lang.Project) bool { return slices.Contains(vague, u.Dir) && u.Owns(file) })
		listed := slices.ContainsFunc(v.Untested, func(dir string) bool { return pathset.Within(file, dir) })
		if !seen[file] && !seen[paths.BuildUnit(file)] && !maybeRun && !listed {
			unseen = append(unseen, v.Entries[file])
		}
	}
	return unseen
}

// shorten names the folders of a long list, going up until there are few.
func shorten(names []string) []string {
	if len(names) <= maxNotRun {
		return names
	}
	for len(names) > maxNotRun {
		for i, name := range names {
			names[i] = path.Dir(path.Clean(name))
		}
		slices.Sort(names)
		names = slices.Compact(names)
	}
	for i, folder := range names {
		names[i] = "some files in " + folder + "/"
	}
	return names
}
