package ci

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"proofmill/internal/lang/shell"
)

// Kind is what a command is for.
type Kind int

// The kinds of command.
const (
	// Build is any command of no other kind, such as one that compiles or generates code.
	Build Kind = iota
	// Incidental commands only print, or move the shell about.
	Incidental
	// System commands prepare the machine, or install what the lockfiles say, which proofmill does in its own way.
	System
	// PythonInstall adds packages to the project's environment.
	PythonInstall
	// Migration prepares a service's data.
	Migration
	Test
	Lint
	// Outward commands publish, deploy, upload or need a secret. None is ever run.
	Outward
)

// Command is one command of a step.
type Command struct {
	Kind Kind
	// Text is the command as a shell reads it, and Words its words. Both leave out a launcher such as "uv run".
	Text  string
	Words []string
	// Dir is from the repository's root.
	Dir string
	Env map[string]string
}

const (
	manager  = `(?:npm|pnpm|yarn|bun)(?: -\S+)*`
	launcher = `(?:(?:npx|bunx|uvx|pnpm exec|pnpm|yarn|python3? -m|coverage run(?: -\S+)*(?: -m)?|xvfb-run(?: -\S+)*|c8|nyc) )*`
	taskName = `(?:` + manager + `(?: run(?:-script)?)?|make|just|task|turbo(?: run)?|hatch run|poe)(?: -\S+)* \S*`
)

// kinds are tried in order.
var kinds = []struct {
	Kind
	*regexp.Regexp
}{
	{Incidental, regexp.MustCompile(`^(?:echo|printf|cat|ls|pwd|env|set|sleep|true|:|test|\[|which|date|uname|whoami|nproc|free|df|dirname|cut|awk|grep|head|tail|sort|tee|exit|source|\.|git (?:config|log|status|fetch))(?: |$)|` +
		` --version$|^\S+(?: -\S+)* (?:-v|version|env|list|ls|freeze)(?: -\S+)*$`)},
	{Outward, regexp.MustCompile(`\b(?:publish|deploy|upload|release|push|login|codecov|coveralls|twine|goreleaser)(?:$|[ :])|^(?:gh|aws|gcloud|az|kubectl|helm|terraform|ssh|scp|rsync|vercel|netlify) `)},
	{System, regexp.MustCompile(`^(?:sudo|apt(?:-get)?|apk|brew|docker|docker-compose|curl|wget|rustup|corepack|nvm|pipx|conda|mamba|systemctl|ulimit)\b|` +
		`^` + manager + ` (?:ci|install|i|add|config|rm|uninstall|set|cache)\b|^yarn(?: -\S+)*$|^(?:go (?:mod download|get|install)|cargo (?:fetch|install|update)|` +
		`(?:poetry|pdm|pipenv) (?:install|config|sync)|uv (?:sync|venv|python|tool))\b|-m venv |-m ensurepip|playwright install|pip3? install(?: (?:-U|--upgrade|pip|setuptools|wheel|uv|poetry|tox\S*))+$`)},
	{PythonInstall, regexp.MustCompile(`^(?:python3? -m |uv )?pip3? install `)},
	{Lint, regexp.MustCompile(`^` + launcher + `(?:ruff|black|flake8|mypy|pyright|pylint|isort|eslint|prettier|biome|oxlint|tsc .*--noEmit|pre-commit|golangci-lint|staticcheck|gofmt|shellcheck|` +
		`go (?:vet|fmt)|cargo(?: \+\S+)? (?:clippy|fmt))\b|^` + taskName + `(?:lint|format|fmt|type-?check|prettier)`)},
	{Test, regexp.MustCompile(`^` + launcher + `(?:pytest|py\.test|unittest|tox|nox|jest|vitest|mocha|ava|ctest|gotestsum|go test|node --test|cargo(?: \+\S+)? (?:test|nextest|llvm-cov))\b|` +
		`manage\.py test\b|^\S*(?:mvnw?|gradlew?) .*\b(?:test|verify|check|build|install|package)\b|^` + taskName + `(?:test|coverage|unit|e2e)|^(?:bash |sh )?\S*tests?(?:\.sh)?(?: |$)`)},
	{Migration, regexp.MustCompile(`migrat|\bdb[: ]|\bseed\b|alembic|^(?:psql|createdb|mysql|redis-cli)\b`)},
}

// runner matches a launcher that only finds the project's own programs, which are on PATH here.
var runner = regexp.MustCompile(`^(?:uv|poetry|pdm|pipenv) run(?: (?:--(?:group|extra|with|python|package)|-p) \S+| -\S+)* `)

// inHatch matches a program that Hatch starts in an environment, as opposed to one of that environment's scripts.
var inHatch = regexp.MustCompile(`\bhatch run (?:[\w.-]+:)?(python3?|pip3?|pytest)(\s|$)`)

// Commands takes a job's scripts apart.
func (j Job) Commands() (commands []Command) {
	for _, step := range j.Steps {
		if step.Run != "" {
			commands = append(commands, Parse(step)...)
		}
	}
	return commands
}

// Parse takes one step's script apart. It follows cd and export.
func Parse(step Step) (commands []Command) {
	dir, env := step.Dir, step.Env
	for _, part := range shell.Parse(inHatch.ReplaceAllString(step.Run, "$1$2")) {
		words := part.Values()
		switch {
		case part.Group != nil:
			commands = append(commands, Parse(Step{Run: shell.Format(part.Group), Dir: dir, Env: env, Unknown: step.Unknown})...)
		case len(words) == 2 && words[0] == "cd":
			dir = path.Join(dir, words[1])
		case strings.HasPrefix(part.Text, "export "):
			env = assigned(env, strings.TrimPrefix(part.Text, "export "))
		default:
			command := Command{Text: part.Text, Dir: dir, Env: assigned(env, part.Prefix)}
			plain := cmp.Or(strings.Join(words, " "), part.Text)
			if launched := runner.FindString(plain); launched != "" && len(words) > 0 {
				skip := len(strings.Fields(launched))
				plain, words, command.Text = plain[len(launched):], words[min(skip, len(words)):], part.With(shell.Join(part.Words[min(skip, len(words)):])).Text
			}
			command.Words, command.Kind = words, kindOf(plain, len(words) > 0)
			if command.Kind != Test && command.Kind != Lint && command.Kind != Incidental && (step.Unknown || !filepath.IsLocal(dir)) {
				command.Kind = Outward
			}
			commands = append(commands, command)
		}
	}
	return commands
}

// kindOf takes a compound command, such as a loop or a pipe, for a build only if each command in it is one.
func kindOf(text string, simple bool) Kind {
	if !simple {
		kind := Incidental
		for _, words := range shell.Calls(text) {
			if own := kindOf(strings.Join(words, " "), true); kind == Incidental || own > kind && own != Incidental {
				kind = own
			}
		}
		return kind
	}
	for _, kind := range kinds {
		if kind.MatchString(text) {
			return kind.Kind
		}
	}
	return Build
}

// assigned adds the plain values of some assignments to a copy of some variables.
func assigned(env map[string]string, assignments string) map[string]string {
	wider := map[string]string{}
	maps.Copy(wider, env)
	for _, words := range shell.Calls(": " + assignments) {
		for _, word := range words[1:] {
			if name, value, assigns := strings.Cut(word, "="); assigns && !strings.ContainsAny(value, "$`") {
				wider[name] = value
			}
		}
	}
	return wider
}
