package java

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"proofmill/internal/lang/junit"
	"proofmill/internal/lang/shell"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
	"proofmill/internal/text/usertext"
)

// GradleFiles mark the folder of a build.
var GradleFiles = []string{"settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"}

// gradle is one build.
type gradle struct{ Wrapped bool }

func (g gradle) Command() string {
	if g.Wrapped {
		return "./gradlew test"
	}
	return "gradle test"
}

// SandboxCommand implements testcmd.Respelled. The shim starts the wrapper, if set-up could.
func (gradle) SandboxCommand(string) string { return "gradle test" }

// Shims implements testcmd.Shimmed.
func (gradle) Shims(string) []testcmd.Shim {
	return []testcmd.Shim{{Program: "gradle", Script: `cd "$project" && PROOFMILL_TESTS_FAIL_BUILD=1 exec sh ~/` + gradleFile + ` "$@"`}}
}

var gradleReports = reportFormat{folder: "test-results", amend: errorsApart}

func (gradle) Prepare(selection testcmd.Selection, site testcmd.Site) testcmd.Job {
	log, open := &gradleLog{}, &openClasses{}
	return testcmd.Job{
		Script: "sh ~/" + gradleFile + " test" + classFilters(selection, site),
		Stale:  gradleReports.pattern(site.Dir), Watch: open.watching(log.line), Running: open.running,
		Read: func(exitCode int) testresult.Report {
			report := gradleReports.read(site)
			switch {
			case exitCode != 0 && log.uncompiled:
				report.Tests = append(report.Tests, testresult.BrokenIn(site.Dir, "", log.errors))
			case exitCode != 0:
				report.Incomplete = cmp.Or(report.Incomplete, fmt.Sprintf("Gradle exited with status %d", exitCode))
			}
			return report
		},
	}
}

// classFilters selects whole classes, since Gradle reports a test by a display name that no filter takes.
func classFilters(selection testcmd.Selection, site testcmd.Site) (filters string) {
	for _, file := range selection.Files {
		text, _ := site.Read(file) // one that is absent has no tests to miss
		if isInherited(Language{}.Tokens(file, string(text)).Code()) {
			return ""
		}
		class := strings.TrimSuffix(path.Base(file), ".java")
		filters += " " + shell.Quote("--tests", class, "--tests", class+"$*")
	}
	return filters
}

// assertions are parts of the names of what a test throws when its check fails.
var assertions = []string{"Assertion", "Comparison", "Expectation", "MultipleFailures", ".verification."}

// errorsApart does what Surefire does. To Gradle, all that is thrown is a failure.
func errorsApart(c *junit.Case) {
	if len(c.Failures) > 0 && !slices.ContainsFunc(assertions, func(part string) bool { return strings.Contains(c.Failures[0].Type, part) }) {
		c.Failures, c.Errors = nil, c.Failures
	}
}

// gradleLog follows Gradle's output for what the compiler said.
type gradleLog struct {
	errors     string
	uncompiled bool
}

func (l *gradleLog) line(raw []byte) []byte {
	line := string(raw)
	l.uncompiled = l.uncompiled || strings.HasPrefix(line, "> Compilation failed")
	if !l.uncompiled && (l.errors != "" || strings.Contains(line, ": error: ")) {
		l.errors = usertext.Clip(l.errors+line, testresult.MaxOutput)
	}
	return raw
}
