package javascript

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/lang/shell"
)

var (
	// finders only look a program up among the project's packages, as PATH does here.
	finders = strings.Fields("npx pnpm yarn exec")
	// launchers start the command that follows their own flags.
	launchers = strings.Fields("cross-env env npx pnpm yarn c8 nyc")
	// unreadRunners give only an exit status.
	unreadRunners = strings.Fields("karma borp uvu cypress playwright bun deno")
	// formatters only make TAP prettier.
	formatters = regexp.MustCompile(`^(?:tap-[a-z-]+|faucet|tnyan|colortape)$`)
	testFolder = regexp.MustCompile(`^(?:\./)?tests?(?:[/.]|$)`)
)

// recognise finds the runner that a command starts. Unread says that it runs tests whose results are not read.
func (s script) recognise(command shell.Command) (found call, unread bool) {
	if stages := shell.Pipeline(command.Text); len(stages) == 2 && len(stages[1].Words) > 0 && formatters.MatchString(stages[1].Words[0].Value) {
		command = stages[0]
	}
	words := command.Values()
	for start := range words {
		if start > 0 && !slices.Contains(launchers, words[0]) && !startsPackage(words[0], words[start]) {
			continue
		}
		if start > 0 && (words[0] == "pnpm" || words[0] == "yarn") && words[start-1] == "run" {
			break
		}
		if tool := s.toolOf(words[start:]); tool != nil {
			return call{tool: tool, command: command, launcher: command.Words[:start], words: command.Words[start:]}, false
		}
		if slices.Contains(unreadRunners, path.Base(words[start])) {
			return call{}, !downloadsBrowser(command)
		}
	}
	return call{}, slices.ContainsFunc(shell.Calls(command.Text), mayRunTests)
}

// startsPackage is true of an interpreter that is given a package's program, as in ts-node node_modules/tape/bin/tape.
func startsPackage(interpreter, word string) bool {
	takesScript := slices.Contains([]string{"node", "ts-node", "tsx", "babel-node"}, interpreter)
	return takesScript && strings.Contains(word, "node_modules/") && named([]string{word}, "mocha", "_mocha", "tape", "jasmine")
}

func (s script) toolOf(words []string) tool {
	if i := slices.IndexFunc(tools, func(t tool) bool { return t.is(words) }); i >= 0 {
		return tools[i]
	}
	if s.Tape && runsTestFile(words) {
		return tape{"tape"}
	}
	return nil
}

func runsTestFile(words []string) bool {
	return words[0] == "node" && len(words) > 1 && (testFolder.MatchString(words[1]) || testFolder.MatchString(words[len(words)-1]))
}

// mayRunTests is true of a runner inside some larger command, and of a test file that is run by itself.
func mayRunTests(words []string) bool {
	return runsTestFile(words) || slices.Contains(unreadRunners, words[0]) || slices.ContainsFunc(tools, func(t tool) bool { return t.is(words) })
}

// bare returns a command's words from its program on.
func bare(command shell.Command) []string {
	words := command.Values()
	for len(words) > 1 && (slices.Contains(finders, words[0]) || strings.HasPrefix(words[0], "-")) {
		words = words[1:]
	}
	return words
}

func downloadsBrowser(command shell.Command) bool {
	words := bare(command)
	return len(words) > 1 && slices.Contains([]string{"playwright", "cypress", "puppeteer"}, words[0]) && slices.Contains(words[1:], "install")
}

// notFound is the shell's status for a program that is not installed.
const notFound = 127

// cannotWorkHere is true of a step that needs a host which is no registry. A suite that needs the step fails by itself.
func cannotWorkHere(command shell.Command, ended shell.Ending) bool {
	words := bare(command)
	return downloadsBrowser(command) || ended.ExitCode == notFound && len(words) > 0 && extras.MatchString(words[0])
}

// inspectors read the code and leave nothing that a test could need.
var inspectors = strings.Fields("eslint xo standard semistandard prettier jshint tslint oxlint biome eclint evalmd publint attw knip " +
	"depcheck dependency-check installed-check type-coverage")

func onlyInspects(command shell.Command) bool {
	words := bare(command)
	return len(words) > 0 && (slices.Contains(inspectors, words[0]) || words[0] == "tsc" && slices.Contains(words, "--noEmit"))
}

func compiles(command shell.Command) bool {
	words := bare(command)
	return len(words) > 0 && words[0] == "tsc"
}

// launch returns what stands before the runner. Some tests cannot meet a threshold that was set for them all, so a selection measures no coverage.
func (c call) launch() string {
	var kept []shell.Word
	var measuring string
	for _, word := range c.launcher {
		switch {
		case slices.Contains(finders, word.Value) || len(kept) == 0 && measuring == "" && strings.HasPrefix(word.Value, "-"):
		case c.selection.All():
			kept = append(kept, word)
		case word.Value == "c8":
			measuring = word.Value
		case word.Value == "nyc":
			// It stays, because it may also load a compiler.
			kept = append(kept, shell.Word{Text: "nyc --check-coverage=false --silent=true"})
		case slices.Contains(launchers, word.Value):
			kept, measuring = append(kept, word), ""
		case measuring == "" && !strings.HasPrefix(word.Value, "--check-coverage") && word.Value != "--silent":
			kept = append(kept, word)
		}
	}
	return shell.Join(endFlags(kept))
}

// endFlags keeps c8 and nyc from reading the runner as the value of their last flag, and the runner's flags as their own.
func endFlags(launcher []shell.Word) []shell.Word {
	var program, last string
	for _, word := range launcher {
		last = word.Text
		if name, _, _ := strings.Cut(last, " "); slices.Contains(launchers, name) {
			program = name
		}
	}
	if (program == "c8" || program == "nyc") && strings.HasPrefix(last, "-") && last != "--" {
		return append(launcher, shell.Word{Text: "--"})
	}
	return launcher
}
