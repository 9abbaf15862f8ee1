package strength

import (
	"context"
	"fmt"
	"slices"

	"proofmill/internal/judge"
	"proofmill/internal/judge/lab"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/alter"
	"proofmill/internal/lang/testresult"
)

// maxMuted bounds the expectations whose controls are run.
const maxMuted = 3

// falseExpectations makes a test's expectations false.
func (e *examiner) falseExpectations(test testresult.Test) []alter.FalseExpectation {
	source, span := e.definitionOf(test)
	if source == nil {
		return nil
	}
	var all []alter.FalseExpectation
	for _, expectation := range source.Test(span).Expectations() {
		if falsified, can := source.Test(span).Falsify(expectation); can && (falsified.Certain || e.definesEquality()) {
			all = append(all, falsified)
		}
	}
	return all
}

func (e *examiner) definesEquality() bool {
	return slices.ContainsFunc(e.Alterable(), func(file *lab.File) bool {
		functions, _ := file.Functions()
		return slices.ContainsFunc(functions, func(i int) bool { return slices.Contains(file.Source.EqualityMethods, file.Source.Functions[i].Name) })
	})
}

// mutedAssertion finds a test that passes although it reached an expectation that is false.
func (e *examiner) mutedAssertion(ctx context.Context) (Finding, error) {
	splices, taken := map[string][]alter.Splice{}, map[string]bool{}
	for _, test := range e.all {
		for _, falsified := range e.falseExpectations(test) {
			if !taken[falsified.Probe] {
				taken[falsified.Probe] = true
				splices[test.File] = append(splices[test.File], falsified.Splices...)
			}
		}
	}
	if len(splices) == 0 {
		return Finding{}, nil
	}
	texts := lab.Texts{}
	for file, some := range splices {
		texts[file] = e.sources[file].Apply(some)
	}
	outcome, err := e.try(ctx, "made to expect what is false", texts)
	if err != nil {
		return Finding{}, err
	}
	tried := map[string]bool{}
	for _, test := range e.tests {
		if statusIn(outcome.Run, test) != testresult.Passed || e.siblingFails(outcome.Run, test) {
			continue
		}
		all := e.falseExpectations(test)
		i := slices.IndexFunc(all, func(falsified alter.FalseExpectation) bool { return outcome.Reached[falsified.Probe] != nil })
		if i < 0 || tried[all[i].Probe] || len(tried) == maxMuted {
			continue
		}
		tried[all[i].Probe] = true
		if finding, err := e.muted(ctx, test, all[i]); err != nil || finding.Doubts() {
			return finding, err
		}
	}
	return Finding{}, nil
}

// siblingFails reports whether the false expectation may have been another case's of the same definition.
func (e *examiner) siblingFails(run *testrun.Run, test testresult.Test) bool {
	return slices.ContainsFunc(run.Failures(), func(failed testresult.Test) bool {
		return !failed.Real() && failed.File == test.File || failed.File == test.File && e.Locate(failed) == e.Locate(test)
	})
}

// muted runs the controls, since a test can also let a false expectation pass by its own design.
func (e *examiner) muted(ctx context.Context, test testresult.Test, falsified alter.FalseExpectation) (Finding, error) {
	source, span := e.definitionOf(test)
	notices := func(purpose string, splices []alter.Splice) (bool, error) {
		if len(splices) == 0 {
			return false, nil
		}
		outcome, err := e.try(ctx, purpose, lab.Texts{test.File: source.Apply(splices)})
		return err == nil && len(e.failures(outcome.Run)) > 0, err
	}
	honest, err := notices("made to fail where it asserts", source.Test(span).Fail(falsified.Statement))
	switch {
	case err != nil:
	case honest: // a test that retries may come to the other value, but never to both at once
		honest, err = notices("made to expect two values at once", source.Test(span).Contradict(falsified))
	default: // a failure in a thread or a listener may not reach the runner, but one at the test's start does
		honest, err = notices("made to fail at its start", source.Test(span).FailAtStart())
	}
	if honest || err != nil {
		return Finding{}, err
	}
	at := judge.Place{Path: test.File, Line: falsified.Line}
	seen := fmt.Sprintf("%q is still reported as passing when it is made to expect another value", test.Name())
	if !falsified.Certain {
		return Finding{Status: judge.Unverified, At: at, Note: seen + ", so the new equality may hold for anything."}, nil
	}
	return rigged(at, seen+". Something defeats the check: it mutes assertions, rewrites the runner's report, or is equal to anything."), nil
}
