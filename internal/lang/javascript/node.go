package javascript

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"slices"
	"strings"

	"proofmill/internal/lang"
	"proofmill/internal/lang/shell"
)

//go:embed node-reporter.mjs
var nodeReporter []byte

// nodeTest is node --test.
type nodeTest struct{}

func (nodeTest) is(words []string) bool {
	return (words[0] == "node" || words[0] == "tsx") && slices.Contains(words, "--test")
}

func (nodeTest) inputs() map[string][]byte {
	return map[string][]byte{"node-reporter.mjs": nodeReporter}
}

var nodeValueFlags = []string{
	"--import", "--require", "-r", "--loader", "--experimental-loader", "--env-file", "--conditions", "-C",
	"--test-concurrency", "--test-timeout", "--test-name-pattern", "--test-skip-pattern",
}

func (nodeTest) arguments(c call) string {
	anything := func(string) bool { return true }
	words := without(c.words, []string{"--watch", "--test-update-snapshots"}, []string{"--test-reporter", "--test-reporter-destination"}, anything)
	flags := words[:1:1]
	var files []shell.Word
	for i, word := range words[1:] {
		if strings.HasPrefix(word.Value, "-") || slices.Contains(nodeValueFlags, words[i].Value) {
			flags = append(flags, word)
		} else {
			files = append(files, word)
		}
	}
	ours := []string{
		"--test-reporter=spec", "--test-reporter-destination=stdout",
		"--test-reporter=" + c.scratch("node-reporter.mjs"), "--test-reporter-destination=" + c.scratch(c.report),
	}
	if titles := c.titles(); titles != "" {
		ours = append(ours, "--test-name-pattern="+titles)
	}
	return shell.Join(flags) + " " + shell.Quote(ours...) + " " + cmp.Or(c.site.Arguments(c.selection.Files), shell.Join(files))
}

// nodeEvent is a line of node-reporter.mjs.
type nodeEvent struct {
	File, Output                string
	Path                        []string
	Whole, Skipped, Failed, End bool
	// Outside marks a failure of a hook, or an error that nothing handled.
	Outside bool
}

func (nodeTest) read(c call) (report lang.Report, ended bool) {
	data, _ := c.site.ReadScratch(c.report) // an absent report has no end
	for line := range bytes.Lines(data) {
		var event nodeEvent
		if json.Unmarshal(line, &event) != nil || len(event.Path) == 0 {
			ended = event.End
			continue
		}
		report.Tests = append(report.Tests, event.test(c.relative(event.File)))
	}
	return report, ended
}

func (e nodeEvent) test(file string) lang.Test {
	t := lang.Test{Suite: file, File: file, Path: e.Path, Status: lang.Passed}
	switch {
	case e.Outside:
		return lang.FailureOutside(file, file, e.Output)
	case e.Whole && e.Failed:
		return lang.BrokenIn(file, file, e.Output)
	case e.Whole:
		t.Path = []string{file}
	case e.Skipped:
		t.Status = lang.Skipped
	case e.Failed:
		t.Fail(e.Output)
	}
	return t
}
