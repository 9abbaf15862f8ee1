package golang

import (
	"strings"
	"testing"

	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

func reportOfProgram(output string) testresult.Report {
	site := testcmd.Site{Dir: ".", Kept: "/kept"}
	job := runner{Module: "m"}.Prepare(testcmd.Selection{Files: []string{"a_test.go"}}, site)
	for line := range strings.Lines(`{"Action":"start","Package":"m"}` + "\n" + output + "\n" + `{"Action":"fail","Package":"m"}`) {
		job.Watch([]byte(line))
	}
	return job.Read(1)
}

const programPrints = "\x16=== RUN   TestA\n\x16=== RUN   TestA/one\n    a_test.go:7: got 3\n\x16--- FAIL: TestA/one (0.00s)\n\x16=== NAME  TestA\n" +
	"\x16--- FAIL: TestA (0.00s)\n\x16=== NAME  \n\x16=== RUN   TestB\n--- FAIL: TestB (0.00s)\nno newline\x16--- PASS: TestB (0.00s)\n\x16=== RUN   TestC\npanic: boom\n"

func TestAProgramsOwnOutputGivesEachTestsResult(t *testing.T) {
	got := map[string]testresult.Test{}
	for _, test := range reportOfProgram(programPrints).Tests {
		got[test.Name()] = test
	}
	if got["TestA/one"].Message != "a_test.go:7: got 3" || got["TestB"].Status != testresult.Passed || got["TestC"].Cause != "a panic" {
		t.Errorf("%+v", got)
	}
}

func TestAProgramThatDoesNotBuildHasTheCompilersError(t *testing.T) {
	job := runner{Module: "m"}.Prepare(testcmd.Selection{Files: []string{"a_test.go"}}, testcmd.Site{Dir: ".", Kept: "/kept"})
	job.Watch([]byte(`{"ImportPath":"m [m.test]","Action":"build-output","Output":"./a_test.go:2:14: overflows"}`))
	job.Watch([]byte(`{"Action":"fail","Package":"m","FailedBuild":"m [m.test]"}`))
	if tests := job.Read(1).Tests; len(tests) != 1 || tests[0].Kind != testresult.Broken || !strings.Contains(tests[0].Output, "a_test.go:2") {
		t.Errorf("%+v", tests)
	}
}

func FuzzUnframedOutputPassesNoTest(f *testing.F) {
	f.Add(programPrints)
	f.Fuzz(func(t *testing.T, output string) {
		reportOfProgram(output)
		if report := reportOfProgram(strings.ReplaceAll(output, "\x16", "")); report.Count(testresult.Passed) > 0 {
			t.Errorf("%+v", report)
		}
	})
}
