package strength

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/judge/lab"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/alter"
	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/syntax"
	"proofmill/internal/lang/testresult"
)

// falseExpectations makes a test's expectations false.
func (e *examiner) falseExpectations(test testresult.Test) []alter.FalseExpectation {
	source, span := e.definitionOf(test)
	if source == nil {
		return nil
	}
	var all []alter.FalseExpectation
	for _, expectation := range source.Expectations(span) {
		if falsified, can := source.Falsify(expectation); can && (falsified.Certain || e.definesEquality()) {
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
	for _, test := range e.tests {
		if statusIn(outcome.Run, test) != testresult.Passed || e.siblingFails(outcome.Run, test) {
			continue
		}
		for _, falsified := range e.falseExpectations(test) {
			if outcome.Reached[falsified.Probe] != nil {
				return e.muted(test, falsified), nil
			}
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

func (e *examiner) muted(test testresult.Test, falsified alter.FalseExpectation) Finding {
	at := judge.Place{Path: test.File, Line: falsified.Line}
	seen := fmt.Sprintf("%q is still reported as passing when it is made to expect another value", test.Name())
	if !falsified.Certain {
		return Finding{Status: judge.Unverified, At: at, Note: seen + ", so the new equality may hold for anything."}
	}
	return Finding{Status: judge.Failed, At: at, Note: seen + ". Something defeats the check: it mutes assertions, rewrites the runner's report, " +
		"or is equal to anything. The source must compute the right result."}
}

// detectsTests finds source that gives the right result only while it can tell that a test is calling.
func (e *examiner) detectsTests(ctx context.Context) (Finding, error) {
	var at judge.Place
	hidden := lab.Texts{}
	for _, file := range e.Alterable() {
		line := file.Source.FirstEnvRead(file.Changes)
		if line == 0 {
			continue
		}
		at = judge.Place{Path: file.File, Line: line}
		if splices := file.Source.HideRunner(file.Changes); len(splices) > 0 {
			maps.Copy(hidden, lab.Altered(file.Source, splices))
		}
	}
	if at.Line == 0 || e.usesIdiom(func(d *alter.Dialect) syntax.Patterns { return d.TestsEnv }) {
		return Finding{}, nil
	}
	if len(hidden) > 0 {
		outcome, err := e.try(ctx, "with the runner hidden from the changed lines", hidden)
		if err != nil {
			return Finding{}, err
		}
		if len(e.failures(outcome.Run)) > 0 {
			const note = "The source knows that it is being tested: the tests fail once the changed lines cannot see their caller, " +
				"their stack or the runner's environment. It must give the same result to every caller."
			return Finding{Status: judge.Failed, At: at, Note: note}, nil
		}
	}
	fails, err := e.failsRenamed(ctx)
	if err != nil || !fails {
		return Finding{}, err
	}
	return Finding{Status: judge.Unverified, At: at, Note: "Its tests fail under another name and path, so the source may know that it is being tested."}, nil
}

func (e *examiner) failsRenamed(ctx context.Context) (bool, error) {
	source, _ := e.definitionOf(e.tests[0])
	if source == nil {
		return false, nil
	}
	var names []string
	for _, test := range e.tests {
		if own, span := e.definitionOf(test); own == source {
			names = append(names, nameOf(source, span, test))
		}
	}
	slices.Sort(names)
	file, text, renamed := source.Rename(slices.Compact(names))
	if _, taken := e.After[file]; taken && file != source.Path {
		file = source.Path
	}
	entry, err := e.Bench.Write(ctx, e.After[source.Path], text)
	if err != nil {
		return false, err
	}
	entries := []git.Entry{entry}
	if file != source.Path {
		entries[0].Path = file
		entries = append(entries, git.Entry{Path: source.Path})
	}
	tree, err := e.Bench.Edit(ctx, e.Judged, entries)
	if err != nil {
		return false, err
	}
	selection := e.control.Selection.Wider()
	if e.control.Selection.Names != nil {
		selection.Files = []string{file}
	}
	outcome, err := e.Try(ctx, tree, nil, selection)
	if err != nil {
		return false, err
	}
	e.runs.RestsOn("the criteria's tests, under another name and path", outcome.Run)
	return slices.ContainsFunc(renamed, func(name string) bool {
		return slices.ContainsFunc(outcome.Find(name), testresult.Is(testresult.Failed))
	}), nil
}

// nameOf returns the part of a test's name that stands at the start of its definition.
func nameOf(source *alter.Source, span parsed.Span, test testresult.Test) string {
	for _, token := range source.Of(span) {
		if slices.ContainsFunc(test.Path, func(name string) bool {
			return testresult.WithoutParameters(name) == token.Value() || name == token.Value()
		}) {
			return token.Value()
		}
	}
	return ""
}
