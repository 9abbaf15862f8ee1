package behaviour

import (
	"path"
	"regexp"
	"slices"
	"strconv"

	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/testresult"
)

// failedToLoad is true of a run in which some tests did not build.
func failedToLoad(run *testrun.Run) bool {
	return run.SetupFailed || slices.ContainsFunc(run.Tests, func(test testresult.Test) bool { return test.Kind == testresult.Broken })
}

// hooksBroke is true of a run in which tests did not build that do build on the base as it is.
func (s *search) hooksBroke(run *testrun.Run) bool {
	return run.SetupFailed || slices.ContainsFunc(run.Tests, func(test testresult.Test) bool { return test.Kind == testresult.Broken && !s.OnBase.Failed(test) })
}

// place is how compilers name a line: a.go:3, A.java:[3,5] or a.ts(3,5).
var place = regexp.MustCompile(`([\w.-]+\.\w+)(?::\[?|\()(\d+)`)

// dropUnbuilt stops calling the functions at which a failed build points, so that one that cannot be recorded does not stop the rest.
// If it points at none, the entry points go, which are the most numerous and the least needed. It reports whether any went.
func (s *search) dropUnbuilt(run *testrun.Run) bool {
	output := run.Output
	for _, test := range run.Failures() {
		output += "\n" + test.Message
	}
	places := place.FindAllStringSubmatch(output, -1)
	isBlamed := func(t *target) bool {
		return t.called && slices.ContainsFunc(places, func(at []string) bool {
			line, _ := strconv.Atoi(at[2]) // a line that is too large is in no function
			return at[1] == path.Base(t.in.Path) && t.in.Line(t.Start) <= line && line <= t.in.Line(t.End-1)
		})
	}
	if !slices.ContainsFunc(s.targets, isBlamed) {
		isBlamed = func(t *target) bool { return t.called && t.entry }
	}
	dropped := false
	for _, t := range s.targets {
		if isBlamed(t) {
			t.called, t.Obstacle, dropped = false, unbuilt, true
		}
	}
	return dropped
}

const unbuilt = "the tests did not build with its calls recorded"
