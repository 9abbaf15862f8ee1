package lang

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/config"
	"proofmill/internal/lang/ci"
	"proofmill/internal/lang/lint"

	"github.com/tidwall/gjson"

	"proofmill/internal/lang/pathset"
	"proofmill/internal/text/markdown"
	"proofmill/internal/text/usertext"
)

// routineActions are the actions that judge nothing.
var routineActions = regexp.MustCompile(`^actions/|setup|cache|toolchain|install|checkout|upload|download|codecov|coveralls|harden|alls-green|paths-filter|label|comment|stale|^\./`)

// Uncovered lists what the base's workflows do for a pull request that no gate does, each with its file.
func (p *Repository) Uncovered() (steps []string) {
	recipe, linters := p.Tree.Recipe(), p.Linters()
	note := func(job ci.Job, step string) {
		step, _, _ = strings.Cut(step, "\n")
		if step = markdown.Code(usertext.Clip(step, 80)) + " in " + markdown.Code(path.Base(job.File)); !slices.Contains(steps, step) {
			steps = append(steps, step)
		}
	}
	for _, job := range slices.DeleteFunc(slices.Clone(p.Tree.Jobs()), func(job ci.Job) bool { return job.SetsUpAgent }) {
		for _, step := range job.Steps {
			named := func(linter lint.Linter) bool { return strings.Contains(step.Uses, linter.Name) }
			if step.Uses != "" && !routineActions.MatchString(step.Uses) && !slices.ContainsFunc(linters, named) {
				note(job, step.Uses)
			}
		}
		for _, command := range job.Commands() {
			if !p.covers(command, recipe, linters) {
				note(job, command.Text)
			}
		}
		for _, service := range job.Services {
			if _, known := config.ServerOf(service.Image); !known {
				note(job, "service "+service.Image)
			}
		}
	}
	return steps
}

var (
	// builtByTests is built by any run of the suite.
	builtByTests = regexp.MustCompile(`^(?:go build|cargo (?:build|check)|mkdir|chmod|cp|mv|rm|touch)\b`)
	// wholeSuite is a task that runs what the detected runner does.
	wholeSuite = regexp.MustCompile(`^(?:(?:npm|pnpm|yarn|bun)(?: run)? test(?:[-:](?:ci|cov\w*))?(?: |$)|make (?:test|check)\b|(?:python3? -m )?(?:tox|nox|pytest|unittest|coverage)\b|go test|cargo test|\S*(?:mvnw?|gradlew?) )`)
)

func (p *Repository) covers(command ci.Command, recipe Recipe, linters []lint.Linter) bool {
	text := strings.Join(command.Words, " ")
	same := func(other ci.Command) bool { return other.Text == command.Text && other.Dir == command.Dir }
	for _, own := range Commands(p.Tree.Config) {
		if text != "" && strings.Contains(own, text) {
			return true
		}
	}
	switch command.Kind {
	case ci.Test:
		runs := func(project Project) bool {
			return strings.Contains(project.Typed(), text) || pathset.Within(project.Dir, command.Dir) && wholeSuite.MatchString(text)
		}
		return slices.ContainsFunc(p.Projects, runs)
	case ci.Lint:
		return slices.ContainsFunc(linters, func(linter lint.Linter) bool {
			return linter.IsRunBy(command.Text) || strings.Contains(text+" "+p.Tree.taskText(command), linter.Name)
		})
	case ci.Build:
		return builtByTests.MatchString(text) || slices.ContainsFunc(recipe.Steps, same)
	}
	return true
}

// taskText is the package's script that a command names, or else the task files and hooks, which may hold what it runs.
func (t *Tree) taskText(command ci.Command) string {
	if len(command.Words) == 0 {
		return ""
	}
	scripts := gjson.GetBytes(t.Read(command.Dir, "package.json"), "scripts").Map()
	return cmp.Or(scripts[command.Words[len(command.Words)-1]].Str, string(t.Read(command.Dir, "Makefile"))+string(t.Read(".", preCommitConfig)))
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
