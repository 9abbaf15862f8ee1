package suite

import (
	"regexp"
	"slices"
	"strings"
)

const launchers = `(?:(?:\w+=\S*|cross-env|npx|pnpm exec|yarn)\s+)*`

var (
	separator = regexp.MustCompile(`&&|;|$`)
	// runnerCommand's groups are what starts a runner, and the runner with its arguments.
	runnerCommand = regexp.MustCompile(`^(\s*` + launchers + `(?:(?:c8|nyc)(?:\s+-\S+(?:\s+[^-\s]\S*)??)*\s+` + launchers + `)?)` +
		`((?:node|tsx|jest|vitest)(?:\s[^&|<>]*)?)$`)
	// unreadRunner matches a runner whose results are not read, or a test file that is run by itself.
	unreadRunner = regexp.MustCompile(`(?:^|\s)(?:(?:mocha|ava|tape?|jasmine|karma|borp|uvu|cypress|(?:playwright|bun|deno) test)(?:\s|$)|node (?:\./)?tests?[/.])`)
)

// packageScript is a package's test script, cut around its runner.
type packageScript struct{ kind, before, runner, after string }

// RunnerOf returns the kind of the one runner among the commands of a package's test script, or Custom.
func RunnerOf(script string) string { return cutScript(script).kind }

// cutScript gives Custom for two runners, since the report of one would pass for the whole suite's.
func cutScript(script string) packageScript {
	var found []packageScript
	start := 0
	for _, gap := range separator.FindAllStringIndex(script, -1) {
		if m := runnerCommand.FindStringSubmatch(script[start:gap[0]]); m != nil && kindOf(m[2]) != Custom {
			found = append(found, packageScript{kindOf(m[2]), script[:start] + m[1], strings.TrimSpace(m[2]), script[gap[0]:]})
		}
		start = gap[1]
	}
	if len(found) != 1 || leavesOpen(found[0].before) || unreadRunner.MatchString(found[0].before+" "+found[0].after) {
		return packageScript{kind: Custom}
	}
	return found[0]
}

func kindOf(command string) string {
	switch words := strings.Fields(command); {
	case words[0] == Vitest || words[0] == Jest:
		return words[0]
	case words[0] == Node && strings.Contains(command, "/jest"):
		return Jest
	case slices.Contains(words, "--test"):
		return Node
	}
	return Custom
}

// leavesOpen reports whether what follows is inside quotes or brackets.
func leavesOpen(text string) bool {
	count := func(mark string) int { return strings.Count(text, mark) }
	return count(`"`)%2 == 1 || count("'")%2 == 1 || count("(") != count(")") || count("{") != count("}")
}

// with puts a command in the runner's place. What follows the runner belongs to the whole suite alone.
func (s packageScript) with(command string, selection Selection) string {
	if len(selection.Files) > 0 {
		return s.before + command
	}
	return strings.TrimSpace(s.before + command + " " + s.after)
}
