package lang

import (
	"path"
	"slices"
	"strings"

	"proofmill/internal/lang/pathset"
)

// Layout is how a language names its files.
type Layout struct {
	Extensions []string
	// Tests are the names of files of tests, wherever they stand.
	Tests pathset.Names
	// Support are the names of hooks and helpers, which hold no test themselves.
	Support pathset.Names
	// Snapshots are the extensions of the files in which runners record what they saw.
	Snapshots []string
	// SnapshotOf returns the test file that a snapshot belongs to, or "" for any other file.
	SnapshotOf func(file string) string
	// Ships, if set, reports whether a folder named test stands where its code is part of the product.
	Ships func(tree *Tree, folder string) bool
	// Packaged are the files that its build puts into the program, whatever they are named.
	Packaged pathset.Names
	// LinksLate is set when an import of what does not exist fails only as the importing file is loaded.
	LinksLate bool
	// ByFolder is set when the files of a folder are built as one.
	ByFolder bool

	// IsBuildScript, if set, is true of the files in another syntax that build its code and register its tests.
	// They count as its source, and only they have inline tests. KeepSettings guards them as it does a manifest.
	IsBuildScript func(file string) bool

	Manifests pathset.Names
	// Lockfiles describes each lockfile by its name.
	Lockfiles map[string]Lockfile
	// Workspaces are the other files that Find reads.
	Workspaces pathset.Names

	// RunnerSettings are the files that are wholly about how tests run.
	RunnerSettings pathset.Names
	// LinterSettings are the files that configure a linter or a formatter.
	LinterSettings pathset.Names
	// Shadows would be loaded in place of the runner, or before it.
	Shadows pathset.Names
	// Bundles are files that tools make of other source.
	Bundles pathset.Names
	// ByProducts are what ordinary tools leave in a checkout, written as in .gitignore. They are never part of a change.
	ByProducts []string
}

// Lockfile is a kind of lockfile.
type Lockfile struct {
	// Manifest is the name of the file that it is made from.
	Manifest string
	// Shared is set when it also locks the manifests in the folders below it.
	Shared bool
}

func (l *Layout) builds(file string) bool { return l.IsBuildScript != nil && l.IsBuildScript(file) }

// OfSettings returns the language whose KeepSettings guards a file, or nil.
func (p Paths) OfSettings(file string) Language {
	if language := p.Of(file); language.Layout().builds(file) && !notOurs.Has(file) {
		return language
	}
	if !p.IsManifest(file) {
		return nil
	}
	return p.OfManifest(file)
}

// IsNamedAsTest reports whether a file's own name says that it holds tests.
func (s Set) IsNamedAsTest(file string) bool {
	return s.any(func(l *Layout) bool { return l.Tests.Has(file) })
}

// IsSupport reports whether a file is a runner's hook or helper, by its name.
func (s Set) IsSupport(file string) bool {
	return s.IsSnapshot(file) || s.any(func(l *Layout) bool { return l.Support.Has(file) })
}

// IsSnapshot reports whether a file holds recorded results that tests compare with.
func (s Set) IsSnapshot(file string) bool {
	return s.any(func(l *Layout) bool { return slices.Contains(l.Snapshots, path.Ext(file)) })
}

// SnapshotOwner returns the test file that a snapshot belongs to, and any other path as it is.
func (s Set) SnapshotOwner(file string) string {
	for _, language := range s.Known {
		ownerOf := language.Layout().SnapshotOf
		if ownerOf != nil && ownerOf(file) != "" {
			return ownerOf(file)
		}
	}
	return file
}

// BuildUnit returns what must build for a file's tests to run: the file, or its folder.
func (s Set) BuildUnit(file string) string {
	if s.Of(file).Layout().ByFolder {
		return path.Dir(file)
	}
	return file
}

// LockfileKind describes a path that is a lockfile.
func (s Set) LockfileKind(file string) (Lockfile, bool) {
	for _, language := range s.Known {
		if kind, is := language.Layout().Lockfiles[path.Base(file)]; is {
			return kind, true
		}
	}
	return Lockfile{}, false
}

// IsShadow reports whether a file would be loaded in place of a runner. No project needs to add such a file.
func (s Set) IsShadow(file string) bool {
	fixture := strings.Contains(file, "fixtures/") || strings.Contains(file, "testdata/")
	return !fixture && s.any(func(l *Layout) bool { return l.Shadows.Has(file) })
}

// IsLinterSettings reports whether a file configures a linter or a formatter.
func (s Set) IsLinterSettings(file string) bool {
	return s.any(func(l *Layout) bool { return l.LinterSettings.Has(file) })
}

// IsForeign reports whether a file is a copy of someone else's source, or a tool's bundle.
func (s Set) IsForeign(file string) bool {
	return vendored.Has(file) || s.Of(file).Layout().Bundles.Has(file)
}

// IsPackaged reports whether a build puts a file into the program because of where it stands.
func (s Set) IsPackaged(file string) bool {
	return !notOurs.Has(file) && s.any(func(l *Layout) bool { return l.Packaged.Has(file) })
}
