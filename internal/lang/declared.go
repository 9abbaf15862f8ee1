package lang

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"proofmill/internal/config/yamlfile"
	"proofmill/internal/lang/ci"
	"proofmill/internal/lang/lint"
	"proofmill/internal/lang/pathset"
	"proofmill/internal/lang/shell"
)

var (
	workflows = pathset.Named(`^\.(?:github|gitea|forgejo)/workflows/[^/]+\.ya?ml$`, `^(?:\.gitlab-ci|\.circleci/config|\.travis|Taskfile)\.ya?ml$`)
	taskFiles = pathset.Named(`^(?:GNUmakefile|[Mm]akefile|[Jj]ustfile|tox\.ini)$`)
	// commandKeys hold shell code in one kind of workflow or another.
	commandKeys = []string{"run", "script", "command", "cmds", "cmd", "uses"}
)

// declares reports whether a file may name a check or a toolchain's version.
func (s Set) declares(file string) bool {
	general := workflows.Has(file) || ci.DevContainers.Has(file) || ci.Actions.Has(file) || taskFiles.Has(file) || file == preCommitConfig || file == toolVersions
	return general || slices.ContainsFunc(s.declarers(), func(d Declarer) bool { return d.Declarations().Has(file) })
}

// Runs returns the arguments with which the repository's CI, task files or hooks run a command, if they do.
func (t *Tree) Runs(command ...string) (arguments []string, runs bool) {
	t.readCalls.Do(func() {
		for _, file := range slices.Sorted(maps.Keys(t.Content)) {
			switch {
			case workflows.Has(file):
				t.calls = append(t.calls, callsIn(scriptsIn(readYAML(t.Content[file]), false))...)
			case taskFiles.Has(file):
				t.calls = append(t.calls, callsIn(string(t.Content[file]))...)
			}
		}
		for _, hook := range t.Hooks() {
			t.calls = append(t.calls, callsIn(hook.Entry)...)
		}
	})
	return lint.ArgumentsOf(t.calls, command)
}

// Given returns the one plain value that the repository's workflows give to some key, with a file that does. Both are empty if they give none, or several.
func (t *Tree) Given(key string) (file, value string) {
	values := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(t.Content)) {
		if !workflows.Has(name) {
			continue
		}
		for _, found := range valuesOf(readYAML(t.Content[name]), key) {
			file, value, values[found] = name, found, true
		}
	}
	if len(values) != 1 || strings.ContainsAny(value, "$[\n") {
		return "", ""
	}
	return file, value
}

func valuesOf(value any, key string) (found []string) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			found = append(found, valuesOf(item, key)...)
		}
	case map[string]any:
		for name, item := range value {
			if name == key {
				found = append(found, fmt.Sprint(item))
			}
			found = append(found, valuesOf(item, key)...)
		}
	}
	return found
}

// readYAML gives nothing for a file that does not parse, which its own tool will report.
func readYAML(content []byte) map[string]any {
	var value map[string]any
	_, _ = yamlfile.Decode("", content, &value)
	return value
}

// scriptsIn joins the commands in a workflow. An action counts as a command of its name.
func scriptsIn(value any, isCommand bool) (text string) {
	switch value := value.(type) {
	case string:
		if isCommand {
			return value + "\n"
		}
	case []any:
		for _, item := range value {
			text += scriptsIn(item, isCommand)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			text += scriptsIn(value[key], slices.Contains(commandKeys, key))
		}
	}
	return text
}

// unmake writes the idioms of Make and of workflows as a shell would.
var unmake = strings.NewReplacer("\r", "", "\uFEFF", "", "\\\r\n", " ", "\\\n", " ", "$$", "$", "$(shell ", "$(", "${{", "$(: ", "}}", ")", "$(GO)", "go", "$(CARGO)", "cargo")

// callsIn reads line by line, since these files are shell code only in parts.
func callsIn(text string) (calls [][]string) {
	for line := range strings.Lines(unmake.Replace(text)) {
		line = strings.TrimLeft(line, " \t@-")
		if name, rest, assigns := strings.Cut(line, "="); assigns && strings.TrimSpace(name) == "commands" {
			line = rest
		}
		found := shell.Calls(line)
		if inner, opens := strings.CutPrefix(line, "if "); found == nil && opens {
			condition, _, _ := strings.Cut(inner, "; then")
			found = shell.Calls(condition)
		}
		calls = append(calls, found...)
	}
	return calls
}

// Jobs lists the jobs that the tree's workflows run for a pull request.
func (t *Tree) Jobs() []ci.Job {
	t.readJobs.Do(func() { t.jobs = ci.Read(t.Content) })
	return t.jobs
}

// Recipe is as much of the base's recipe as the config's key recipe asks for.
func (t *Tree) Recipe() ci.Recipe {
	base := t.Judging()
	base.readRecipe.Do(func() { base.recipe = ci.RecipeOf(base.Jobs(), base.Config.Recipe) })
	return base.recipe
}
