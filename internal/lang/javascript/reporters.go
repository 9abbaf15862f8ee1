package javascript

import (
	"embed"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"proofmill/internal/lang/pathset"
	"proofmill/internal/lang/shell"
	"proofmill/internal/lang/testresult"
)

//go:embed *-reporter.cjs reporting.cjs
var reporters embed.FS

// followed is a runner, by its package's name, that a reporter of ours follows from inside.
type followed string

// starter is the file that starts the reporter for one call.
func (c call) starter() string { return c.scratch(c.report + ".cjs") }

func (f followed) inputs(c call) map[string][]byte {
	reporter := string(f) + "-reporter.cjs"
	settings, _ := json.Marshal(map[string]string{"report": c.report, "titles": c.titles(), "parents": c.parents()}) // text always encodes
	inputs := map[string][]byte{c.report + ".cjs": fmt.Appendf(nil, "module.exports = require('./%s')(%s);\n", reporter, settings)}
	for _, name := range []string{reporter, "reporting.cjs"} {
		inputs[name], _ = reporters.ReadFile(name) // each is embedded
	}
	return inputs
}

// read makes a report of a run that ended as it loaded its files, which these runners do before any test.
func (followed) read(c call, ended shell.Ending) (testresult.Report, bool) {
	report, whole := c.site.ReadEvents(c.report)
	if whole || ended.ExitCode == 0 {
		return report, whole
	}
	report = testresult.Report{Unseen: "a file did not load, so no test ran"}
	for _, file := range c.site.Files {
		if runnable.Has(file) && strings.Contains(ended.Output, c.site.Root+"/"+file) && c.holdsTests(file) {
			report.Tests = append(report.Tests, testresult.BrokenIn(file, file, testresult.Excerpt(ended.Output, testresult.MaxOutput)))
		}
	}
	return report, len(report.Tests) > 0 && len(c.site.Running()) == 0
}

func (c call) holdsTests(file string) bool {
	text, _ := c.site.Read(file) // a file that cannot be read holds none
	return Language{}.Outline(file, string(text)).HoldsTests
}

// narrowed returns a runner's words with the selected files in place of the files that it names.
// A helper that is listed among them stays, since it may set the tests up. The flags in valued take a path of another kind.
func (c call) narrowed(words []shell.Word, valued ...string) string {
	if c.selection.All() {
		return shell.Join(words)
	}
	kept := words[:1:1]
	for i, word := range words[1:] {
		if slices.Contains(valued, words[i].Value) || !c.namesTests(word.Value) {
			kept = append(kept, word)
		}
	}
	return shell.Join(kept) + " " + c.site.Arguments(c.selection.Files)
}

func (c call) namesTests(word string) bool {
	name := path.Join(c.site.Dir, word)
	switch {
	case word == "" || strings.HasPrefix(word, "-"):
		return false
	case slices.Contains(c.site.Files, name):
		return c.holdsTests(name)
	}
	return strings.Contains(word, "*") || slices.ContainsFunc(c.site.Files, func(file string) bool { return pathset.Within(file, name) })
}

func anything(string) bool { return true }

// named reports whether a command is one of some programs, by name or by its path in a package.
func named(words []string, programs ...string) bool {
	return slices.Contains(programs, strings.TrimSuffix(path.Base(words[0]), ".js")) && (!strings.Contains(words[0], "/") || strings.Contains(words[0], "node_modules/"))
}

type mocha struct{ followed }

func (mocha) is(words []string) bool { return named(words, "mocha", "_mocha", "ts-mocha") }

func (mocha) arguments(c call) string {
	words := without(c.words, strings.Fields("-w --watch -b --bail"), strings.Fields("-R --reporter -O --reporter-option --reporter-options"), anything)
	valued := strings.Fields("-r --require --import --loader --file --ignore --exclude --config --package --opts -g --grep -f --fgrep -p --project --watch-files")
	return c.narrowed(words, valued...) + " --no-bail --reporter " + shell.Quote(c.starter())
}

type jasmine struct{ followed }

func (jasmine) is(words []string) bool { return named(words, "jasmine") }

func (jasmine) arguments(c call) string {
	ours := []string{"--helper=" + c.starter()}
	filters := slices.ContainsFunc(c.words, func(word shell.Word) bool { return strings.HasPrefix(word.Value, "--filter") })
	if titles := c.titles(); titles != "" && !filters {
		ours = append(ours, "--filter="+titles)
	}
	// Jasmine lets a helper add a reporter only while it runs in one process.
	return c.narrowed(without(c.words, []string{"--fail-fast", "--parallel"}, nil, anything)) + " " + shell.Quote(ours...)
}

type tape struct{ followed }

func (tape) is(words []string) bool { return named(words, "tape") }

func (tape) arguments(c call) string {
	hook := shell.Word{Text: shell.Quote("--require=" + c.starter()), Value: "--require"}
	if c.words[0].Value == "node" {
		return shell.Join(slices.Insert(slices.Clone(c.words), 1, hook))
	}
	return c.narrowed(c.words, "-r", "--require", "--import", "-i", "--ignore", "--ignore-pattern") + " " + hook.Text
}

type ava struct{ followed }

func (ava) is(words []string) bool { return named(words, "ava") }

func (ava) arguments(c call) string {
	words := without(c.words, strings.Fields("-w --watch -u --update-snapshots --fail-fast"), nil, anything)
	words[0].Text = "node " + shell.Quote(c.starter())
	ours := []string{"--no-fail-fast"}
	// A pattern of ours would add to the project's own, and not narrow it.
	if !slices.ContainsFunc(words, func(word shell.Word) bool { return word.Value == "-m" || strings.HasPrefix(word.Value, "--match") }) {
		for _, name := range c.selection.Names {
			parts := testresult.SplitName(name)
			ours = append(ours, "--match=*"+parts[len(parts)-1]+"*")
		}
	}
	return c.narrowed(words, "--config", "-m", "--match") + " " + shell.Quote(ours...)
}

// tsd checks types. It takes so long to start that selecting among its files would save little.
type tsd struct{ followed }

var typeTests = pathset.Named(`\.test-d\.[cm]?tsx?$`, `(?:^|/)test-d/`)

func (tsd) is(words []string) bool { return named(words, "tsd") }

func (tsd) arguments(c call) string {
	return "node " + shell.Quote(c.starter()) + " " + shell.Join(c.words[1:])
}

func (t tsd) read(c call, ended shell.Ending) (testresult.Report, bool) {
	report, whole := t.followed.read(c, ended)
	for i, test := range report.Tests {
		if test.Real() {
			report.Tests[i].Path = []string{test.File}
		}
	}
	return report, whole
}
