package lang

import (
	"path"
	"slices"
	"strings"
	"sync"

	"proofmill/internal/config"
	"proofmill/internal/lang/ci"
)

// Tree is a commit as a language sees it when it looks for projects.
type Tree struct {
	Files []string
	// Content holds the files that Set.Reads accepts.
	Content map[string][]byte
	Config  config.Config
	// Planned is the plan's toolchain, for a project with no tests yet.
	Planned string
	// OnPath reports whether the environment has a program. If it is nil, the environment has none.
	OnPath func(program string) bool
	// Lacking names the toolchains of which the environment does not have the version that is pinned.
	Lacking []string
	// Base is nil when the commit is the base. Test commands come from it,
	// so a change may bring new packages, but never another way to run the old tests.
	Base *Tree

	languages Set
	present   map[string]bool
	// own are the files that are neither vendored nor a test's data.
	own []string
	// calls are the commands of its CI, task files and hooks.
	calls     [][]string
	readCalls sync.Once

	jobs       []ci.Job
	readJobs   sync.Once
	recipe     ci.Recipe
	readRecipe sync.Once
}

// Reads reports whether finding projects needs a file's content.
func (s Set) Reads(file string) bool {
	finds := s.any(func(l *Layout) bool { return l.Manifests.Has(file) || l.Workspaces.Has(file) })
	finds = finds || s.LastResort != nil && s.LastResort.Layout().builds(file)
	return (finds || s.declares(file)) && !notOurs.Has(file)
}

func (t *Tree) index(languages Set) {
	t.languages = languages
	t.present = make(map[string]bool, len(t.Files))
	for _, file := range t.Files {
		t.present[file] = true
		if !notOurs.Has(file) {
			t.own = append(t.own, file)
		}
	}
}

// Has reports whether a folder holds a file.
func (t *Tree) Has(dir, name string) bool { return t.present[path.Join(dir, name)] }

// HasProgram reports whether commands will find a program on PATH.
func (t *Tree) HasProgram(name string) bool { return t.OnPath != nil && t.OnPath(name) }

// Read returns the content of a folder's manifest, or nil.
func (t *Tree) Read(dir, name string) []byte { return t.Content[path.Join(dir, name)] }

// Judging returns the tree that test commands are read from.
func (t *Tree) Judging() *Tree {
	if t.Base != nil {
		return t.Base
	}
	return t
}

// Matching lists the repository's own files that keep accepts.
func (t *Tree) Matching(keep func(file string) bool) []string {
	var files []string
	for _, file := range t.own {
		if keep(file) {
			files = append(files, file)
		}
	}
	return files
}

// Folders lists the folders that hold a file of one of these names, outermost first.
func (t *Tree) Folders(names ...string) []string {
	var dirs []string
	for _, file := range t.Matching(func(file string) bool { return slices.Contains(names, path.Base(file)) }) {
		dirs = append(dirs, path.Dir(file))
	}
	slices.SortFunc(dirs, func(a, b string) int {
		return strings.Compare(strings.TrimPrefix(a, "."), strings.TrimPrefix(b, "."))
	})
	return slices.Compact(dirs)
}

// OrRoot adds the root for a project that has tests, or is planned, but has no manifest yet.
func (t *Tree) OrRoot(dirs []string, isTest func(string) bool, toolchains ...string) []string {
	if slices.ContainsFunc(dirs, func(dir string) bool { return !IsAuxiliary(dir) }) {
		return dirs
	}
	tests := t.Matching(func(file string) bool { return isTest(file) && !auxiliary.Has(file) })
	if len(tests) > 0 || slices.Contains(toolchains, t.Planned) {
		return append([]string{"."}, dirs...)
	}
	return dirs
}

// HasOtherLanguage reports whether the repository has a project in a language other than this one.
func (t *Tree) HasOtherLanguage(than Language) bool {
	for file := range t.Content {
		owner := t.languages.OfManifest(file)
		if owner != nil && owner != than && !auxiliary.Has(file) && path.Ext(file) != ".txt" {
			return true
		}
	}
	return false
}

// IsAuxiliary reports whether a folder holds an example, a template or a hidden tool.
func IsAuxiliary(dir string) bool { return dir != "." && auxiliary.Has(dir+"/") }
