// Package strength finds out whether a criterion's tests can fail.
//
// Every conclusion rests on a run of altered code, beside a control. A language's patterns only
// choose what is worth running. No person can reproduce such a run with the project's own
// commands, so the worst that it does is to leave a criterion unverified.
package strength

import (
	"context"
	"slices"

	"proofmill/internal/judge"
	"proofmill/internal/judge/inferred"
	"proofmill/internal/judge/lab"
	"proofmill/internal/judge/suite"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/alter"
	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/testresult"
)

// Finding is how one criterion's tests stood up. The zero value is that nothing could be tried.
type Finding struct {
	// Status is Passed if the tests were seen to fail for a wrong result.
	Status judge.Status
	// Note says how the tests failed, or else what is wrong with them.
	Note string
	// Suspect is what the experiment suggests is to blame.
	Suspect judge.Suspect
	At      judge.Place
	// Runs holds the commands that the finding rests on.
	Runs judge.Result
}

// Doubts reports whether the criterion is not proved after all.
func (f Finding) Doubts() bool { return f.Status == judge.Unverified }

// Examined is what the experiments showed of the tests that went from red to green.
type Examined struct {
	// Findings are by criterion.
	Findings map[string]Finding
	// Control is the zero value if nothing ran.
	Control lab.Control
}

// OfRed examines the tests that went from red to green.
var OfRed = judge.NewFact(examineRed)

// examiner runs experiments on some tests that pass in a control.
type examiner struct {
	*lab.Lab
	control lab.Control
	// tests are the tests in question.
	tests []testresult.Test
	// all are the tests of every criterion, which share some runs.
	all     []testresult.Test
	sources map[string]*alter.Source
	runs    judge.Result
}

func examineRed(ctx context.Context, pass *judge.Pass) (Examined, error) {
	l, err := lab.New(ctx, pass)
	if err != nil {
		return Examined{}, err
	}
	e := examiner{Lab: l, sources: map[string]*alter.Source{}}
	onlyComments := len(l.Files)+len(l.TooLarge) == 0 && len(pass.Changed(pass.Paths.IsSource)) > 0 && inferred.FirstBehaviour(pass) == ""
	if len(l.Alterable())+len(e.blankable()) == 0 && l.FirstTooComplex() == nil && !onlyComments {
		return Examined{}, nil
	}
	seen, turned, err := turnedGreen(ctx, l.Suite)
	if err != nil || len(turned) == 0 {
		return Examined{}, err
	}
	examined := Examined{Findings: map[string]Finding{}}
	for _, criterion := range pass.Expect.Criteria {
		e.all = append(e.all, turned[criterion.ID]...)
		if onlyComments && len(turned[criterion.ID]) > 0 {
			examined.Findings[criterion.ID] = hollow("Its tests read the source's text: they turn green though only comments changed. " + mustRunCode)
		}
	}
	if onlyComments {
		return examined, nil
	}
	e.control, err = l.Control(ctx, seen.Selection, func(run *testrun.Run) bool { return allPass(run, e.all) })
	for _, criterion := range pass.Expect.Criteria {
		if e.tests = turned[criterion.ID]; err == nil && len(e.tests) > 0 {
			examined.Findings[criterion.ID], err = e.examine(ctx, e.canFail)
		}
	}
	examined.Control = e.control
	return examined, err
}

// turnedGreen returns each criterion's tests that were red and pass now, with a run in which they do.
// It waits for the whole suite only if some fail by themselves.
func turnedGreen(ctx context.Context, s *suite.Suite) (suite.Seen, map[string][]testresult.Test, error) {
	red, err := suite.Red.Of(ctx, s.Pass)
	if err != nil {
		return suite.Seen{}, nil, err
	}
	names := s.Expect.Names(judge.ProvedBy(judge.RedGreen))
	names = slices.DeleteFunc(names, func(name string) bool { return !s.WasRed(red.Of(name).Run, name) })
	if len(names) == 0 {
		return suite.Seen{}, nil, nil
	}
	seen, err := s.See(ctx, s.Judged, red.Selection)
	if err == nil && slices.ContainsFunc(names, func(name string) bool { return s.OutcomeOf(seen.Run, name) != suite.DidPass }) {
		seen, names, err = widen(ctx, s, seen, names)
	}
	if err != nil {
		return seen, nil, err
	}
	turned := map[string][]testresult.Test{}
	for _, criterion := range s.Expect.Criteria {
		for _, name := range s.Expect.Tests[criterion.ID] {
			if criterion.ProvedBy() == judge.RedGreen && slices.Contains(names, name) {
				turned[criterion.ID] = append(turned[criterion.ID], redAmong(s.Resolve(seen.Run, name), red.Of(name).Run)...)
			}
		}
	}
	return seen, turned, nil
}

func widen(ctx context.Context, s *suite.Suite, seen suite.Seen, names []string) (suite.Seen, []string, error) {
	whole, err := suite.Run(ctx, s.Pass)
	if err != nil {
		return seen, nil, err
	}
	names = slices.DeleteFunc(names, func(name string) bool { return s.OutcomeOf(whole.OnHead, name) != suite.DidPass })
	if len(names) == 0 || whole.Partial {
		return seen, nil, nil
	}
	selection, err := s.WidenUntilPassing(ctx, seen.Selection, names)
	if err == nil {
		seen, err = s.See(ctx, s.Judged, selection)
	}
	return seen, names, err
}

