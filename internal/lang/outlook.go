package lang

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"proofmill/internal/config"
	"proofmill/internal/lang/ci"
	"proofmill/internal/lang/lint"
	"proofmill/internal/lang/pathset"
	"proofmill/internal/text/markdown"
	"proofmill/internal/text/usertext"
)

// Outlook is what runs on a repository will prove, and what they will not and why, a sentence each.
type Outlook struct {
	Will    []string `json:"will_prove"`
	WillNot []string `json:"will_not_prove"`
}

// Outlook goes by the files alone.
func (p *Repository) Outlook() Outlook {
	o := Outlook{Will: []string{}, WillNot: []string{}}
	for _, unit := range p.Projects {
		test := p.Tree.Config.Test
		if unit.Opaque && !unit.NamesTests && test.JUnit == "" && test.TAP == "" {
			o.WillNot = append(o.WillNot, fmt.Sprintf("Single tests of `%s`, unless it prints TAP: its runner is not one that proofmill knows. Name a report under test.junit.", unit.Command()))
		} else {
			o.Will = append(o.Will, fmt.Sprintf("Each test of `%s`: new ones fail before the change and pass after it, and old ones still pass.", unit.Command()))
		}
	}
	if len(p.Projects) == 0 {
		o.WillNot = append(o.WillNot, "That existing behaviour is kept: no tests were found. If there are some, name their command under test.run.")
	}
	for _, dir := range p.Untested {
		why := "it is an example with packages of its own"
		if !p.Tree.Config.Chooses(dir) {
			why = "the config's projects leave it out"
		}
		o.WillNot = append(o.WillNot, fmt.Sprintf("The tests in %s/: %s.", dir, why))
	}
	for _, linter := range p.Linters() {
		if linter.Why != "" {
			o.WillNot = append(o.WillNot, fmt.Sprintf("`%s`: %s.", linter.Typed(), linter.Why))
		} else {
			o.Will = append(o.Will, fmt.Sprintf("No new finding of `%s`, if it runs on the base: the gate %s.", linter.Typed(), linter.Name))
		}
	}
	for _, step := range p.Uncovered() {
		o.WillNot = append(o.WillNot, step+": no gate covers this step of the project's CI.")
	}
	o.WillNot = append(o.WillNot, p.Caveats()...)
	o.Will = slices.Compact(o.Will)
	return o
}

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

func (p *Repository) covers(command ci.Command, recipe ci.Recipe, linters []lint.Linter) bool {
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
