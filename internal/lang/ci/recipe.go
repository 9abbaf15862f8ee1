package ci

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/config"
	"proofmill/internal/lang/lint"
	"proofmill/internal/lang/shell"
)

// Recipe is what the base's workflows and dev container say of how it is set up and tested. The zero value says nothing.
type Recipe struct {
	// Files are those that it comes from.
	Files []string
	// Image is the container of the first file's job.
	Image      string
	Env        map[string]string
	Services   map[string]config.Service
	Toolchains map[string]string
	// Pins has, by folder, the versions of Python packages that are installed by name before the tests, as in "redis==8".
	Pins map[string][]string
	// Steps are the commands that come before the tests, other than those whose work proofmill does itself.
	Steps []Command
	Tests []Command
}

// RecipeOf takes, for each folder and runner, the first job that tests there.
func RecipeOf(jobs []Job, level string) Recipe {
	r := Recipe{Env: map[string]string{}, Services: map[string]config.Service{}, Toolchains: map[string]string{}, Pins: map[string][]string{}}
	if level != config.RecipeSettings && level != config.RecipeSteps {
		return r
	}
	tested := map[string]bool{}
	for _, job := range testJobsFirst(jobs) {
		commands := job.Commands()
		first := slices.IndexFunc(commands, func(c Command) bool { return c.Kind == Test })
		switch {
		case DevContainers.Has(job.File):
			r.addDevContainer(job, level)
		case job.SetsUpAgent && len(r.Files) == 0:
			r.add(job, commands, nil, level)
		case first >= 0 && !tested[groundOf(commands[first])]:
			tested[groundOf(commands[first])] = true
			r.add(job, slices.Concat(builtBefore(job, jobs), commands[:first]), slices.DeleteFunc(commands[first:], func(c Command) bool { return c.Kind != Test }), level)
		}
	}
	return r
}

var testsByName = regexp.MustCompile(`(?i)test|\bci\b`)

// TestsElsewhere finds a job that seems to leave the tests to another repository's workflow, if no job that can be read runs any.
func TestsElsewhere(jobs []Job) (found Job, ok bool) {
	for _, job := range jobs {
		if slices.ContainsFunc(job.Commands(), func(c Command) bool { return c.Kind == Test }) {
			return Job{}, false
		}
		if !ok && job.Elsewhere != "" && testsByName.MatchString(job.ID+" "+path.Base(job.Elsewhere)) {
			found, ok = job, true
		}
	}
	return found, ok
}

// builtBefore lists the builds of the jobs that a job needs, if it downloads what they made.
func builtBefore(job Job, jobs []Job) (builds []Command) {
	if !slices.ContainsFunc(job.Steps, func(step Step) bool { return step.Uses == "actions/download-artifact" }) {
		return nil
	}
	for _, other := range jobs {
		if other.File == job.File && slices.Contains(job.Needs, other.ID) {
			builds = append(builds, slices.DeleteFunc(other.Commands(), func(c Command) bool { return c.Kind != Build })...)
		}
	}
	return builds
}

// sideJob matches the jobs that run tests for some other end than to see them pass.
var sideJob = regexp.MustCompile(`(?i)e2e|end-to-end|browser|playwright|cypress|bench|fuzz|miri|msrv|minim|nightly|cover|docs?\b|lint|release|publish|wasm|cross|sanitiz`)

func testJobsFirst(jobs []Job) []Job {
	rank := func(job Job) int {
		return slices.Index([]bool{!job.SetsUpAgent && !sideJob.MatchString(path.Base(job.File)+" "+job.ID), !job.SetsUpAgent, true}, true)
	}
	return slices.SortedStableFunc(slices.Values(jobs), func(a, b Job) int { return rank(a) - rank(b) })
}

// runnerFamilies tell apart the test commands of different languages in one folder.
var runnerFamilies = regexp.MustCompile(`^(?:(npm|pnpm|yarn|bun|npx|node|jest|vitest)|(py|tox|nox|coverage)|(go)|(cargo)|(\S*(?:mvn|gradle)))`)

func groundOf(test Command) string {
	groups := runnerFamilies.FindStringSubmatch(strings.Join(test.Words, " "))
	return fmt.Sprint(test.Dir, " ", slices.IndexFunc(groups[min(1, len(groups)):], func(group string) bool { return group != "" }))
}

