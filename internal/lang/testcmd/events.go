package testcmd

import (
	"bytes"
	"encoding/json"
	"proofmill/internal/lang/testresult"
	"strings"
)

// event is one line of a report that a reporter of ours writes from inside a runner.
type event struct {
	File, Output string
	Path         []string
	// Cause is given where the output does not start with it.
	Cause string
	// Whole marks the result of a whole file.
	Whole bool
	// Outside marks a failure of a hook, or an error that nothing handled.
	Outside                bool
	Skipped, Failed, Flaky bool
	// End marks the last line, whose Unseen says what a crash kept from running.
	End    bool
	Unseen string
}

// ReadEvents reads such a report from the scratch folder. It is false if that is absent or cut short.
func (s Site) ReadEvents(name string) (report testresult.Report, ended bool) {
	data, _ := s.ReadScratch(name) // an absent report has no end
	for line := range bytes.Lines(data) {
		var e event
		if json.Unmarshal(line, &e) != nil || len(e.Path) == 0 {
			ended, report.Unseen = e.End, e.Unseen
			continue
		}
		report.Tests = append(report.Tests, e.test(strings.TrimPrefix(e.File, s.Root+"/")))
	}
	return report, ended
}

func (e event) test(file string) testresult.Test {
	t := testresult.Test{Suite: file, File: file, Path: e.Path, Status: testresult.Passed, Flaky: e.Flaky}
	switch {
	case e.Outside:
		return testresult.FailureOutside(file, file, e.Output)
	case e.Whole && e.Failed:
		return testresult.BrokenIn(file, file, e.Output)
	case e.Whole:
		t.Path = []string{file}
	case e.Skipped:
		t.Status = testresult.Skipped
	case e.Failed:
		t.Fail(e.Output)
		if e.Cause != "" {
			t.Cause = e.Cause
		}
	}
	return t
}
