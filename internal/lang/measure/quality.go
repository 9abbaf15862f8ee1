// Package measure holds the measures of source code that languages give to the health gate.
package measure

import "regexp"

// Metric is a measure of a function, spelled as in the config.
type Metric string

// The measures of a function.
const (
	Cyclomatic    Metric = "cyclomatic"
	Cognitive     Metric = "cognitive"
	FunctionLines Metric = "function_lines"
	Depth         Metric = "depth"
	Parameters    Metric = "parameters"
)

// Function is one function's measures.
type Function struct {
	Name     string
	Line     int
	Measures map[Metric]int
}

// Import is one import. Target is a path of the repository's, or else the name as it was written.
type Import struct {
	Target string
	Line   int
}

// Analyser is a program that reports measures above 1 as workflow annotations.
type Analyser struct {
	Name string
	Argv []string
	// Titles finds a metric by the title of an annotation.
	Titles map[Metric]*regexp.Regexp
	// Files are its config and a probe that breaks every rule. An analyser that
	// says nothing of its probe is missing or too old, and its silence proves nothing.
	Files map[string]string
	// Suppressions are the words by which a comment silences it, in lower case.
	Suppressions []string
}

// FirstOf returns the first candidate that is among the files, or else otherwise.
func FirstOf(candidates []string, files map[string][]byte, otherwise string) string {
	for _, candidate := range candidates {
		if _, exists := files[candidate]; exists {
			return candidate
		}
	}
	return otherwise
}
