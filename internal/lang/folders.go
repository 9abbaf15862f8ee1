package lang

import (
	"path"
	"proofmill/internal/lang/pathset"
	"slices"
	"strings"
)

// Folders are a tree's folders whose names alone do not say whether they hold tests. The zero value has none.
type Folders struct {
	// specs are the folders named spec that stand beside a manifest.
	specs []string
	// shipped are the folders named test that hold library code.
	shipped []string
}

func (s Set) foldersOf(tree *Tree) Folders {
	var f Folders
	inside := map[string][]string{}
	for _, file := range tree.own {
		if s.OfManifest(file) != nil {
			f.specs = append(f.specs, path.Join(path.Dir(file), "spec"))
		}
		if parent, _, nested := strings.Cut(file, "/test/"); nested && !testFolders.Has(parent+"/") {
			inside[parent+"/test"] = append(inside[parent+"/test"], file)
		}
	}
	for folder, files := range inside {
		besideManifest := slices.Contains(f.specs, path.Join(path.Dir(folder), "spec"))
		if !besideManifest && s.isLibrary(tree, folder, files) {
			f.shipped = append(f.shipped, folder)
		}
	}
	return f
}

// isLibrary is false of a folder that has tests of anything but its own files.
func (s Set) isLibrary(tree *Tree, folder string, files []string) bool {
	ships := false
	for _, file := range files {
		stem := strings.TrimSuffix(file, path.Ext(file))
		subject := strings.TrimSuffix(strings.TrimSuffix(stem, "_test"), ".test") + path.Ext(file)
		if s.IsSupport(file) || s.IsNamedAsTest(file) && (subject == file || !tree.present[subject]) {
			return false
		}
		asks := s.Of(file).Layout().Ships
		ships = ships || asks != nil && asks(tree, folder)
	}
	return ships
}

func (f Folders) holdTests(languages Set, file string) bool {
	for _, folder := range f.shipped {
		if rest, inside := strings.CutPrefix(file, folder+"/"); inside {
			return testFolders.Has(rest)
		}
	}
	inSpec := pathset.Within(file, "spec") || slices.ContainsFunc(f.specs, func(folder string) bool { return pathset.Within(file, folder) })
	// Where a folder is a package, spec is a likely name for a package, and its tests have names of their own.
	return testFolders.Has(file) || inSpec && IsCode(file) && !languages.Of(file).Layout().ByFolder
}
