package javascript

import (
	"regexp"
	"slices"

	"proofmill/internal/lang"
	"proofmill/internal/lang/shell"
)

var testWord = regexp.MustCompile(`\b(?:tests?|specs?)\b`)

// besideWrapper is for a script such as "ts-scripts test", which starts its runner out of sight. The runner
// is started once more, before it, for results test by test. The wrapper still counts by its exit status.
func besideWrapper(commands []shell.Command, base *lang.Tree, dir string) []shell.Command {
	at := slices.IndexFunc(commands, func(command shell.Command) bool {
		return command.Group == nil && !onlyInspects(command) && slices.ContainsFunc(command.Values(), testWord.MatchString)
	})
	runner := selfSufficient(base, dir)
	if at < 0 || runner == "" {
		return commands
	}
	return slices.Concat(commands[:at], shell.Parse(commands[at].With(runner).Text), commands[at:])
}

// selfSufficient names a runner of the package's that needs no settings from a wrapper, as Jest under react-scripts does.
func selfSufficient(tree *lang.Tree, dir string) string {
	dependencies := Language{}.Dependencies(packageJSON, tree.Read(dir, packageJSON))
	configured := slices.ContainsFunc([]string{"js", "cjs", "mjs", "ts", "json"}, func(extension string) bool {
		return tree.Has(dir, "jest.config."+extension)
	})
	switch {
	case dependencies["vitest"] != "":
		return "vitest run"
	case dependencies["jest"] != "" && configured:
		return "jest"
	}
	return ""
}
