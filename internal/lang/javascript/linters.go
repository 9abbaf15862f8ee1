package javascript

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"proofmill/internal/lang"
	"proofmill/internal/lang/lint"
	"proofmill/internal/lang/pathset"
	"proofmill/internal/lang/shell"
)

var _ lang.Declarer = Language{}

var declarations = pathset.Named(`^\.(?:nvmrc|node-version)$`)

// Declarations implements lang.Declarer.
func (Language) Declarations() pathset.Names { return declarations }

// checkScripts has, for each check, the names that packages give its script. The first that a package has is taken.
var checkScripts = map[string][]string{
	"lint":      {"lint", "lint:check", "check:lint", "eslint"},
	"typecheck": {"typecheck", "type-check", "check-types", "check:types", "types:check", "lint:types", "check:tsc", "tsc"},
	"format": {
		"format:check", "format-check", "check:format", "check-format", "fmt:check", "prettier:check", "prettier-check", "lint:format", "format", "fmt", "prettier",
	},
}

// LinterNames implements lang.Declarer.
func (Language) LinterNames() []string { return []string{"lint", "typecheck", "format"} }

// Programs implements lang.Declarer.
func (Language) Programs(tree *lang.Tree) (dirs []string) {
	for _, dir := range lang.Outermost(tree.OwnFolders(packageJSON)) {
		dirs = append(dirs, path.Join(dir, "node_modules/.bin"))
	}
	return dirs
}

// Linters implements lang.Declarer. Each command of a script is run by itself, so that an old finding of one hides nothing of the next.
func (l Language) Linters(tree *lang.Tree) (linters []lint.Linter) {
	seen := map[[2]string]bool{}
	for _, name := range l.LinterNames() {
		having := slices.DeleteFunc(tree.OwnFolders(packageJSON), func(dir string) bool { return scriptFor(tree, dir, name) == "" })
		for _, dir := range lang.Outermost(having) {
			for _, c := range checksOf(tree, dir, name) {
				if key := [2]string{dir, c.Script}; !seen[key] {
					linters, seen[key] = append(linters, c), true
				}
			}
		}
	}
	return linters
}

func scriptFor(tree *lang.Tree, dir, linter string) string {
	scripts := readPackage(tree, dir).Table("scripts")
	for _, name := range checkScripts[linter] {
		if strings.TrimSpace(scripts.String(name)) != "" {
			return name
		}
	}
	return ""
}

func checksOf(tree *lang.Tree, dir, name string) (linters []lint.Linter) {
	script := scriptFor(tree, dir, name)
	whole := lint.Linter{Name: name, Dir: dir, Command: "npm run " + script, Formats: script == "format" || script == "fmt"}
	commands := expander{scripts: readPackage(tree, dir).Table("scripts"), used: map[string]bool{}}.withHooks(script, "", true)
	if slices.ContainsFunc(commands, func(c shell.Command) bool {
		return c.Group != nil || changesShell(c) || strings.Contains(c.Text, "npm_")
	}) {
		whole.Script = "npm run --silent " + shell.Quote(script)
		return []lint.Linter{whole}
	}
	for _, command := range commands {
		c := askedPlainly(whole, command)
		c.Script = `PATH="$PWD/node_modules/.bin:$PATH"` + "\n" + c.Script
		linters = append(linters, c)
	}
	return linters
}

// askedPlainly has a tool that it knows report for a machine and fix nothing, or format.
func askedPlainly(c lint.Linter, command shell.Command) lint.Linter {
	c.Script = command.Text
	words := command.Words
	if len(words) > 1 && words[0].Value == "npx" {
		words = words[1:]
	}
	if len(words) == 0 || command.Suffix != "" {
		return c
	}
	with := func(more string, without ...string) string {
		return command.With(shell.Join(lessFlags(words, without)), more).Text
	}
	switch words[0].Value {
	case "eslint":
		c.Script, c.Read, c.Formats = with("--format json", "--fix", "--format=", "-f="), readESLint(command), false
	case "xo":
		c.Script, c.Read, c.Formats = with("--reporter json", "--fix", "--reporter="), readESLint(command), false
	case "oxlint":
		c.Script, c.Read, c.Formats = with("--format unix", "--fix", "--format=", "-f="), readOxlint(command), false
	case "tsc", "vue-tsc":
		c.Script = with("--pretty false", "--pretty")
	case "prettier":
		c.Script, c.Formats = with("--write", "--check", "-c", "--list-different", "-l", "--write", "-w"), true
	case "biome":
		if c.Formats = len(words) > 1 && words[1].Value == "format"; c.Formats {
			c.Script = with("--write", "--write")
		} else {
			c.Script, c.Read = with("--reporter github --max-diagnostics none", "--write", "--fix", "--unsafe", "--apply", "--reporter=", "--max-diagnostics="), readAnnotations
		}
	}
	return c
}

