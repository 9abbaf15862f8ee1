package toolbox

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"proofmill/internal/lang/shell"
	"proofmill/internal/text/markdown"
	"proofmill/internal/workspace"
)

// Unusable is a command of the repository's guide that cannot work in an agent's sandbox.
type Unusable struct{ Command, Why string }

const (
	maxCommands = 200
	maxUnusable = 15
	// tools are what a guide's code is taken to be a command for, where its block does not say that it is shell.
	tools = `make|just|task|npm|npx|pnpm|yarn|bun|deno|node|python3?|pip3?|pipx|pipenv|poetry|pdm|hatch|uv|uvx|tox|nox|pytest|ruff|black|flake8|mypy|pyright|pylint|isort|` +
		`pre-commit|prek|go|golangci-lint|staticcheck|cargo|rustup|mvn|gradle|\./gradlew|\./mvnw|cmake|bazel|docker|docker-compose|podman|git|gh|mise|nvm|brew|apt|apt-get|conda`
)

var (
	startsWithTool = regexp.MustCompile(`^(?:` + tools + `)(?:\s|$)`)
	programName    = regexp.MustCompile(`^[a-z][\w.+-]*$`)
	// downloads match the commands that fetch something, or make an environment of their own.
	downloads = regexp.MustCompile(`^(?:python3? -m )?(?:(?:npm|pnpm|yarn|bun|pip3?|pipx|pipenv|poetry|pdm|cargo|go|brew|apt|apt-get|conda|mise|nvm|rustup|uv(?: pip| tool)?) ` +
		`(?:i|ci|install|add|get|sync|lock|update|upgrade|audit|publish|dlx)|yarn$|uvx|tox|nox|hatch|pre-commit|prek|docker|docker-compose|podman|gh|git (?:clone|fetch|pull|push))(?:\s|$)`)
	// wrapped matches the commands that set an environment up before they run another command in it.
	wrapped = regexp.MustCompile(`^(?:uv|poetry|pdm|pipenv) run(?:\s|$)`)
	// ownWrapper matches the scripts that download their build tool.
	ownWrapper = regexp.MustCompile(`^\./(?:gradlew|mvnw)(?:\s|$)`)
)

// commandsIn lists the simple commands in a guide's code.
func commandsIn(guide string) (commands []string) {
	for _, code := range markdown.CodeIn(guide) {
		isShell := slices.Contains([]string{"sh", "bash", "zsh", "shell"}, code.Language)
		if !isShell && !slices.Contains([]string{"", "text", "console"}, code.Language) {
			continue
		}
		for line := range strings.Lines(strings.ReplaceAll(code.Text, "\\\n", " ")) {
			line, prompted := strings.CutPrefix(strings.TrimSpace(line), "$ ")
			// One word in a sentence is more often a tool's name than a command.
			if !isShell && !prompted && (!startsWithTool.MatchString(line) || code.Inline && !strings.Contains(line, " ")) {
				continue
			}
			for _, words := range shell.Calls(line) {
				if command := strings.Join(words, " "); command != "" && len(commands) < maxCommands && !slices.Contains(commands, command) {
					commands = append(commands, command)
				}
			}
		}
	}
	return commands
}

// UnusableIn finds the commands of a guide that cannot work in a workspace, with the variables that Equip returned.
func UnusableIn(ctx context.Context, guide string, ws *workspace.Workspace, env []string) ([]Unusable, error) {
	commands := commandsIn(guide)
	var programs []string
	for _, command := range commands {
		if program := programOf(command); programName.MatchString(program) && program != "source" {
			programs = append(programs, program)
		}
	}
	if len(programs) == 0 {
		return judgeCommands(commands, nil), nil
	}
	script := "for program in " + shell.Quote(programs...) + `; do command -v "$program" >/dev/null || echo "$program"; done`
	outcome, err := ws.Run(ctx, workspace.Script{Run: script, Env: env, Timeout: time.Minute}, nil, &workspace.Log{})
	return judgeCommands(commands, strings.Fields(outcome.Output)), err
}

func programOf(command string) string {
	program, _, _ := strings.Cut(command, " ")
	return program
}

func judgeCommands(commands, missing []string) (unusable []Unusable) {
	for _, command := range commands {
		switch program := programOf(command); {
		case wrapped.MatchString(command):
			unusable = append(unusable, Unusable{command, "the project's programs are on PATH already, so leave out `" + program + " run`"})
		case downloads.MatchString(command), ownWrapper.MatchString(command):
			unusable = append(unusable, Unusable{command, "it needs a network"})
		case slices.Contains(missing, program):
			unusable = append(unusable, Unusable{command, "`" + program + "` is not installed"})
		}
	}
	return unusable[:min(len(unusable), maxUnusable)]
}