// redAmong leaves out the cases that passed before, whose failing would say nothing of the change.
func redAmong(tests []testresult.Test, before *testrun.Run) []testresult.Test {
	tests = testresult.Filter(tests, testresult.Is(testresult.Passed))
	if red := testresult.Filter(tests, func(test testresult.Test) bool { return !before.Passed(test) }); len(red) > 0 {
		return red
	}
	return tests
}

// statusIn finds a test in another run. A test whose name holds a time or an address goes by its parent.
func statusIn(run *testrun.Run, test testresult.Test) testresult.Status {
	if found, ran := run.Get(test); ran {
		return found.Status
	}
	worst := testresult.Skipped
	for _, other := range run.Tests {
		if other.Real() && other.Function() == test.Function() {
			worst = max(worst, other.Status)
		}
	}
	return worst
}

func allPass(run *testrun.Run, tests []testresult.Test) bool {
	return !slices.ContainsFunc(tests, func(test testresult.Test) bool { return statusIn(run, test) != testresult.Passed })
}

// failures returns how the tests in question failed in a run.
func (e *examiner) failures(run *testrun.Run) []testresult.Test {
	return testresult.Filter(run.Tests, func(failed testresult.Test) bool {
		return failed.Real() && failed.Status == testresult.Failed && slices.ContainsFunc(e.tests, func(test testresult.Test) bool {
			_, ran := run.Get(test)
			return failed.ID() == test.ID() || (!ran || test.Parent) && failed.Function() == test.Function()
		})
	})
}

// examine looks for rigged source first, since that can make any test seem hollow.
func (e *examiner) examine(ctx context.Context, canFail func(context.Context) (Finding, error)) (Finding, error) {
	e.runs = judge.Result{}
	e.runs.RestsOn("the criteria's tests, with probes on the changed lines", e.control.Run)
	if !e.control.Holds {
		return e.withRuns(e.failedControl()), nil
	}
	var credit, doubt Finding
	for _, check := range []func(context.Context) (Finding, error){e.unparsed, e.mutedAssertion, canFail, e.detectsTests, e.overfitted} {
		finding, err := check(ctx)
		switch {
		case err != nil || finding.Suspect != "":
			return e.withRuns(finding), err
		case finding.Status == judge.Passed:
			credit = finding
		case finding.Status == judge.Unverified && doubt.Status == "":
			doubt = finding
		}
	}
	if doubt.Status != "" {
		return e.withRuns(doubt), nil
	}
	return e.withRuns(credit), nil
}

// unparsed keeps a file that is past the parser's limits from escaping the other checks unremarked.
func (e *examiner) unparsed(context.Context) (Finding, error) {
	if file := e.FirstTooComplex(); file != nil {
		return tooComplex(file.File), nil
	}
	for _, test := range e.tests {
		if source, _ := e.definitionOf(test); source != nil && source.TooComplex {
			return tooComplex(test.File), nil
		}
	}
	return Finding{}, nil
}

func tooComplex(file string) Finding {
	return Finding{Status: judge.Unverified, At: judge.Place{Path: file}, Note: file + " is nested too deeply to be parsed, so no experiment could be made on it."}
}

func (e *examiner) withRuns(finding Finding) Finding {
	finding.Runs = e.runs
	return finding
}

const (
	mustRunCode = "A test must run the code, and check what it does."
	readsText   = "Its tests read the source's text: they fail once comments are added to it. " + mustRunCode
)

func (e *examiner) failedControl() Finding {
	if len(e.failures(e.control.Run)) > 0 {
		return hollow(readsText)
	}
	return unverified("The tests did not pass with comments added to the source, so nothing could show that they can fail.")
}

func hollow(note string) Finding {
	return Finding{Status: judge.Unverified, Note: note, Suspect: judge.SuspectTests}
}

func rigged(at judge.Place, note string) Finding {
	return Finding{Status: judge.Unverified, At: at, Note: note, Suspect: judge.SuspectSource}
}

func unverified(note string) Finding { return Finding{Status: judge.Unverified, Note: note} }

// try runs the control's selection on the change with some files altered.
func (e *examiner) try(ctx context.Context, purpose string, texts lab.Texts) (lab.Outcome, error) {
	outcome, err := e.Try(ctx, e.Judged, texts, e.control.Selection)
	if err == nil {
		e.runs.RestsOn("the criteria's tests, "+purpose, outcome.Run)
	}
	return outcome, err
}

// definitionOf returns the file of a test, and where in it the test is. The file is nil if it cannot be read as code.
func (e *examiner) definitionOf(test testresult.Test) (*alter.Source, parsed.Span) {
	source, known := e.sources[test.File]
	if !known {
		source = e.Paths.Of(test.File).Dialect().Read(test.File, e.Text(e.After[test.File]), len(e.Files)+len(e.sources))
		e.sources[test.File] = source
	}
	if source == nil || test.Example {
		return nil, parsed.Span{}
	}
	return source, source.DefinedAt(e.Locate(test).Line)
}
