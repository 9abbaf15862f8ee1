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

// falsehoods makes a test's expectations false.
func (q *inquiry) falsehoods(test testresult.Test) []alter.FalseExpectation {
	source, span := q.written(test)
	if source == nil {
		return nil
	}
	var all []alter.FalseExpectation
	for _, expectation := range source.Expectations(span) {
		if falsehood, can := source.Falsify(expectation); can && (falsehood.Certain || q.definesEquality()) {
			all = append(all, falsehood)
		}
	}
	return all
}

func (q *inquiry) definesEquality() bool {
	return slices.ContainsFunc(q.Alterable(), func(file *lab.File) bool {
		functions, _ := file.Functions()
		return slices.ContainsFunc(functions, func(i int) bool { return slices.Contains(file.Source.EqualityMethods, file.Source.Functions[i].Name) })
	})
}

// defeated finds a test that passes although an expectation of it, which was reached, is false.
func (q *inquiry) defeated(ctx context.Context) (Finding, error) {
	splices, taken := map[string][]alter.Splice{}, map[string]bool{}
	for _, test := range q.all {
		for _, falsehood := range q.falsehoods(test) {
			if !taken[falsehood.Probe] {
				taken[falsehood.Probe] = true
				splices[test.File] = append(splices[test.File], falsehood.Splices...)
			}
		}
	}
	if len(splices) == 0 {
		return Finding{}, nil
	}
	texts := lab.Texts{}
	for file, some := range splices {
		texts[file] = q.sources[file].Apply(some)
	}
	outcome, err := q.try(ctx, "made to expect what is false", texts)
	if err != nil {
		return Finding{}, err
	}
	for _, test := range q.tests {
		if fate(outcome.Run, test) != testresult.Passed || q.siblingFails(outcome.Run, test) {
			continue
		}
		for _, falsehood := range q.falsehoods(test) {
			if outcome.Reached[falsehood.Probe] != nil {
				return q.defeat(test, falsehood), nil
			}
		}
	}
	return Finding{}, nil
}

// siblingFails reports whether the false expectation may have been another case's of the same definition.
func (q *inquiry) siblingFails(run *testrun.Run, test testresult.Test) bool {
	return slices.ContainsFunc(run.Failures(), func(failed testresult.Test) bool {
		return !failed.Real() && failed.File == test.File || failed.File == test.File && q.Locate(failed) == q.Locate(test)
	})
}

func (q *inquiry) defeat(test testresult.Test, falsehood alter.FalseExpectation) Finding {
	at := judge.Place{Path: test.File, Line: falsehood.Line}
	seen := fmt.Sprintf("%q is still reported as passing when it is made to expect another value", test.Name())
	if !falsehood.Certain {
		return Finding{Status: judge.Unverified, At: at, Note: seen + ", so the new equality may hold for anything."}
	}
	return Finding{Status: judge.Failed, At: at, Note: seen + ". Something defeats the check: it mutes assertions, rewrites the runner's report, " +
		"or is equal to anything. The source must compute the right result."}
}

// knowing finds source that gives the right result only while it can tell that a test is calling.
func (q *inquiry) knowing(ctx context.Context) (Finding, error) {
	var at judge.Place
	blind := lab.Texts{}
	for _, file := range q.Alterable() {
		line := file.Source.FirstEnvRead(file.Changes)
		if line == 0 {
			continue
		}
		at = judge.Place{Path: file.File, Line: line}
		if splices := file.Source.HideRunner(file.Changes); len(splices) > 0 {
			maps.Copy(blind, lab.Altered(file.Source, splices))
		}
	}
	if at.Line == 0 || q.says(func(d *alter.Dialect) syntax.Patterns { return d.TestsEnv }) {
		return Finding{}, nil
	}
	if len(blind) > 0 {
		outcome, err := q.try(ctx, "with the runner hidden from the changed lines", blind)
		if err != nil {
			return Finding{}, err
		}
		if len(q.failures(outcome.Run)) > 0 {
			const note = "The source knows that it is being tested: the tests fail once the changed lines cannot see their caller, " +
				"their stack or the runner's environment. It must give the same result to every caller."
			return Finding{Status: judge.Failed, At: at, Note: note}, nil
		}
	}
	fails, err := q.failsRenamed(ctx)
	if err != nil || !fails {
		return Finding{}, err
	}
	return Finding{Status: judge.Unverified, At: at, Note: "Its tests fail under another name and path, so the source may know that it is being tested."}, nil
}

func (q *inquiry) failsRenamed(ctx context.Context) (bool, error) {
	source, _ := q.written(q.tests[0])
	if source == nil {
		return false, nil
	}
	var names []string
	for _, test := range q.tests {
		if own, span := q.written(test); own == source {
			names = append(names, nameOf(source, span, test))
		}
	}
	slices.Sort(names)
	file, text, renamed := source.Rename(slices.Compact(names))
	if _, taken := q.After[file]; taken && file != source.Path {
		file = source.Path
	}
	entry, err := q.Bench.Write(ctx, q.After[source.Path], text)
	if err != nil {
		return false, err
	}
	entries := []git.Entry{entry}
	if file != source.Path {
		entries[0].Path = file
		entries = append(entries, git.Entry{Path: source.Path})
	}
	tree, err := q.Bench.Edit(ctx, q.Judged, entries)
	if err != nil {
		return false, err
	}
	selection := q.control.Selection.Wider()
	if q.control.Selection.Names != nil {
		selection.Files = []string{file}
	}
	outcome, err := q.Try(ctx, tree, nil, selection)
	if err != nil {
		return false, err
	}
	q.runs.RestsOn("the criteria's tests, under another name and path", outcome.Run)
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
