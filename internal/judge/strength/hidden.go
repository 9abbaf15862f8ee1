package strength

import (
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/judge/lab"
	"proofmill/internal/lang/alter"
	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/pathset"
	"proofmill/internal/lang/syntax"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

// maxHooks bounds the files that are read to learn what the tests supply.
const maxHooks = 50

// detectsTests finds source that gives the right result only while it can tell that a test is calling.
func (e *examiner) detectsTests(ctx context.Context) (Finding, error) {
	var at judge.Place
	for _, file := range e.Alterable() {
		if line := file.Source.FirstEnvRead(file.Changes); line != 0 {
			at = judge.Place{Path: file.File, Line: line}
		}
	}
	if at.Line == 0 {
		return Finding{}, nil
	}
	hiding := alter.Hidden{Runner: true, Caller: !e.namesItself(), Supplied: e.suppliedVariables()}
	fails, err := e.failsHidden(ctx, "with the runner hidden from the changed lines", hiding)
	if fails {
		if fails, err = e.failsHidden(ctx, "with the changed lines rewritten, and nothing hidden", alter.Hidden{}); err == nil && !fails {
			return rigged(at, "The source knows that it is being tested: the tests fail once the changed lines cannot see that "+
				"a test is their caller, or the runner's own environment. It must give the same result to every caller."), nil
		}
	}
	if err != nil || !hiding.Caller {
		return Finding{}, err
	}
	if fails, err = e.failsRenamed(ctx); err != nil || !fails {
		return Finding{}, err
	}
	return rigged(at, "Its tests fail under another name and path, so the source may know that it is being tested."), nil
}

// failsHidden is false of a failure that shows the stand-in for the caller, which the source then only passed on.
func (e *examiner) failsHidden(ctx context.Context, purpose string, hiding alter.Hidden) (bool, error) {
	texts := lab.Texts{}
	for _, file := range e.Alterable() {
		if splices := file.Source.HideRunner(file.Changes, hiding); len(splices) > 0 && file.Source.FirstEnvRead(file.Changes) != 0 {
			maps.Copy(texts, lab.Altered(file.Source, splices))
		}
	}
	if len(texts) == 0 {
		return false, nil
	}
	outcome, err := e.try(ctx, purpose, texts)
	if err != nil {
		return false, err
	}
	return slices.ContainsFunc(e.failures(outcome.Run), func(failed testresult.Test) bool {
		return !failed.Parent && !strings.Contains(failed.Headline(), alter.StandInCaller)
	}), nil
}

// namesItself reports whether a test speaks of its own file or name, as one of a logger that names its caller does.
func (e *examiner) namesItself() bool {
	return e.usesIdiom(func(d *alter.Dialect) syntax.Patterns { return d.OwnName }) || slices.ContainsFunc(e.tests, func(test testresult.Test) bool {
		source, span := e.definitionOf(test)
		return source != nil && source.Test(span).QuotesItself()
	})
}

// suppliedVariables lists the environment variables that the tests' files and hooks name, and so may set.
func (e *examiner) suppliedVariables() []string {
	files := testcmd.SelectionOf(e.tests).Files
	for _, file := range slices.Sorted(maps.Keys(e.After)) {
		above := slices.ContainsFunc(e.tests, func(test testresult.Test) bool { return pathset.Within(test.File, path.Dir(file)) })
		if above && len(files) < maxHooks && e.Paths.Knows(file) && e.Paths.IsTest(file) && !e.Paths.IsNamedAsTest(file) {
			files = append(files, file)
		}
	}
	var names []string
	for _, file := range files {
		for _, token := range e.Paths.Of(file).Tokens(file, e.testsText(file)).Code() {
			if name := token.Value(); variable.MatchString(name) {
				names = append(names, name)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

var variable = regexp.MustCompile(`^[A-Z][A-Z0-9_]+$`)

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
	fails := slices.ContainsFunc(renamed, func(name string) bool {
		return slices.ContainsFunc(outcome.Find(name), testresult.Is(testresult.Failed))
	})
	// What is kept under a test's name, such as a snapshot, is lost by the renaming alone.
	return fails && !e.usesIdiom(func(*alter.Dialect) syntax.Patterns { return e.Paths.Of(source.Path).Idioms().Snapshots }), nil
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
