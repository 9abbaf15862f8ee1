package lang

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"proofmill/internal/lang/shell"
)

// Declarer is a language whose repositories say which linters and formatters they use, and which versions of its toolchain.
type Declarer interface {
	// Declarations are the files besides manifests that Checks and Pins read.
	Declarations() Names
	// CheckNames lists every name that Checks may give.
	CheckNames() []string
	Checks(tree *Tree) []Check
	Pins(tree *Tree) []Pin
	// Programs lists the folders of a checkout in which set-up puts programs.
	Programs(tree *Tree) []string
}

// Check is one command of a formatter, a linter or a type checker. Those of one name make one gate.
type Check struct {
	Name string
	// Dir is where it starts, and Command is how a person runs it there.
	Dir, Command string
	// Script is Command, asked for output that Read understands. It is empty if the check is known not to run, and Why then says so.
	Script, Why string
	Read        func(output string) []Finding `json:"-"`
	// Formats is set when Script rewrites files. Each that it changes is a finding.
	Formats bool
	// Covers tells the files that it looks at; nil for any. With TakesFiles, Script gets those in Dir as its arguments.
	Covers     func(file string) bool `json:"-"`
	TakesFiles bool
	// Install is run with set-up's network when Script finds no program. It fills Programs, a folder of the cache.
	Install, Programs string
}

// Finding is one thing that a check reports.
type Finding struct {
	// Path is as the tool wrote it.
	Path    string `json:"path"`
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
	// Warning is set when the tool does not fail for it.
	Warning bool `json:"warning,omitempty"`
}

// Typed is how a person runs the check from the repository's root.
func (c Check) Typed() string { return shell.InFolder(c.Dir, c.Command) }

// Looks reports whether the check has anything to say of a file.
func (c Check) Looks(file string) bool {
	return Within(file, c.Dir) && (c.Covers == nil || c.Covers(file))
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

// Checks lists the checks that the repository declares, less those that its config switches off or has a gate for.
func (p *Project) Checks() []Check {
	var checks []Check
	for _, d := range p.Tree.languages.declarers() {
		checks = append(checks, d.Checks(p.Tree)...)
	}
	checks = append(checks, p.Tree.otherHooks(checks)...)
	cfg := p.Tree.Config
	checks = slices.DeleteFunc(checks, func(c Check) bool {
		on, set := cfg.Checks[c.Name]
		return set && !on || slices.ContainsFunc(slices.Collect(maps.Keys(cfg.Gates)), func(name string) bool {
			return strings.EqualFold(name, c.Name) || c.isRunBy(cfg.Gates[name].Run)
		})
	})
	slices.SortStableFunc(checks, func(a, b Check) int { return cmp.Compare(a.Name, b.Name) })
	return checks
}

// isRunBy reports whether a script runs the check's tool, with any arguments.
func (c Check) isRunBy(script string) bool {
	words := strings.Fields(c.Command)
	end := slices.IndexFunc(words, func(word string) bool { return strings.ContainsAny(word[:1], "-.") })
	if end >= 0 {
		words = words[:end]
	}
	_, runs := argumentsOf(shell.Calls(script), words)
	return runs
}

// Programs lists the folders that come first on PATH, given where the checkout and the cache are, and its checks.
func (p *Project) Programs(checkout, cache string, checks []Check) []string {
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
		if !slices.ContainsFunc(kept, func(outer string) bool { return Within(dir, outer) }) {
			kept = append(kept, dir)
		}
	}
	return kept
}
