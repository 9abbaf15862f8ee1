package lab

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/alter"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

// Control is a selection's run with nothing altered that could change a result.
type Control struct {
	Outcome
	Selection testcmd.Selection
	// Holds is set if the tests passed.
	Holds bool
	// Traced is set if the changed code had probes in it.
	Traced bool
	// OnSchema is set if it had the schema's variants in it too, with none chosen.
	OnSchema bool
}

// Reaches reports whether a statement ran, or may have.
func (c Control) Reaches(source *alter.Source, statement int) bool {
	return !c.Traced || statement < 0 || source.Probe(statement) == nil || c.Reached[source.ProbeID(statement)] != nil
}

// Control finds a way in which a selection passes in the lab, and traces it if it can.
// The changed files also get their old text in comments, which only a test that searches them minds.
func (l *Lab) Control(ctx context.Context, selection testcmd.Selection, passes func(*testrun.Run) bool) (Control, error) {
	started := time.Now()
	control, err := l.control(ctx, selection, passes)
	if err != nil {
		return Control{}, err
	}
	took := time.Since(started)
	// Set-up may have built the code that the tests use, or they may leave something behind.
	unseen := control.Traced && len(control.Reached) == 0 && l.Bench.SetsUp() && l.hasProbes()
	if !l.isolated && (unseen || !control.Holds) {
		l.isolated = true
		again, err := l.control(ctx, selection, passes)
		if err != nil {
			return Control{}, err
		}
		if l.isolated = again.Holds && (!unseen || len(again.Reached) > 0); l.isolated {
			control, took = again, time.Since(started)
			// The earlier controls did not set up for each run.
			for _, earlier := range slices.Clone(l.costs) {
				l.costs.note(earlier.selection, cost{time: took})
			}
		}
	}
	l.costs.note(selection, cost{took, control.PeakMemory})
	return control, nil
}

func (l *Lab) hasProbes() bool {
	return slices.ContainsFunc(l.Alterable(), func(f *File) bool { return len(f.probes()) > 0 })
}

func (l *Lab) control(ctx context.Context, selection testcmd.Selection, passes func(*testrun.Run) bool) (control Control, err error) {
	for _, traced := range []bool{true, false} {
		splices := (*File).probes
		if !traced {
			splices = func(*File) []alter.Splice { return nil }
		}
		control, err = l.runControl(ctx, Version{Tree: l.Judged, Texts: l.controlTexts(splices)}, selection, passes)
		if control.Traced = traced; err != nil || control.Holds {
			break
		}
		// The tests may not bear being run twice in one process, or may need more memory with probes.
		if control.ReusedProcess != 0 || control.OutOfMemory && l.mayStay(selection) {
			l.Reuse = false
			return l.control(ctx, selection, passes)
		}
	}
	return control, err
}

// mayStay is only true of tests whose memory is known, since a process that stays for the mutants cannot be bounded later.
func (l *Lab) mayStay(selection testcmd.Selection) bool { return l.Reuse && l.costs.covers(selection) }

func (l *Lab) runControl(ctx context.Context, version Version, selection testcmd.Selection, passes func(*testrun.Run) bool) (Control, error) {
	experiment := l.experimentOn(version, selection, testrun.Limits{Memory: testrun.MeasureOnly})
	if experiment.Reuse = l.mayStay(selection); experiment.Reuse {
		experiment.Limits.Memory = l.costs.limitsFor(selection).Memory
	}
	outcome, err := l.run(ctx, experiment)
	if err != nil {
		return Control{}, err
	}
	return Control{Outcome: outcome, Selection: selection, Holds: !outcome.OutOfMemory && passes(outcome.Run)}, nil
}

func (l *Lab) controlTexts(splices func(*File) []alter.Splice) Texts {
	texts := Texts{}
	for _, file := range l.Alterable() {
		texts[file.File] = Altered(file.Source, splices(file))[file.File] + file.Source.Commented(file.removed())
	}
	return texts
}

