package javascript

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"proofmill/internal/lang/manifest"
	"proofmill/internal/lang/shell"
	"proofmill/internal/lang/tap"
	"proofmill/internal/lang/testresult"
)

// nodeTap is the package tap, whose report has a subtest for each file.
type nodeTap struct{}

// rewritten is the version with which tap took other flags.
const rewritten = 18

func (nodeTap) is(words []string) bool {
	return named(words, "tap") && (len(words) == 1 || !slices.Contains([]string{"report", "build", "plugin", "config"}, words[1]))
}

func (nodeTap) inputs(call) map[string][]byte { return nil }

func (nodeTap) arguments(c call) string {
	flags := strings.Fields("-w --watch -b --bail --snapshot -n --changed")
	ours := []string{"--no-bail", "--reporter=tap", "--output-file=" + c.scratch(c.report)}
	if !c.selection.All() {
		flags = append(flags, strings.Fields("--100 --check-coverage --coverage --cov --lines --branches --functions --statements")...)
		if c.majorVersion("tap") < rewritten {
			ours = append(ours, "--no-check-coverage", "--no-coverage")
		} else {
			ours = append(ours, "--disable-coverage", "--allow-empty-coverage", "--allow-incomplete-coverage")
		}
	}
	words := without(c.words, flags, strings.Fields("-R --reporter -o --output-file"), anything)
	words = slices.DeleteFunc(words, func(word shell.Word) bool { return strings.HasPrefix(word.Value, "-R") })
	return c.narrowed(words, strings.Fields("--before --after --rcfile --coverage-map -M --node-arg --nyc-arg --test-ignore --exclude --include")...) + " " + shell.Quote(ours...)
}

// majorVersion is that of a package as it is installed, or 0.
func (c call) majorVersion(name string) int {
	for dir := c.site.Dir; ; dir = path.Dir(dir) {
		if content, err := c.site.Read(path.Join(dir, "node_modules", name, packageJSON)); err == nil {
			major, _, _ := strings.Cut(manifest.Read(packageJSON, content).String("version"), ".")
			number, _ := strconv.Atoi(major) // anything else is 0
			return number
		}
		if dir == path.Dir(dir) {
			return 0
		}
	}
}

func (nodeTap) read(c call, ended shell.Ending) (report testresult.Report, whole bool) {
	data, _ := c.site.ReadScratch(c.report) // an absent report has no end
	stream := tap.Parse(string(data))
	for _, point := range stream.Points() {
		report.Tests = append(report.Tests, testsOfFile(path.Join(c.site.Dir, point.Name), point, ended.Output)...)
	}
	// From version 18 the file lacks the plan, and ends in a count.
	return report, stream.Incomplete() == "" || !stream.HasPlan() && strings.Contains(string(data), "\n# { total: ")
}

// testsOfFile makes one test, named after the file, of the assertions that stand outside any.
func testsOfFile(file string, point *tap.Point, output string) []testresult.Test {
	whole := testresult.Test{Suite: file, File: file}
	tests := subtests(point, whole)
	loose := slices.DeleteFunc(slices.Clone(point.Children), func(p *tap.Point) bool { return p.Subtest || p.Status == testresult.Skipped })
	if len(loose) > 0 {
		whole.Path, whole.Status = []string{file}, testresult.Passed
		judgeAssertions(&whole, point)
		tests = append(tests, whole)
	}
	switch {
	case point.Status != testresult.Failed || len(point.Failures()) > 0:
		return tests
	case len(tests) == 0:
		return []testresult.Test{testresult.BrokenIn(file, file, errorsIn(output))}
	}
	return append(tests, testresult.FailureOutside(file, file, errorsIn(output)))
}

// subtests takes a skipped point for a test only among tests, since tap writes a skipped assertion alike.
func subtests(point *tap.Point, parent testresult.Test) []testresult.Test {
	amongTests := parent.Path == nil || slices.ContainsFunc(point.Children, func(p *tap.Point) bool { return p.Subtest })
	var tests []testresult.Test
	for _, child := range point.Children {
		if !child.Subtest && (child.Status != testresult.Skipped || !amongTests) {
			continue
		}
		t := testresult.Test{Suite: parent.Suite, File: parent.File, Path: append(slices.Clone(parent.Path), child.Name), Status: child.Status}
		judgeAssertions(&t, child)
		tests = append(append(tests, t), subtests(child, t)...)
	}
	return tests
}

func judgeAssertions(t *testresult.Test, point *tap.Point) {
	failed := slices.DeleteFunc(point.Failures(), func(p *tap.Point) bool { return p.Subtest })
	switch {
	case t.Status == testresult.Skipped:
	case len(failed) > 0:
		tap.Explain(t, failed...)
		_, thrown := failed[0].Field("tapCaught")
		if _, expired := failed[0].Field("expired"); t.Cause == "" && !thrown && !expired {
			t.Cause = testresult.Assertion
		}
	case t.Status == testresult.Failed && len(point.Failures()) == 0:
		tap.Explain(t, point)
	}
}

// errorsIn returns the errors that tests' processes printed, which are no part of the report.
func errorsIn(output string) string {
	text := "Its process failed.\n"
	for line := range strings.Lines(testresult.Plain(output)) {
		if testresult.CauseOf(line) != "" && !strings.Contains(text, line) {
			text += line
		}
	}
	return text
}
