// Package lint describes the commands of linters, formatters and type checkers, and reads their findings.
package lint

import (
	"proofmill/internal/lang/pathset"
	"proofmill/internal/lang/shell"
	"slices"
	"strings"
)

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
	return pathset.Within(file, c.Dir) && (c.Covers == nil || c.Covers(file))
}

// IsRunBy reports whether a script runs the check's tool, with any arguments.
func (c Check) IsRunBy(script string) bool {
	words := strings.Fields(c.Command)
	end := slices.IndexFunc(words, func(word string) bool { return strings.ContainsAny(word[:1], "-.") })
	if end >= 0 {
		words = words[:end]
	}
	_, runs := ArgumentsOf(shell.Calls(script), words)
	return runs
}
