package cmake

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/lang/junit"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

// notBuilt is in the name of the test that stands for those of a program that was not built.
const notBuilt = "_NOT_BUILT"

// suiteOf does not go by a test's file, which is only inferred.
func suiteOf(dir string) string { return path.Join(dir, "ctest") }

// reader takes results from CTest's report. Its log adds only what the report lacks: how a test failed, and which one runs.
type reader struct {
	site    testcmd.Site
	current string
	// endings has CTest's words for each failure, by the test's name.
	endings map[string]string
}

var (
	startLine = regexp.MustCompile(`^\s*Start +\d+: (.+?)\s*$`)
	endLine   = regexp.MustCompile(`^\s*\d+/\d+ Test +#\d+: .*?(?:\*\*\*(.*?)|Subprocess aborted|Passed) +[\d.]+ sec`)
)

func (r *reader) line(line []byte) []byte {
	if m := startLine.FindSubmatch(line); m != nil {
		r.current = string(m[1])
	} else if m := endLine.FindSubmatch(line); m != nil {
		r.endings[r.current], r.current = strings.TrimSpace(string(m[1])), ""
	}
	return line
}

func (r *reader) running() []string {
	if r.current == "" {
		return nil
	}
	return []string{suiteOf(r.site.Dir) + "::" + r.current}
}

func (r *reader) read(exitCode int) (report testresult.Report) {
	log, unstarted := r.site.ReadScratch(buildLog)
	mark, _ := r.site.ReadScratch(builtMark) // a build that fails leaves none
	buildFailed, complaints := unstarted == nil && string(mark) != "yes\n", ""
	if buildFailed {
		complaints = compilerErrors(string(log), r.site.Root)
	}
	data, err := r.site.ReadScratch(reportFile)
	cases, malformed := junit.Parse(data)
	if malformed != nil || err != nil && !buildFailed {
		return testresult.NoReport(exitCode)
	}
	files := readPrograms(r.site)
	for _, c := range cases {
		t := r.test(c, files)
		if program, missing := missingProgram(c); missing {
			file := files.ofProgram(program, c.Name)
			t = testresult.BrokenIn(cmp.Or(file, t.Suite), file, cmp.Or(complaints, "The build did not make "+path.Base(program)+"."))
			if slices.ContainsFunc(report.Tests, func(other testresult.Test) bool { return other.ID() == t.ID() }) {
				continue
			}
		}
		report.Tests = append(report.Tests, t)
	}
	if buildFailed && !slices.ContainsFunc(report.Tests, func(t testresult.Test) bool { return t.Kind == testresult.Broken }) {
		report.Tests = append(report.Tests, testresult.BrokenIn(suiteOf(r.site.Dir), "", complaints))
	}
	return report
}

var failedCheck = regexp.MustCompile(`(?i)assertion\b.*\bfailed`)

func (r *reader) test(c junit.Case, files *programs) testresult.Test {
	t := testresult.Test{Suite: suiteOf(r.site.Dir), Path: []string{c.Name}, File: files.ofTest(c.Name), Status: c.Test().Status}
	// CTest reports as not run both a test that asked to be skipped and one that it could not start, which fails the suite.
	if c.Status == "notrun" && !slices.ContainsFunc(c.Skipped, func(p junit.Problem) bool { return strings.HasPrefix(p.Message, "SKIP_") }) {
		t.Status = testresult.Failed
	}
	if t.Status != testresult.Failed {
		return t
	}
	ending := r.endings[c.Name]
	t.Fail(cmp.Or(strings.TrimSpace(strings.ReplaceAll(c.Output, r.site.Root+"/", "")), ending, "It failed, and printed nothing."))
	switch {
	case strings.HasPrefix(ending, "Failed"), failedCheck.MatchString(c.Output):
		t.Cause = testresult.Assertion
	case ending == "Timeout":
		t.Cause = "a timeout"
	case c.Status != "notrun":
		t.Cause = "a crash"
	}
	return t
}

// missingProgram returns the path, or the target, of a test's program that is not there.
func missingProgram(c junit.Case) (program string, missing bool) {
	program, missing = strings.CutPrefix(strings.TrimSpace(c.Output), "Unable to find executable: ")
	program, _, _ = strings.Cut(program, notBuilt)
	return program, missing && c.Status == "notrun"
}

var complaint = regexp.MustCompile(`(?i)\berror\b[: ]|undefined (?:reference|symbol)`)

// compilerErrors starts at the first error, since a build's log is mostly its progress.
func compilerErrors(log, root string) string {
	var kept strings.Builder
	for line := range strings.Lines(log) {
		progress := strings.HasPrefix(line, "[") || strings.HasPrefix(line, "-- ") || strings.HasPrefix(line, "FAILED: ") || strings.Contains(line, " -o ")
		if !progress && (kept.Len() > 0 || complaint.MatchString(line)) && kept.Len() < testresult.MaxOutput {
			kept.WriteString(strings.ReplaceAll(line, root+"/", ""))
		}
	}
	return cmp.Or(kept.String(), testresult.Excerpt(log, testresult.MaxOutput))
}
