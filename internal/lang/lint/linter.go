// Package lint describes the commands of linters, formatters and type checkers, and reads their findings.
package lint

import (
	"slices"
	"strings"
	"time"

	"proofmill/internal/config"
	"proofmill/internal/lang/pathset"
	"proofmill/internal/lang/shell"
	"proofmill/internal/lang/testcmd"
)

// Linter is one command of a formatter, a linter or a type checker. Commands of one name make one gate.
type Linter struct {
	Name string
	// Dir is where the command starts.
	Dir string
	// Command is how a person runs the tool there.
	Command string
	// Script is Command, asked for output that Read understands. It is empty if the tool is known not to run.
	Script string
	// Why says why there is no Script.
	Why string
	// Read parses the output. The default is ReadLines.
	Read func(output string) []Finding `json:"-"`
	// SARIF is a glob of the reports that Script writes. Their findings are taken in place of the output's.
	SARIF string
	// Formats is set when Script rewrites files. Each file that it changes is a finding.
	Formats bool
	// Covers tells the files that the tool looks at; nil for any.
	Covers func(file string) bool `json:"-"`
	// TakesFiles gives Script the covered files in Dir as its arguments.
	TakesFiles bool
	// Install is run with set-up's network when Script finds no program.
	Install string
	// Programs is the folder of the cache that Install fills.
	Programs string
	// Shims make Command work in an agent's shell as Script does.
	Shims []testcmd.Shim `json:"-"`
	// Timeout is zero for the sandbox's limit.
	Timeout time.Duration
	// NeverRun is set for a linter that nothing in the repository runs. It only advises, unless the base passes it.
	NeverRun bool
	// Configured is set for a gate of the repository's config. It must exit with 0, and it gets the config's services.
	Configured bool
}

// Configured describes a gate of the repository's config.
func Configured(name string, gate config.Gate) Linter {
	return Linter{Name: name, Dir: ".", Command: gate.Run, Script: gate.Run, Read: readAnyFormat, SARIF: gate.SARIF, Timeout: gate.Timeout, Configured: true}
}

// readAnyFormat is for an unknown tool, so it cannot tell which findings are only warnings.
func readAnyFormat(output string) []Finding {
	findings := ReadSARIF([]byte(output))
	if len(findings) == 0 {
		findings = ReadLines(output)
	}
	for i := range findings {
		findings[i].Warning = false
	}
	return findings
}

// Finding is one thing that a linter reports.
type Finding struct {
	// Path is as the tool wrote it.
	Path    string `json:"path"`
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
	// Warning is set when the tool does not fail for it.
	Warning bool `json:"warning,omitempty"`
}

// Typed is how a person runs the linter from the repository's root.
func (l Linter) Typed() string { return shell.InFolder(l.Dir, l.Command) }

// Looks reports whether the linter has anything to say of a file.
func (l Linter) Looks(file string) bool {
	return pathset.Within(file, l.Dir) && (l.Covers == nil || l.Covers(file))
}

// IsRunBy reports whether a script runs the linter's program, with any arguments.
func (l Linter) IsRunBy(script string) bool {
	words := strings.Fields(l.Command)
	end := slices.IndexFunc(words, func(word string) bool { return strings.ContainsAny(word[:1], "-.") })
	if end >= 0 {
		words = words[:end]
	}
	_, runs := ArgumentsOf(shell.Calls(script), words)
	return runs
}
