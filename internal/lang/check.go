package lang

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"proofmill/internal/lang/lint"
	"proofmill/internal/lang/pathset"
)

// Declarer is a language whose repositories say which linters and formatters they use, and which versions of its toolchain.
type Declarer interface {
	// Declarations are the files besides manifests that Checks and Pins read.
	Declarations() pathset.Names
	// CheckNames lists every name that Checks may give.
	CheckNames() []string
	Checks(tree *Tree) []lint.Check
	Pins(tree *Tree) []Pin
	// Programs lists the folders of a checkout in which set-up puts programs.
	Programs(tree *Tree) []string
}

// OwnFiles is a Covers for the files of some extensions that are neither vendored nor a test's data.
func OwnFiles(extensions ...string) func(string) bool {
	return func(file string) bool { return slices.Contains(extensions, path.Ext(file)) && !notOurs.Has(file) }
}

func (s Set) declarers() (found []Declarer) {
	for _, language := range s.Known {
		if d, declares := language.(Declarer); declares {
			found = append(found, d)
		}
	}
	return found
}

// CheckNames lists the names that a found check can have.
func (s Set) CheckNames() []string {
	names := []string{PreCommit}
	for _, d := range s.declarers() {
		names = append(names, d.CheckNames()...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Checks lists the linters that the repository declares, less the linters that its config switches off or has a gate for.
func (p *Repository) Checks() []lint.Check {
	var checks []lint.Check
	for _, d := range p.Tree.languages.declarers() {
		checks = append(checks, d.Checks(p.Tree)...)
	}
	checks = append(checks, p.Tree.otherHooks(checks)...)
	cfg := p.Tree.Config
	checks = slices.DeleteFunc(checks, func(c lint.Check) bool {
		on, set := cfg.Checks[c.Name]
		return set && !on || slices.ContainsFunc(slices.Collect(maps.Keys(cfg.Gates)), func(name string) bool {
			return strings.EqualFold(name, c.Name) || c.IsRunBy(cfg.Gates[name].Run)
		})
	})
	slices.SortStableFunc(checks, func(a, b lint.Check) int { return cmp.Compare(a.Name, b.Name) })
	return checks
}

// Programs lists the folders that come first on PATH, given where the checkout and the cache are, and its checks.
func (p *Repository) Programs(checkout, cache string, checks []lint.Check) []string {
	var dirs []string
	for _, d := range p.Tree.languages.declarers() {
		for _, dir := range d.Programs(p.Tree) {
			dirs = append(dirs, path.Join(checkout, dir))
		}
	}
	for _, check := range checks {
		if check.Programs != "" {
			dirs = append(dirs, path.Join(cache, check.Programs))
		}
	}
	return slices.DeleteFunc(slices.Compact(dirs), func(dir string) bool { return strings.Contains(dir, ":") })
}

// OwnFolders is Folders without examples and hidden tools.
func (t *Tree) OwnFolders(names ...string) []string {
	return slices.DeleteFunc(t.Folders(names...), IsAside)
}

// HasAny reports whether a folder holds a file of one of some names.
func (t *Tree) HasAny(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return t.Has(dir, name) })
}

// Outermost drops the folders that lie in others of the list, which is outermost first.
func Outermost(dirs []string) (kept []string) {
	for _, dir := range dirs {
		if !slices.ContainsFunc(kept, func(outer string) bool { return pathset.Within(dir, outer) }) {
			kept = append(kept, dir)
		}
	}
	return kept
}