func (f *File) removed() string {
	var text strings.Builder
	for _, h := range f.Hunks {
		text.WriteString(strings.Join(h.Removed, ""))
	}
	return text.String()
}

// Covering selects the tests of a traced run that reached a statement, or all of that run where a probe could not tell.
func (c Control) Covering(source *alter.Source, statement int) testcmd.Selection {
	if statement < 0 || !c.Traced {
		return c.Selection
	}
	return c.Making(c.Reached[source.ProbeID(statement)])
}

// Making selects the tests that made some hits, or all of the run where a hit does not tell.
func (c Control) Making(hits []Hit) testcmd.Selection {
	var tests []testresult.Test
	named := true
	for _, hit := range hits {
		found := c.testsOf(hit)
		if len(found) == 0 {
			return c.Selection
		}
		tests = append(tests, found...)
		named = named && hit.Name != ""
	}
	if len(tests) == 0 {
		return c.Selection
	}
	if selection := testcmd.SelectionOf(tests); named || selection.All() {
		return selection
	}
	return testcmd.SelectionOf(tests).Wider()
}

func (c Control) testsOf(hit Hit) []testresult.Test {
	tests := c.Tests
	if hit.Name != "" {
		tests = c.Find(hit.Name)
	}
	return testresult.Filter(tests, func(test testresult.Test) bool {
		if hit.Place == "" {
			return test.Real() && hit.Name != ""
		}
		return test.Real() && (test.File == hit.Place || path.Dir(test.File) == hit.Place)
	})
}

// Runs reports whether a passing test ran some of a file's changed code. Where functions changed, loading the file is not enough.
func (c Control) Runs(file *File) bool {
	if !c.Holds || !c.Traced || file.Source == nil {
		return false
	}
	var statements []int
	functions, _ := file.Functions()
	for _, function := range functions {
		statements = append(statements, file.Entry(function))
	}
	if len(functions) == 0 {
		for _, line := range file.Lines() {
			statements = append(statements, line.Statements...)
		}
	}
	passed := func(hit Hit) bool {
		tests := c.testsOf(hit)
		return len(tests) == 0 || slices.ContainsFunc(tests, testresult.Is(testresult.Passed))
	}
	return slices.ContainsFunc(statements, func(statement int) bool {
		return slices.ContainsFunc(c.Reached[file.Source.ProbeID(statement)], passed)
	})
}

// ControlBeside is a control that holds if nearly all that passes without the probes passes with them.
func (l *Lab) ControlBeside(ctx context.Context, selection testcmd.Selection) (Control, error) {
	plain, err := l.Bench.Test(ctx, l.Judged, selection)
	if err != nil {
		return Control{}, err
	}
	l.NoteCost(selection, plain)
	control, err := l.controlOfSchema(ctx, selection, losesAtMost(0, plain))
	// Where no probe was reached, set-up may have built the code that the tests use.
	if err != nil || control.Holds && (len(control.Reached) > 0 || !l.Bench.SetsUp()) {
		return control, err
	}
	// A test of the source's text, or of its size, is simply left out of what follows.
	return l.Control(ctx, selection, losesAtMost(plain.Count(testresult.Passed)/10, plain))
}

// losesAtMost accepts a run that ends as another did, and fails no more than so many of the tests that passed there.
func losesAtMost(most int, plain *testrun.Run) func(*testrun.Run) bool {
	return func(run *testrun.Run) bool {
		lost := testresult.Filter(plain.Tests, func(test testresult.Test) bool {
			return IsTest(test) && test.Status == testresult.Passed && run.Failed(test)
		})
		broken := slices.ContainsFunc(run.Failures(), func(test testresult.Test) bool { return test.Kind == testresult.Broken && !plain.Failed(test) })
		return !broken && !run.SetupFailed && !run.TimedOut && run.Incomplete == plain.Incomplete && len(lost) <= most
	}
}

// IsTest is false of a step such as a linter, which would object to any alteration.
func IsTest(test testresult.Test) bool { return test.Real() || test.Kind == testresult.Opaque }
