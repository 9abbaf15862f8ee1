package javascript

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"proofmill/internal/config"
	"proofmill/internal/lang"
	"proofmill/internal/lang/manifest"
	"proofmill/internal/lang/shell"
	"proofmill/internal/lang/testcmd"
)

var packageManagers = []string{"npm", "pnpm", "yarn"}

// writtenScript returns a package's test script as the base has it, with the scripts
// that it runs written in place, so that each of their commands shows.
func writtenScript(tree *lang.Tree, dir string) []shell.Command {
	scripts := readPackage(tree.Judging(), dir).Table("scripts")
	name := testScriptName(tree, dir)
	if strings.TrimSpace(scripts.String(name)) == "" {
		return nil
	}
	return expander{scripts: scripts, used: map[string]bool{}}.withHooks(name, "", true)
}

// testScriptName is the script that the project's CI runs, where the package has none named test or that one did not do.
func testScriptName(tree *lang.Tree, dir string) string {
	scripts := readPackage(tree.Judging(), dir).Table("scripts")
	if scripts.String("test") != "" && tree.Config.Recipe != config.RecipeSteps {
		return "test"
	}
	for _, test := range tree.Recipe().Tests {
		if test.Dir != dir || len(test.Words) == 0 || !slices.Contains(packageManagers, test.Words[0]) {
			continue
		}
		if i := slices.IndexFunc(test.Words, func(word string) bool { return scripts.String(word) != "" }); i > 0 {
			return test.Words[i]
		}
	}
	return "test"
}

// configuredUnit reads the config's test command as a package's script, if it runs a known runner in one folder and names no report.
func configuredUnit(tree *lang.Tree) *testcmd.Unit {
	test, dir := tree.Config.Test, "."
	commands := shell.Parse(test.Run)
	if len(commands) == 1 && commands[0].Group != nil {
		commands = commands[0].Group
	}
	if len(commands) > 1 && len(commands[0].Words) == 2 && commands[0].Words[0].Value == "cd" {
		dir, commands = path.Clean(commands[0].Words[1].Value), commands[1:]
	}
	if test.Run == "" || test.JUnit+test.TAP+test.Select != "" || !tree.Has(dir, packageJSON) || slices.ContainsFunc(commands, changesShell) {
		return nil
	}
	scripts := readPackage(tree.Judging(), dir).Table("scripts")
	run := script{Commands: expander{scripts: scripts, used: map[string]bool{}}.expand(shell.Format(commands), true)}
	if len(run.runners()) == 0 {
		return nil
	}
	return &testcmd.Unit{Runner: run, Entry: shell.Format(commands), Dir: dir, Opaque: true, NamesTests: true}
}

// testScript is nil for a script that only tests a workspace's members, and for npm's placeholder.
func testScript(tree *lang.Tree, dir string) []shell.Command {
	commands := writtenScript(tree, dir)
	testsNothing := func(command shell.Command) bool {
		return testsMembers(command) || strings.Contains(command.Text, "no test specified")
	}
	if len((script{Commands: commands}).runners()) == 0 && slices.ContainsFunc(shell.Leaves(commands), testsNothing) {
		return nil
	}
	return slices.DeleteFunc(commands, testsMembers)
}

func usualScript(tree *lang.Tree, dependencies map[string]string) []shell.Command {
	for _, command := range usualCommands {
		if runner, _, _ := strings.Cut(command, " "); tree.Planned == runner || dependencies[runner] != "" {
			return shell.Parse(command)
		}
	}
	return shell.Parse("node --test")
}

// usualCommands each start with the name of a runner's package.
var usualCommands = []string{"vitest run", "jest", "mocha", "ava", "jasmine", "tap"}

// canStart is false of no script, and of one that is left over from a runner on which no package of the repository depends any more.
func canStart(commands []shell.Command, declared func() map[string]string) bool {
	if len(commands) != 1 || len(bare(commands[0])) == 0 {
		return len(commands) > 0
	}
	program := bare(commands[0])[0]
	isRunner := slices.ContainsFunc(usualCommands, func(command string) bool { return strings.Fields(command)[0] == program })
	return !isRunner || declared()[program] != ""
}

// expander writes each of a package's scripts out once at most, which ends cycles.
type expander struct {
	scripts manifest.Table
	used    map[string]bool
}

// withHooks returns a script between its pre and post scripts. Alone says that nothing else shares its shell.
func (e expander) withHooks(name, arguments string, alone bool) []shell.Command {
	e.used[name] = true
	before, after := e.scripts.String("pre"+name), e.scripts.String("post"+name)
	own := e.expand(e.scripts.String(name)+" "+arguments, alone && after == "")
	// What follows a suite tends to audit or upload, which cannot work here. Only a new failure of it counts.
	last := e.expand(after, false)
	for i := range last {
		last[i].Tolerated = true
	}
	return slices.Concat(e.expand(before, false), own, last)
}

func (e expander) expand(text string, alone bool) []shell.Command {
	parsed := shell.Parse(text)
	commands := e.expandAll(parsed, alone && len(parsed) == 1)
	if !alone && slices.ContainsFunc(parsed, changesShell) {
		return []shell.Command{{Group: commands}}
	}
	return commands
}

func (e expander) expandAll(parsed []shell.Command, alone bool) []shell.Command {
	var commands []shell.Command
	for _, command := range parsed {
		inner := e.inPlaceOf(command, alone)
		for i := range inner {
			inner[i].Tolerated = inner[i].Tolerated || command.Tolerated
		}
		commands = append(commands, inner...)
	}
	return commands
}

