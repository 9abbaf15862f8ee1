package all_test

import (
	"bytes"
	"slices"
	"testing"

	"proofmill/internal/lang"
	"proofmill/internal/lang/testcmd"
)

func TestEachRunnerNamesTheTestThatHasNotEnded(t *testing.T) {
	const slow = " has been running for over 60 seconds\n"
	for _, tc := range []struct {
		files        files
		output, want string
	}{
		{projects["go"], goEvents("start", "run TestA", "pass TestA", "run TestB", "pause TestB", "run TestC", "run TestC/x"), "m::TestC/x"},
		{projects["cargo"], cargoHead + "test a" + slow + "test b" + slow + "test a ... ok\n", "b"},
		{projects["cargo"], cargoHead + "test alone ... ", "alone"},
		{files{"pom.xml": "<project/>", "src/test/java/ATest.java": ""}, "[INFO] Running ATest\n[INFO] Tests run: 1, Failures: 0 -- in ATest\n[INFO] Running BTest\n", "BTest"},
		{projects["jest"], "+/checkout/a.js\n+/checkout/a.js::x\n+/checkout/b.js\n\n-/checkout/b.js\r\n", "a.js::x"},
	} {
		log := func(string) ([]byte, error) { return []byte(tc.output), nil }
		job, _ := tc.files.detect(&lang.Tree{}).Projects[0].Prepare(testcmd.Everything(), testcmd.Site{Root: "/checkout", ReadScratch: log})
		for line := range bytes.Lines([]byte(tc.output)) {
			job.Watch(line)
		}
		if got := job.Running(); !slices.Equal(got, []string{tc.want}) {
			t.Errorf("%q: %q", tc.output, got)
		}
	}
}
