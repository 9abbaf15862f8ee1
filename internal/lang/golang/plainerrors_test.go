package golang

import (
	"strings"
	"testing"

	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

func reportOf(output string) testresult.Report {
	job := runner{Module: "m"}.Prepare(testcmd.Everything(), testcmd.Site{Dir: "."})
	for line := range strings.Lines(output) {
		job.Watch([]byte(line))
	}
	return job.Read(1)
}

const compilerErrors = "# m/a [m/a.test]\na/a_test.go:3:9: undefined: X\n# m/b\nb/b.go:2:1: undefined: Y\n"

var olderOutputs = map[string]string{
	"1.21": compilerErrors + "FAIL\tm/a [build failed]\n",
	"1.23": `{"Action":"start","Package":"m/a"}
{"Action":"output","Package":"m/a","Output":"FAIL\tm/a [build failed]\n"}
{"Action":"fail","Package":"m/a"}
` + compilerErrors,
}

func TestAnOlderGosBuildFailureHasTheCompilersWords(t *testing.T) {
	for version, output := range olderOutputs {
		tests := reportOf(output).Tests
		if len(tests) != 1 || tests[0].Kind != testresult.Broken || tests[0].Package != "a" || tests[0].Message != "a/a_test.go:3:9: undefined: X" {
			t.Errorf("Go %s: %+v", version, tests)
		}
	}
}

func FuzzPlainOutputPassesNoTest(f *testing.F) {
	f.Add(olderOutputs["1.21"])
	f.Fuzz(func(t *testing.T, output string) {
		if report := reportOf(strings.ReplaceAll(output, "{", "")); report.Count(testresult.Passed) > 0 {
			t.Errorf("%+v", report)
		}
	})
}
