package java

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/lang/shell"
	"proofmill/internal/lang/testresult"
	"proofmill/internal/text/usertext"
)

// buildLog follows Maven's output for what no report holds.
type buildLog struct {
	// failure is from the first goal that failed onwards.
	failure string
	crashed bool
	// tested are the modules in which Surefire started, and skipped is set if Maven gave a module up.
	tested  []string
	skipped bool
	failed  []failedGoal
}

// failedGoal has no goal if the module's dependencies could not be found.
type failedGoal struct{ goal, module, message string }

var (
	// crashes are how Surefire says that the tests' JVM ended early. Told to go on past failures, some versions then exit with 0.
	crashes       = []string{"The forked VM terminated without", "There was a timeout", "There was an error in the forked process"}
	surefireStart = regexp.MustCompile(`^\[INFO\] --- \S*surefire\S*:test \S+ @ (\S+) ---`)
	goalFailure   = regexp.MustCompile(`^Failed to execute goal (?:(\S+) (?:\(\S+\) )?)?on project (\S+): (.*)`)
)

func (l *buildLog) line(raw []byte) []byte {
	line := testresult.Plain(string(raw))
	if found := surefireStart.FindStringSubmatch(line); found != nil {
		l.tested = append(l.tested, found[1])
	}
	l.skipped = l.skipped || strings.HasPrefix(line, "[INFO] ") && strings.HasSuffix(strings.TrimSpace(line), " SKIPPED")
	message, isError := strings.CutPrefix(line, "[ERROR] ")
	if !isError {
		return raw
	}
	l.crashed = l.crashed || slices.ContainsFunc(crashes, func(crash string) bool { return strings.Contains(message, crash) })
	if strings.HasPrefix(message, "Failed to execute goal") || l.failure != "" {
		l.failure = usertext.Clip(l.failure+message, testresult.MaxOutput)
	}
	if found := goalFailure.FindStringSubmatch(message); found != nil {
		l.failed = append(l.failed, failedGoal{found[1], found[2], found[3]})
	}
	return raw
}

func (l *buildLog) explain(report *testresult.Report, dir string, exitCode int) {
	failure, _, _ := strings.Cut(l.failure, "To see the full stack trace")
	switch {
	case l.crashed:
		report.Incomplete = "the tests' JVM exited before they had ended"
	case exitCode == 0:
	case strings.Contains(failure, "Compilation failure"):
		report.Tests = append(report.Tests, testresult.BrokenIn(dir, "", failure))
	case len(l.failed) == 0:
		report.Incomplete = cmp.Or(report.Incomplete, fmt.Sprintf("Maven exited with status %d", exitCode))
	case l.skipped || slices.ContainsFunc(l.failed, l.hidesTests):
		first := l.failed[max(0, slices.IndexFunc(l.failed, l.hidesTests))]
		report.Incomplete = cmp.Or(report.Incomplete, "Maven could not build the module `"+first.module+"`")
	default:
		for _, failed := range l.failed {
			step := shell.Command{Text: failed.module + ": " + failed.goal, Tolerated: true}
			report.Tests = append(report.Tests, testresult.StepResult(dir, step, shell.Ending{ExitCode: exitCode, Output: failed.message}))
		}
	}
}

// hidesTests is false of a goal that failed after its module's tests had run, as in packaging.
func (l *buildLog) hidesTests(failed failedGoal) bool {
	return !slices.Contains(l.tested, failed.module) || strings.Contains(failed.goal, surefire)
}
