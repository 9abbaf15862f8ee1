package junit_test

import (
	"fmt"
	"testing"

	"proofmill/internal/lang/junit"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

func TestAReportsClassNamesItsFile(t *testing.T) {
	for _, c := range []struct{ class, file, want string }{
		{"tests.test_sum.TestBounds", "", "tests/test_sum.py"},
		{"/repo/test/sum.test.js", "", "test/sum.test.js"},
		{"test", "/repo/test/sum.test.js", "test/sum.test.js"},
		{"test", "", ""},
		{"unknown", "", ""},
	} {
		site := testcmd.Site{
			Root: "/repo", Files: []string{"scripts/test", "bin/test.sh", "test/sum.test.js", "tests/test_sum.py"},
			Glob: func(pattern string) []string { return []string{pattern} },
			Read: func(string) ([]byte, error) {
				return fmt.Appendf(nil, `<testcase name="a" classname=%q file=%q/>`, c.class, c.file), nil
			},
		}
		got := junit.Runner{Run: "runner", Reports: "out.xml"}.Prepare(testcmd.Everything(), site).Read(0).Tests
		if len(got) == 0 || got[0].File != c.want || got[0].Suite != c.class {
			t.Errorf("class %q with file %q: got %+v, want the file %q", c.class, c.file, got, c.want)
		}
	}
}

func TestAModuleMayBeCalledTest(t *testing.T) {
	files := junit.NewFiles(testcmd.Site{Files: []string{"helpers.py", "test.py"}})
	if got := files.Guess(testresult.Test{Suite: "test"}); got != "test.py" {
		t.Errorf("got %q, want test.py", got)
	}
}
