package lint

import (
	"path"
	"slices"
	"strings"
)

// launchers may stand before the program that a command is about.
var launchers = []string{"uv", "uvx", "poetry", "pdm", "hatch", "pipenv", "pipx", "run", "python", "python3", "npx", "exec", "env", "xargs", "time", "go", "tool"}

// ArgumentsOf returns the arguments with which the first of some shell calls that runs a command does so.
func ArgumentsOf(calls [][]string, command []string) ([]string, bool) {
	for _, call := range calls {
		// Cargo's +nightly stands between the program and its verb.
		words := slices.DeleteFunc(slices.Clone(call), func(word string) bool { return strings.HasPrefix(word, "+") })
		for i, word := range words {
			program, _, _ := strings.Cut(path.Base(word), "@")
			if rest := words[i+1:]; len(command) > 0 && program == command[0] && slices.Equal(rest[:min(len(rest), len(command)-1)], command[1:]) {
				return rest[len(command)-1:], true
			}
			if !slices.Contains(launchers, program) && !strings.HasPrefix(word, "-") {
				break
			}
		}
	}
	return nil, false
}

// Literal returns arguments that mean the same anywhere, and nothing if one depends on a variable.
func Literal(arguments []string) []string {
	if slices.ContainsFunc(arguments, func(word string) bool { return word == "" || strings.ContainsAny(word, "${}*`") }) {
		return nil
	}
	return arguments
}

// Keep returns the arguments that are one of some switches, or one of some flags with its value. It leaves out any that a shell would fill in.
func Keep(arguments, switches []string, flags ...string) (kept []string) {
	for i, word := range arguments {
		name, _, joined := strings.Cut(word, "=")
		switch {
		case strings.Contains(word, "$"):
		case slices.Contains(switches, word), joined && slices.Contains(flags, name):
			kept = append(kept, word)
		case slices.Contains(flags, word) && i+1 < len(arguments) && !strings.Contains(arguments[i+1], "$"):
			kept = append(kept, word, arguments[i+1])
		}
	}
	return kept
}
