package lab

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang"
	"proofmill/internal/lang/all"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

const (
	before = "// Sums.\nfunction sum(a, b) {\n  check(a);\n  return a - b;\n}\n"
	after  = "// Adds.\nfunction sum(a, b) {\n  if (!b) return a;\n  console.log(a);\n  return a + b;\n}\n"
)

var hunks = []Hunk{
	{Line: 1, Added: 1, OldLine: 1, Removed: []string{"// Sums.\n"}},
	{Line: 3, Added: 3, OldLine: 3, Removed: []string{"  check(a);\n", "  return a - b;\n"}},
}

func changedFile() *File {
	return readFile(lang.Paths{Set: all.Languages}, lang.Edit{File: "sum.js", Before: before, After: after}, hunks, 0)
}

func TestOnlyChangedCodeThatRunsCounts(t *testing.T) {
	file := changedFile()
	if want := []Line{{3, []int{0, 1}}, {5, []int{3}}}; !reflect.DeepEqual(file.Lines(), want) || len(file.Hunks) != 1 || file.Changes(1) {
		t.Errorf("lines %+v in the hunks %+v", file.Lines(), file.Hunks)
	}
	if functions, outside := file.Functions(); !slices.Equal(functions, []int{0}) || outside || file.Entry(0) != 0 {
		t.Errorf("functions %v, and outside them is %v", functions, outside)
	}
	if reverted := file.Without(hunks...); reverted != before {
		t.Errorf("without its hunks:\n%s", reverted)
	}
}

func TestATraceSelectsTheTestsThatReachedAStatement(t *testing.T) {
	source := changedFile().Source
	test := func(file, name string) testresult.Test {
		return testresult.Test{Suite: file, File: file, Path: []string{name}, Status: testresult.Passed}
	}
	run := &testrun.Run{Report: testresult.Report{Tests: []testresult.Test{test("t/a.js", "one"), test("t/a.js", "two"), test("b.js", "three")}}}
	const written = "0:0\t/w/t/a.js\ttwo\n0:0\t/w/t/a.js\ttwo\n0:1\t/w\t\n0:2\t\t\n0:3\tcut short"
	control := Control{Outcome: Outcome{Run: run, Reached: readTrace(testrun.Observation{Values: map[string]string{trace: written}, Root: "/w"})}, Selection: testcmd.Everything(), Traced: true}
	for statement, want := range []testcmd.Selection{{Files: []string{"t/a.js"}, Names: []string{"two"}}, {Files: []string{"b.js"}}, testcmd.Everything()} {
		if got := control.Covering(source, statement); !got.Equal(want) || !control.Reaches(source, statement) {
			t.Errorf("statement %d is covered by %+v, want %+v", statement, got, want)
		}
	}
	if control.Reaches(source, 3) {
		t.Error("a line that was cut short counts")
	}
}

func TestAMutantIsBoundedByWhatTheSameTestsTook(t *testing.T) {
	few, others := testcmd.Selection{Files: []string{"a"}}, testcmd.Selection{Files: []string{"b"}}
	var usual costs
	if limits := usual.limitsFor(few); limits != (testrun.Limits{}) {
		t.Errorf("with nothing measured: %+v", limits)
	}
	usual.note(few, cost{time.Second, 100 << 20})
	if !usual.covers(few) || usual.covers(others) {
		t.Error("a selection covers only itself")
	}
	usual.note(testcmd.Everything(), cost{time.Minute, 1000 << 20})
	if got, want := usual.limitsFor(few), (testrun.Limits{Time: 14 * time.Second, Memory: 456 << 20}); got != want {
		t.Errorf("with a control of its own: %+v, want %+v", got, want)
	}
	if got, want := usual.limitsFor(others), (testrun.Limits{Time: 250 * time.Second, Memory: 2256 << 20}); got != want || !usual.covers(others) {
		t.Errorf("within the whole suite: %+v, want %+v", got, want)
	}
}
