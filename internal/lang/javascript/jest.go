package javascript

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"proofmill/internal/lang/shell"
	"proofmill/internal/lang/testresult"
)

// bending are the flags that would wait for ever, run less than was asked, or make every snapshot match.
var (
	bending = strings.Fields(`--watch --watchAll --watch-all -u --update --updateSnapshot --update-snapshot --run --ci --no-ci
		-o --onlyChanged --only-changed -f --onlyFailures --only-failures --lastCommit --last-commit --json --passWithNoTests`)
	bendingWithValue = strings.Fields("--bail -b")
	// bundled matches one-letter flags that are written as one, such as -iu.
	bundled = regexp.MustCompile(`^-[bfeiou]{2,}$`)
	// measuring matches the flags that turn coverage on, whose thresholds are for the whole suite.
	measuring = regexp.MustCompile(`^--(?:coverage(?:\.enabled)?|collectCoverage|collect-coverage)(?:=|$)`)
)

// ownArguments returns the project's flags that stay, and the paths after "--", where ours would be taken for paths too.
func ownArguments(c call) (flags, paths string) {
	var words []shell.Word
	for i, word := range c.words {
		if word.Value == "--" {
			paths = shell.Join(c.words[i+1:])
			break
		}
		switch {
		case !c.selection.All() && measuring.MatchString(word.Value):
		case bundled.MatchString(word.Value):
			for _, letter := range word.Value[1:] {
				words = append(words, shell.Word{Text: "-" + string(letter), Value: "-" + string(letter)})
			}
		case i != 1 || word.Value != "watch" && word.Value != "dev":
			words = append(words, word)
		}
	}
	isNumber := func(word string) bool {
		_, err := strconv.Atoi(word)
		return err == nil
	}
	return shell.Join(without(words, bending, bendingWithValue, isNumber)), paths
}

// jsonArguments serves Jest and Vitest, which take much the same flags.
func jsonArguments(c call, ours ...string) string {
	flags, paths := ownArguments(c)
	return flags + " " + shell.Quote(jsonFlags(c, ours...)...) + " " + cmp.Or(c.site.Arguments(c.selection.Files), paths)
}

func jsonFlags(c call, ours ...string) []string {
	ours = append(ours, "--bail=0", "--passWithNoTests")
	if titles := c.titles(); titles != "" {
		ours = append(ours, "--testNamePattern="+titles)
	}
	return ours
}

//go:embed jest-reporter.cjs
var jestReporter []byte

type jest struct{}

func (jest) is(words []string) bool {
	return words[0] == "jest" || words[0] == "node" && slices.ContainsFunc(words[1:], func(word string) bool { return strings.Contains(word, "/jest") })
}

func (jest) inputs(call) map[string][]byte {
	return map[string][]byte{"jest-reporter.cjs": jestReporter}
}

func (j jest) arguments(c call) string { return jsonArguments(c, j.flags(c, "default")...) }

// flags takes the reporter that writes the log.
func (jest) flags(c call, reporter string) []string {
	ours := []string{"--ci", "--reporters=" + reporter, "--reporters=" + c.scratch("jest-reporter.cjs"), "--json", "--outputFile=" + c.scratch(c.report)}
	if !c.selection.All() {
		ours = append(ours, "--runTestsByPath", "--coverage=false")
	}
	return ours
}

// failedToRun heads what Jest says of an error in a file's hooks.
const failedToRun = "● Test suite failed to run"

func (jest) read(c call, _ shell.Ending) (testresult.Report, bool) {
	return readJSON(c, func(file jsonFile) string {
		_, own, _ := strings.Cut(testresult.Plain(file.Message), failedToRun)
		return own
	})
}

//go:embed vitest-reporter.mjs
var vitestReporter []byte

type vitest struct{}

func (vitest) is(words []string) bool { return words[0] == "vitest" }

func (vitest) inputs(call) map[string][]byte {
	return map[string][]byte{"vitest-reporter.mjs": vitestReporter}
}

func (vitest) flags(c call) []string {
	return []string{"--run", "--reporter=json", "--outputFile.json=" + c.scratch(c.report), "--reporter=" + c.scratch("vitest-reporter.mjs")}
}

func (v vitest) arguments(c call) string {
	ours := append(v.flags(c), "--reporter=default")
	if !c.selection.All() {
		ours = append(ours, "--coverage.enabled=false")
	}
	return jsonArguments(c, ours...)
}

func (vitest) read(c call, _ shell.Ending) (testresult.Report, bool) {
	report, whole := readJSON(c, func(jsonFile) string { return "" })
	var outside []struct{ File, Output string }
	data, _ := c.site.ReadScratch(c.report + ".outside") // an absent report does not parse
	if json.Unmarshal(data, &outside) != nil {
		return report, false
	}
	for _, failure := range outside {
		file := c.relative(failure.File)
		// The JSON report has taken this error for the file's not loading.
		report.Tests = slices.DeleteFunc(report.Tests, func(t testresult.Test) bool { return t.Kind == testresult.Broken && t.File == file })
		report.Tests = append(report.Tests, testresult.FailureOutside(cmp.Or(file, c.site.Dir), file, failure.Output))
	}
	return report, whole
}

// jsonFile is a file's part of the report that Jest and Vitest both write.
type jsonFile struct {
	Name, Status, Message string
	AssertionResults      []jsonTest
}

type jsonTest struct {
	AncestorTitles, FailureMessages []string
	Title, Status                   string
	// Invocations counts Jest's tries. Vitest keeps the messages of the tries that failed.
	Invocations int
}

// readJSON asks outside for a file's failure that is no test's own.
func readJSON(c call, outside func(jsonFile) string) (report testresult.Report, whole bool) {
	var results struct{ TestResults []jsonFile }
	data, _ := c.site.ReadScratch(c.report) // an absent report does not parse
	if json.Unmarshal(data, &results) != nil {
		return report, false
	}
	for _, result := range results.TestResults {
		file := c.relative(result.Name)
		explained := false
		for _, test := range result.AssertionResults {
			report.Tests = append(report.Tests, test.in(file))
			explained = explained || test.Status == "failed"
		}
		switch own := outside(result); {
		case own != "" && len(result.AssertionResults) > 0:
			report.Tests = append(report.Tests, testresult.FailureOutside(file, file, own))
		case result.Status == "failed" && !explained:
			report.Tests = append(report.Tests, testresult.BrokenIn(file, file, cmp.Or(own, result.Message)))
		}
	}
	return report, true
}

var (
	vendorFrames = regexp.MustCompile(`\n\s+at .*(?:node_modules|node:).*`)
	// expectations are how messages start that are assertions though their error is a plain Error.
	expectations = []string{"Error: expect(", "Error: expect.", "Error: Snapshot "}
)

func (j jsonTest) in(file string) testresult.Test {
	titles := slices.DeleteFunc(slices.Clone(j.AncestorTitles), func(title string) bool { return title == "" })
	t := testresult.Test{Suite: file, File: file, Path: append(titles, j.Title)}
	switch j.Status {
	case "passed":
		t.Status, t.Flaky = testresult.Passed, j.Invocations > 1 || len(j.FailureMessages) > 0
	case "failed":
		t.Fail(vendorFrames.ReplaceAllString(strings.Join(j.FailureMessages, "\n"), ""))
		if slices.ContainsFunc(expectations, func(start string) bool { return strings.HasPrefix(t.Message, start) }) {
			t.Cause = testresult.Assertion
		}
	}
	return t
}