// lessFlags drops some flags. One that is listed with "=" takes a value.
func lessFlags(words []shell.Word, flags []string) (kept []shell.Word) {
	for i := 0; i < len(words); i++ {
		name, _, joined := strings.Cut(words[i].Value, "=")
		switch valued := slices.Contains(flags, name+"="); {
		case valued && !joined:
			i++
		case !valued && !slices.Contains(flags, name):
			kept = append(kept, words[i])
		}
	}
	return kept
}

// failsOnWarnings reports whether a linter is told to allow only so many.
func failsOnWarnings(command shell.Command) bool {
	return strings.Contains(command.Text, "--max-warnings") || strings.Contains(command.Text, "--deny-warnings")
}

func readESLint(command shell.Command) func(string) []lint.Finding {
	type file struct {
		FilePath string
		Messages []struct {
			RuleID, Message string
			Line, Severity  int
		}
	}
	return func(output string) (findings []lint.Finding) {
		for _, f := range slices.Concat(lint.JSONValues[[]file](output)...) {
			for _, m := range f.Messages {
				warning := m.Severity < 2 && !failsOnWarnings(command)
				findings = append(findings, lint.Finding{Path: f.FilePath, Line: m.Line, Message: cmp.Or(m.RuleID, "error") + ": " + m.Message, Warning: warning})
			}
		}
		return findings
	}
}

func readOxlint(command shell.Command) func(string) []lint.Finding {
	return func(output string) []lint.Finding {
		findings := lint.ReadLines(output)
		for i, f := range findings {
			findings[i].Warning = strings.Contains(f.Message, "[Warning/") && !failsOnWarnings(command)
		}
		return findings
	}
}

// readAnnotations reads lines such as "::error title=rule,file=a.js,line=1::message".
func readAnnotations(output string) (findings []lint.Finding) {
	for line := range strings.Lines(output) {
		parts := strings.SplitN(strings.TrimSpace(line), "::", 3)
		if len(parts) < 3 || parts[0] != "" {
			continue
		}
		level, list, _ := strings.Cut(parts[1], " ")
		fields := map[string]string{}
		for field := range strings.SplitSeq(list, ",") {
			key, value, _ := strings.Cut(field, "=")
			fields[key] = value
		}
		number, _ := strconv.Atoi(fields["line"]) // with none, it is about the file
		findings = append(findings, lint.Finding{Path: fields["file"], Line: number, Message: fields["title"] + ": " + parts[2], Warning: level != "error"})
	}
	return findings
}

// Pins implements lang.Declarer.
func (Language) Pins(tree *lang.Tree) []lang.Pin {
	pin := lang.PinOf("node")
	pins := pin.Managed(tree, 1, []string{".nvmrc", ".node-version"}, "nodejs", "node")
	for _, dir := range lang.Outermost(tree.OwnFolders(packageJSON)) {
		own, file := readPackage(tree, dir), path.Join(dir, packageJSON)
		pins = slices.Concat(pins, pin.Within(file, own.String("engines", "node"), own.String("engines", "node")), pin.Series(file, own.String("volta", "node"), 1))
		pinned, _, _ := strings.Cut(own.String("packageManager"), "+")
		switch name, version, _ := strings.Cut(pinned, "@"); name {
		case "pnpm", "yarn":
			pins = append(pins, lang.PinOf(name).Within(file, version, version)...)
		case "bun":
			pins = append(pins, lang.PinOf(name).Series(file, version, 1)...)
		}
	}
	return pins
}
