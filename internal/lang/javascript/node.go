package javascript

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"

	"proofmill/internal/lang/shell"
	"proofmill/internal/lang/testresult"
)

//go:embed node-reporter.mjs
var nodeReporter []byte

// nodeTest is node --test.
type nodeTest struct{}

func (nodeTest) is(words []string) bool {
	return (words[0] == "node" || words[0] == "tsx") && slices.Contains(words, "--test")
}

func (nodeTest) inputs(call) map[string][]byte {
	return map[string][]byte{"node-reporter.mjs": nodeReporter}
}

var nodeValueFlags = []string{
	"--import", "--require", "-r", "--loader", "--experimental-loader", "--env-file", "--conditions", "-C",
	"--test-concurrency", "--test-timeout", "--test-name-pattern", "--test-skip-pattern",
}

func (nodeTest) arguments(c call) string {
	words := without(c.words, []string{"--watch", "--test-update-snapshots"}, []string{"--test-reporter", "--test-reporter-destination"}, anything)
	if !c.selection.All() {
		words = without(words, []string{"--experimental-test-coverage"}, strings.Fields("--test-coverage-lines --test-coverage-branches --test-coverage-functions"), anything)
	}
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

func (nodeTest) read(c call, _ shell.Ending) (testresult.Report, bool) {
	return c.site.ReadEvents(c.report)
}
