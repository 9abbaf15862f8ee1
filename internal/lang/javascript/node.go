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

// nodeValueFlags may have their value in the next word, which is then no file.
var nodeValueFlags = strings.Fields(`--import --require -r --loader --experimental-loader --env-file --env-file-if-exists --conditions -C
	--test-concurrency --test-timeout --test-name-pattern --test-skip-pattern --test-shard --test-isolation --experimental-test-isolation
	--test-global-setup --test-rerun-failures --test-coverage-include --test-coverage-exclude
	--test-coverage-lines --test-coverage-branches --test-coverage-functions
	--allow-fs-read --allow-fs-write --cpu-prof-dir --cpu-prof-interval --cpu-prof-name --diagnostic-dir --disable-proto --disable-warning
	--dns-result-order --experimental-config-file --experimental-default-type --experimental-policy --experimental-specifier-resolution
	--heap-prof-dir --heap-prof-interval --heap-prof-name --heapsnapshot-near-heap-limit --heapsnapshot-signal --icu-data-dir --input-type
	--inspect-port --inspect-publish-uid --localstorage-file --max-http-header-size --max-old-space-size-percentage
	--network-family-autoselection-attempt-timeout --openssl-config --policy-integrity --redirect-warnings
	--report-dir --report-directory --report-filename --report-signal --secure-heap --secure-heap-min --snapshot-blob --title
	--tls-cipher-list --tls-keylog --trace-event-categories --trace-event-file-pattern --trace-require-module
	--unhandled-rejections --use-largepages --v8-pool-size --watch-path`)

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
