//go:build integration

package all_test

import (
	"os"
	"testing"

	"proofmill/internal/testkit/testenv"
)

func TestRealJUnitReports(t *testing.T) {
	for name, want := range map[string][3]int{
		"bazel-suite-logs": {0, 1, 0}, "empty-system-out-err": {1, 0, 0}, "jest-jest-junit": {2, 0, 0}, "junit.multiresult": {1, 2, 1},
		"minimal-attributes": {1, 2, 1}, "mocha-latex-utensils": {109, 0, 0}, "pytest-junit.fail": {3, 1, 1},
		"pytest-junit.gloo.static": {12, 0, 12}, "scalatest-DiffOptionsSuite": {5, 0, 0}, "testsuite-in-testsuite": {5, 0, 0},
		"testsuite-root": {5, 0, 0}, "tst-disabled": {6, 20, 5}, "unsupported-unicode": {1, 4, 2}, "with-xml-entities": {0, 2, 2},
		"xunit-xunit": {2, 0, 0}, "no-cases": {}, "no-cases-but-tests": {}, "no-attributes": {0, 2, 0}, "non-junit": {},
	} {
		data, err := os.ReadFile(testenv.Shared(t, "data/junit/"+name+".xml"))
		if err != nil {
			t.Fatal(err)
		}
		got := read("custom", "", string(data), 0)
		if counts(got) != want || (got.Unreported != "") != (want == [3]int{}) {
			t.Errorf("%s: counts %v, unreported %q", name, counts(got), got.Unreported)
		}
	}
}