func (e expander) inPlaceOf(command shell.Command, alone bool) []shell.Command {
	if command.Group != nil {
		command.Group = e.expandAll(command.Group, false)
		return []shell.Command{command}
	}
	if inner := e.launched(command); inner != nil {
		return inner
	}
	names, arguments := e.called(command)
	unclear := func(name string) bool {
		// Only the package manager sets the npm_ variables.
		text := e.scripts.String(name)
		return e.used[name] || strings.TrimSpace(text) == "" || strings.Contains(text, "npm_")
	}
	if len(names) == 0 || command.Suffix != "" || slices.ContainsFunc(names, unclear) {
		return []shell.Command{command}
	}
	var commands []shell.Command
	for _, name := range names {
		commands = append(commands, e.withHooks(name, arguments, alone && len(names) == 1)...)
	}
	if command.Prefix != "" {
		return []shell.Command{{Group: append(shell.Parse("export "+command.Prefix), commands...)}}
	}
	return commands
}

// launched expands a script that a launcher starts, as in "nyc npm run unit", and puts the launcher before its runner.
func (e expander) launched(command shell.Command) []shell.Command {
	words := command.Values()
	start := slices.IndexFunc(words, func(word string) bool { return slices.Contains(packageManagers, word) })
	if start < 1 || !slices.Contains([]string{"c8", "nyc", "cross-env"}, words[0]) {
		return nil
	}
	launcher := shell.Join(command.Words[:start])
	// Until it is known to be of use, the expansion must not use any script up.
	trial := expander{scripts: e.scripts, used: maps.Clone(e.used)}
	inner := trial.expand(command.With(shell.Join(command.Words[start:])).Text, false)
	if words[0] == "cross-env" && !slices.ContainsFunc(words[1:start], func(word string) bool { return !strings.Contains(word, "=") }) {
		return []shell.Command{{Group: append(shell.Parse("export "+shell.Join(command.Words[1:start])), inner...)}}
	}
	isRunner := func(c shell.Command) bool {
		return len(c.Words) > 0 && len(script{Commands: []shell.Command{c}}.runners()) > 0
	}
	i := slices.IndexFunc(inner, isRunner)
	// Coverage of several runners is added up, which it would not be with a launcher for each.
	if i < 0 || len(script{Commands: inner}.runners()) > 1 {
		return nil
	}
	inner[i].Text = inner[i].With(launcher, shell.Join(inner[i].Words)).Text
	inner[i].Words = slices.Concat(command.Words[:start], inner[i].Words)
	return inner
}

// changesShell is true of a command that may mean something to the commands after it.
func changesShell(command shell.Command) bool {
	words := command.Values()
	if len(words) == 0 {
		return command.Group == nil
	}
	return slices.Contains([]string{"cd", "export", "set", "unset", ".", "source", "trap", "exec", "exit"}, words[0])
}

// called returns the package's scripts that a command runs, and the arguments that it adds.
func (e expander) called(command shell.Command) (names []string, arguments string) {
	words := slices.DeleteFunc(slices.Clone(command.Words), func(w shell.Word) bool { return w.Value == "-s" || w.Value == "--silent" })
	if len(words) < 2 {
		return nil, ""
	}
	program, rest := words[0].Value, words[1:]
	switch {
	case program == "run-s" || program == "run-p" || program == "npm-run-all":
		return e.matching(rest), ""
	case !slices.Contains(packageManagers, program):
		return nil, ""
	case rest[0].Value == "run" || rest[0].Value == "run-script":
		rest = rest[1:]
	case program == "npm" && rest[0].Value != "test":
		return nil, ""
	}
	switch {
	case len(rest) == 1 && program == "pnpm" && strings.HasPrefix(rest[0].Value, "/"):
		return e.matchingPattern(strings.Trim(rest[0].Value, "/")), ""
	case len(rest) == 1:
		return []string{rest[0].Value}, ""
	case len(rest) > 1 && rest[1].Value == "--":
		return []string{rest[0].Value}, shell.Join(rest[2:])
	}
	return nil, ""
}

// matching is nil unless every word is a script's name, or a pattern of names such as test:*.
func (e expander) matching(words []shell.Word) []string {
	var names []string
	for _, word := range words {
		count := len(names)
		for _, name := range slices.Sorted(maps.Keys(e.scripts)) {
			if doublestar.MatchUnvalidated(strings.ReplaceAll(word.Value, ":", "/"), strings.ReplaceAll(name, ":", "/")) {
				names = append(names, name)
			}
		}
		if len(names) == count {
			return nil
		}
	}
	return names
}

// matchingPattern lists the scripts that pnpm runs for a regular expression. It is nil for one that Go reads otherwise or not at all.
func (e expander) matchingPattern(pattern string) []string {
	matcher, err := regexp.Compile(pattern)
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(e.scripts)), func(name string) bool { return !matcher.MatchString(name) })
}

// scriptsRunByConfig returns the packages' scripts that the config's commands name.
func scriptsRunByConfig(tree *lang.Tree) []lang.Script {
	var named []string
	for _, command := range lang.Commands(tree.Config) {
		for _, words := range shell.Calls(command) {
			if slices.Contains(packageManagers, path.Base(words[0])) {
				named = append(named, words[1:]...)
			}
		}
	}
	if len(named) == 0 {
		return nil
	}
	var found []lang.Script
	for _, dir := range tree.Folders(packageJSON) {
		e := expander{scripts: readPackage(tree, dir).Table("scripts"), used: map[string]bool{}}
		for _, name := range named {
			if e.scripts.String(name) != "" {
				found = append(found, lang.Script{Dir: dir, Text: shell.Format(e.withHooks(name, "", true))})
			}
		}
	}
	return found
}
