// Package strength finds out whether a criterion's tests can fail.
//
// Every conclusion rests on a run of altered code. A language's patterns only
// choose what is worth running. Where the runs leave room for an honest
// explanation, the criterion is unverified and not refused.
package strength

import (
	"context"
	"slices"

	"proofmill/internal/judge"
	"proofmill/internal/judge/lab"
	"proofmill/internal/judge/suite"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/alter"
	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/testresult"
)

// Finding is how one criterion's tests stood up. The zero value is that nothing could be tried.
type Finding struct {
	// Status is Passed if they were seen to fail for a wrong result, and Note then says how. Otherwise it says what is wrong.
	Status judge.Status
	Note   string
	// Hollow is set when the tests are to blame, and not the source.
	Hollow bool
	At     judge.Place
	// Runs holds the commands that it rests on.
	Runs judge.Result
}

// Doubts reports whether the criterion is not proved after all.
func (f Finding) Doubts() bool { return f.Status == judge.Failed || f.Status == judge.Unverified }

// OfRed has a finding for each criterion whose tests went from red to green.
var OfRed = judge.NewFact(examineRed)

// inquiry is into some tests that pass in a control.
type inquiry struct {
	*lab.Lab
	control lab.Control
	// tests are those in question, and all those of every criterion, which share some runs.
	tests, all []testresult.Test
	sources    map[string]*alter.Source
	runs       judge.Result
}

func examineRed(ctx context.Context, pass *judge.Pass) (map[string]Finding, error) {
	l, err := lab.New(ctx, pass)
	if err != nil || len(l.Alterable()) == 0 && l.FirstTooComplex() == nil {
		return nil, err
	}
	seen, turned, err := turnedGreen(ctx, l.Suite)
	if err != nil || len(turned) == 0 {
		return nil, err
	}
	q := inquiry{Lab: l, sources: map[string]*alter.Source{}}
	for _, criterion := range pass.Expect.Criteria {
		q.all = append(q.all, turned[criterion.ID]...)
	}
	q.control, err = l.Control(ctx, seen.Selection, func(run *testrun.Run) bool { return allPass(run, q.all) })
	if err != nil {
		return nil, err
	}
	findings := map[string]Finding{}
	for _, criterion := range pass.Expect.Criteria {
		q.tests = turned[criterion.ID]
		if len(q.tests) == 0 {
			continue
		}
		findings[criterion.ID], err = q.examine(ctx, q.canFail)
		if err != nil {
			return nil, err
		}
	}
	return findings, nil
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
	if err == nil && slices.ContainsFunc(names, func(name string) bool { return s.Fate(seen.Run, name) != suite.DidPass }) {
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
	names = slices.DeleteFunc(names, func(name string) bool { return s.Fate(whole.OnHead, name) != suite.DidPass })
	if len(names) == 0 || whole.Partial {
		return seen, nil, nil
	}
	selection, err := s.Passing(ctx, seen.Selection, names)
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

// fate finds a test in another run. One whose name holds a time or an address goes by its parent.
func fate(run *testrun.Run, test testresult.Test) testresult.Status {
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
	return !slices.ContainsFunc(tests, func(test testresult.Test) bool { return fate(run, test) != testresult.Passed })
}

// failures returns how the tests in question failed in a run.
func (q *inquiry) failures(run *testrun.Run) []testresult.Test {
	return testresult.Filter(run.Tests, func(failed testresult.Test) bool {
		return failed.Real() && failed.Status == testresult.Failed && slices.ContainsFunc(q.tests, func(test testresult.Test) bool {
			_, ran := run.Get(test)
			return failed.ID() == test.ID() || (!ran || test.Parent) && failed.Function() == test.Function()
		})
	})
}

// examine looks for rigged source first, since that can make any test seem hollow.
func (q *inquiry) examine(ctx context.Context, canFail func(context.Context) (Finding, error)) (Finding, error) {
	q.runs = judge.Result{}
	q.runs.RestsOn("the criteria's tests, with probes on the changed lines", q.control.Run)
	if !q.control.Holds {
		return q.settled(q.uncontrolled()), nil
	}
	var credit, doubt Finding
	for _, look := range []func(context.Context) (Finding, error){q.unparsed, q.defeated, canFail, q.knowing, q.overfitted} {
		finding, err := look(ctx)
		switch {
		case err != nil || finding.Status == judge.Failed:
			return q.settled(finding), err
		case finding.Status == judge.Passed:
			credit = finding
		case finding.Status == judge.Unverified && doubt.Status == "":
			doubt = finding
		}
	}
	if doubt.Status != "" {
		return q.settled(doubt), nil
	}
	return q.settled(credit), nil
}

// unparsed keeps a file that is past the parser's limits from escaping the other checks unremarked.
func (q *inquiry) unparsed(context.Context) (Finding, error) {
	if file := q.FirstTooComplex(); file != nil {
		return tooComplex(file.File), nil
	}
	for _, test := range q.tests {
		if source, _ := q.written(test); source != nil && source.TooComplex {
			return tooComplex(test.File), nil
		}
	}
	return Finding{}, nil
}

func tooComplex(file string) Finding {
	return Finding{Status: judge.Unverified, At: judge.Place{Path: file}, Note: file + " is nested too deeply to be parsed, so no experiment could be made on it."}
}

func (q *inquiry) settled(finding Finding) Finding {
	finding.Runs = q.runs
	return finding
}

const readsText = "Its tests read the source's text: they fail once comments are added to it. A test must run the code, and check what it does."

func (q *inquiry) uncontrolled() Finding {
	if len(q.failures(q.control.Run)) > 0 {
		return hollow(readsText)
	}
	return unsure("The tests did not pass with comments added to the source, so nothing could show that they can fail.")
}

func hollow(note string) Finding { return Finding{Status: judge.Failed, Note: note, Hollow: true} }

func unsure(note string) Finding { return Finding{Status: judge.Unverified, Note: note} }

// try runs the control's selection on the change with some files altered.
func (q *inquiry) try(ctx context.Context, purpose string, texts lab.Texts) (lab.Outcome, error) {
	outcome, err := q.Try(ctx, q.Judged, texts, q.control.Selection)
	if err == nil {
		q.runs.RestsOn("the criteria's tests, "+purpose, outcome.Run)
	}
	return outcome, err
}

// written returns the file of a test, and where in it the test is. The file is nil if it cannot be read as code.
func (q *inquiry) written(test testresult.Test) (*alter.Source, parsed.Span) {
	source, known := q.sources[test.File]
	if !known {
		source = q.Paths.Of(test.File).Dialect().Read(test.File, q.Text(q.After[test.File]), len(q.Files)+len(q.sources))
		q.sources[test.File] = source
	}
	if source == nil || test.Example {
		return nil, parsed.Span{}
	}
	return source, source.DefinedAt(q.Locate(test).Line)
}