// ownVariables are proofmill's to set, or would colour a runner's output, or turn a compiler's warnings about altered code into errors.
var ownVariables = regexp.MustCompile(`(?i)^(?:PATH|HOME|TMPDIR|SHELL|USER|CI|TERM|RUST\w*FLAGS|RUSTC\w*|GO(?:FLAGS|PATH|ROOT|CACHE|MODCACHE|PROXY|OS|ARCH|TOOLCHAIN|111MODULE)|` +
	`(?:CARGO|RUSTUP|UV|PIP|NPM_CONFIG|PNPM|YARN|COREPACK|XDG|LD|GIT|GITHUB|MAVEN|GRADLE|JAVA)_\w+|\w*(?:COLOR|PROXY)\w*|PYTEST_ADDOPTS|PYTHONWARNINGS)$|\W`)

func (r *Recipe) add(job Job, before, tests []Command, level string) {
	if len(r.Files) == 0 {
		r.Image = job.Image
	}
	if !slices.Contains(r.Files, job.File) {
		r.Files = append(r.Files, job.File)
	}
	r.Tests = append(r.Tests, tests...)
	for tool, toolchain := range job.Toolchains {
		wanted := toolchain.Version
		if level == config.RecipeSettings && toolchain.Oldest != "" {
			wanted = ">=" + toolchain.Oldest
		}
		r.Toolchains[tool] = cmp.Or(r.Toolchains[tool], wanted)
	}
	for _, service := range job.Services {
		_, taken := r.Services[service.Name]
		if _, known := config.ServerOf(service.Image); known && !taken {
			r.Services[service.Name] = config.Service{Image: service.Image, Env: service.Env, Port: service.Port}
		}
	}
	if len(tests) > 0 {
		r.addVariables(tests[0].Env, job)
	}
	for _, command := range before {
		r.addStep(command, level)
	}
}

var pin = regexp.MustCompile(`^\w[\w.-]*[=~]=\d[\w.*]*$`)

func (r *Recipe) addStep(command Command, level string) {
	for _, word := range command.Words {
		if command.Kind == PythonInstall && pin.MatchString(word) {
			r.Pins[command.Dir] = append(r.Pins[command.Dir], word)
		}
	}
	if level == config.RecipeSteps && (command.Kind == Build || command.Kind == PythonInstall || command.Kind == Migration) {
		r.Steps = append(r.Steps, command)
	}
}

func (r *Recipe) addVariables(env map[string]string, job Job) {
	for name, value := range env {
		if _, taken := r.Env[name]; !taken && !ownVariables.MatchString(name) {
			r.Env[name] = onLoopback(value, job)
		}
	}
}

// onLoopback rewrites an address for a job in a container, which finds each service by its name.
func onLoopback(value string, job Job) string {
	for _, service := range job.Services {
		if job.Image != "" {
			host := regexp.MustCompile(`(^|@|//)` + regexp.QuoteMeta(service.Name) + `($|:\d|/)`)
			value = host.ReplaceAllString(value, "${1}127.0.0.1${2}")
		}
	}
	return value
}

// Under returns a config with the recipe's settings wherever it has none of its own.
func (r Recipe) Under(cfg config.Config) config.Config {
	cfg.Env, cfg.Toolchains = config.Overlaid(r.Env, cfg.Env), config.Overlaid(r.Toolchains, cfg.Toolchains)
	return config.WithDefaultServices(cfg, r.Services)
}

// Arguments returns what the recipe's tests give a program in a folder, for each time that they run it there.
func (r Recipe) Arguments(dir string, program ...string) (calls [][]string) {
	for _, test := range r.Tests {
		if arguments, runs := lint.ArgumentsOf([][]string{test.Words}, program); runs && test.Dir == dir {
			calls = append(calls, arguments)
		}
	}
	return calls
}

// Script writes the recipe's steps of some kinds as one script, which finds the projects' own programs.
func (r Recipe) Script(kinds ...Kind) string {
	var steps []string
	for _, step := range r.Steps {
		if !slices.Contains(kinds, step.Kind) {
			continue
		}
		text := step.Text
		if step.Kind == PythonInstall {
			_, packages, _ := strings.Cut(text, " install ")
			text = `{ [ -x .venv/bin/python ] || python3 -m venv .venv; } && { python -m pip --version || python -m ensurepip; } >/dev/null && ` +
				"python -m pip install --quiet " + strings.NewReplacer("--system", "", "--user", "").Replace(packages)
		}
		steps = append(steps, "("+shell.InFolder(step.Dir, `PATH="$PWD/.venv/bin:$PWD/node_modules/.bin:$PATH" && `+text)+")")
	}
	return strings.Join(steps, " && ")
}

// AsConfig writes out, as YAML for the repository's config, what is taken from its workflows. It is empty if that is nothing.
func (r Recipe) AsConfig() string {
	text := (&config.Proposal{Toolchains: r.Toolchains, Env: r.Env, Services: r.Services}).YAML()
	if r.Image != "" { // in the config, an image that the operator does not allow would stop every run
		text += fmt.Sprintf("# image: %q\n", r.Image)
	}
	return text
}
