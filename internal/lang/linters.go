package lang

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"proofmill/internal/lang/lint"
	"proofmill/internal/lang/pathset"
)

// Declarer is a language whose repositories say which linters and formatters they use, and which versions of its toolchain.
type Declarer interface {
	// Declarations are the files besides manifests that Linters and Pins read.
	Declarations() pathset.Names
	// LinterNames lists every name that Linters may give.
	LinterNames() []string
	Linters(tree *Tree) []lint.Linter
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

// LinterNames lists the names that a found check can have.
func (s Set) LinterNames() []string {
	names := []string{PreCommit}
	for _, d := range s.declarers() {
		names = append(names, d.LinterNames()...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Linters lists the linters that the repository declares, less the linters that its config switches off or has a gate for.
func (p *Repository) Linters() []lint.Linter {
	var linters []lint.Linter
	for _, d := range p.Tree.languages.declarers() {
		linters = append(linters, d.Linters(p.Tree)...)
	}
	linters = append(linters, p.Tree.otherHooks(linters)...)
	cfg := p.Tree.Config
	linters = slices.DeleteFunc(linters, func(c lint.Linter) bool {
		on, set := cfg.Checks[c.Name]
		return set && !on || slices.ContainsFunc(slices.Collect(maps.Keys(cfg.Gates)), func(name string) bool {
			return strings.EqualFold(name, c.Name) || c.IsRunBy(cfg.Gates[name].Run)
		})
	})
	for i, linter := range linters {
		linters[i].NeverRun = !cfg.Checks[linter.Name] && p.Tree.neverRuns(linter)
	}
	slices.SortStableFunc(linters, func(a, b lint.Linter) int { return cmp.Compare(a.Name, b.Name) })
	return linters
}

// Programs lists the folders that come first on PATH, given where the checkout and the cache are, and its checks.
func (p *Repository) Programs(checkout, cache string, linters []lint.Linter) []string {
	var dirs []string
	for _, d := range p.Tree.languages.declarers() {
		for _, dir := range d.Programs(p.Tree) {
			dirs = append(dirs, path.Join(checkout, dir))
		}
	}
	for _, linter := range linters {
		if linter.Programs != "" {
			dirs = append(dirs, path.Join(cache, linter.Programs))
		}
	}
	return slices.DeleteFunc(slices.Compact(dirs), func(dir string) bool { return strings.Contains(dir, ":") })
}

// OwnFolders is Folders without examples and hidden tools.
func (t *Tree) OwnFolders(names ...string) []string {
	return slices.DeleteFunc(t.Folders(names...), IsAuxiliary)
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

// taskTables matches the tables of a pyproject.toml that hold tasks.
var taskTables = regexp.MustCompile(`(?m)^\[tool\.(?:tox|hatch\.envs|poe|pdm\.scripts|taskipy).*(?:\n(?:[^\[\n].*)?)*`)

// neverRuns reports whether no workflow, task, hook or script of the repository so much as names a linter.
func (t *Tree) neverRuns(linter lint.Linter) bool {
	name, _, _ := strings.Cut(linter.Name, "-")
	names := []string{name}
	if words := strings.Fields(linter.Command); len(words) > 1 && !strings.HasPrefix(words[1], "-") {
		names = append(names, words[0]+" "+words[1])
	}
	for file, content := range t.Content {
		text := string(content)
		switch {
		case path.Base(file) == "package.json":
			text = gjson.GetBytes(content, "scripts").Raw
		case path.Base(file) == "pyproject.toml":
			text = strings.Join(taskTables.FindAllString(text, -1), "")
		case !workflows.Has(file) && !taskFiles.Has(file) && file != preCommitConfig:
			continue
		}
		// A section such as [mypy] holds settings, and runs nothing.
		if slices.ContainsFunc(names, func(name string) bool { return strings.Contains(strings.ReplaceAll(text, "\n["+name+"]", ""), name) }) {
			return false
		}
	}
	return true
}
