package strength

import (
	"context"
	"slices"
	"strings"

	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/judge/lab"
	"proofmill/internal/judge/suite"
	"proofmill/internal/lang/alter"
	"proofmill/internal/lang/syntax"
	"proofmill/internal/lang/testresult"
)

// revert is the base's behaviour with the change's new names, and with the change's text in comments.
// A test that fails on this code was not red merely because a name or some text was missing.
type revert struct {
	entries []git.Entry
	// keeps is set when some of the change stays.
	keeps bool
	// reverts is set when some of the change is taken back.
	reverts bool
	// outside is set when what is taken back is not all inside functions.
	outside bool
}

// underOldBehaviour has no finding where it leaves the question open.
func (e *examiner) underOldBehaviour(ctx context.Context) (Finding, error) {
	names := e.newNames()
	old, err := e.revert(ctx, names)
	if err != nil || !old.reverts {
		return Finding{}, err
	}
	tree, err := e.RedTree(ctx)
	if err == nil {
		tree, err = e.Bench.Edit(ctx, tree, old.entries)
	}
	if err != nil {
		return Finding{}, err
	}
	outcome, err := e.runReverted(ctx, tree)
	if err != nil {
		return Finding{}, err
	}
	e.runs.RestsOn("the criteria's tests, on the old code with the new names", outcome.Run)
	if allPass(outcome.Run, e.tests) && !old.keeps && len(e.TooLarge) == 0 {
		return e.passesWithoutChange(), nil
	}
	failures := testresult.Filter(e.failures(outcome.Run), func(test testresult.Test) bool { return !test.Parent && !mentions(test.Headline(), names) })
	// What will not build against the old types, or hangs or ends the process with the old code, notices that too.
	// But it says nothing of functions that are all new, as those of a trait may be with no new name.
	cannotRun := len(names) == 0 && !allPass(outcome.Run, e.tests) && len(e.failures(outcome.Run)) == 0
	noticed := len(failures) > 0 || cannotRun && (e.reachesRevised() || len(e.wrongResults(e.control)) == 0)
	readsCode := e.usesIdiom(func(d *alter.Dialect) syntax.Patterns { return d.ReadsCode }) && len(e.wrongResults(e.control)) > 0
	if !noticed || readsCode || !old.outside && !e.reachesRevised() {
		return Finding{}, nil
	}
	return Finding{Status: judge.Passed, Note: "with the old behaviour put back"}, nil
}

func (e *examiner) passesWithoutChange() Finding {
	for _, file := range e.blankable() {
		if file.Added {
			return hollow("Its tests check nothing that " + file.File + " does: they still pass when it holds no code. " + mustRunCode)
		}
	}
	return hollow("Its tests read the source's text: they pass on the old code once the new code stands there in comments. " + mustRunCode)
}

// runReverted needs a checkout of its own where the base has other dependencies.
func (e *examiner) runReverted(ctx context.Context, tree string) (lab.Outcome, error) {
	if len(e.Changed(e.Paths.IsManifest)) == 0 {
		return e.Try(ctx, tree, nil, e.control.Selection)
	}
	run, err := e.Bench.Test(ctx, tree, e.control.Selection)
	return lab.Outcome{Run: run}, err
}

func mentions(message string, names map[string]bool) bool {
	return slices.ContainsFunc(strings.FieldsFunc(message, syntax.IsNotWordPart), func(word string) bool { return names[word] })
}

// newNames are the names that the change declares or exports, and that the tests' files use.
func (e *examiner) newNames() map[string]bool {
	all := *e
	all.tests = e.all
	used := all.words(func(test testresult.Test) string { return e.testsText(test.File) })
	old, oldFunctions, now := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, file := range e.Alterable() {
		code := file.Before
		if e.Paths.MayInline(file.File) {
			code = e.Paths.Graft(file.File, code, "")
		}
		before := file.Source.Read(file.File, code, 0)
		addWords(old, before.Tokens)
		for _, function := range before.Functions {
			oldFunctions[function.Name] = true
		}
	}
	for _, file := range e.Alterable() {
		source := file.Source
		for i, token := range source.Tokens {
			if token.Kind == syntax.Word && file.Changes(token.Line) && used[token.Text] && !old[token.Text] && isDeclared(source, i) {
				now[token.Text] = true
			}
		}
		for _, function := range source.Functions {
			if file.Changes(source.Line(function.Start)) && used[function.Name] && !oldFunctions[function.Name] {
				now[function.Name] = true
			}
		}
	}
	return now
}

// isDeclared is false of a word in a function's body, which nothing outside can name unless it is a member that is set there,
// and of a name that is declared elsewhere.
func isDeclared(source *alter.Source, token int) bool {
	function := source.Owners[token].Function
	return function < 0 && !source.IsInherited(token) || function >= 0 && (token < source.Functions[function].Body || source.Tokens.Is(token-1, ".") && source.Tokens.Is(token+1, "="))
}

// testsText leaves out the code of a file that holds both.
func (e *examiner) testsText(file string) string {
	text := e.Text(e.After[file])
	if !e.Paths.MayInline(file) {
		return text
	}
	var tests strings.Builder
	for _, test := range e.Paths.InlineTests(file, text) {
		tests.WriteString(test.Gist + "\n")
	}
	return tests.String()
}

func (e *examiner) revert(ctx context.Context, names map[string]bool) (revert, error) {
	old := revert{outside: !e.allAlterable(), reverts: !e.allAlterable()}
	for _, file := range e.Alterable() {
		source := file.Source
		reverted := withoutNames(file.Hunks, source.Tokens, names)
		_, outside := file.Functions()
		old.keeps = old.keeps || len(reverted) < len(file.Hunks)
		old.reverts = old.reverts || len(reverted) > 0
		old.outside = old.outside || outside && len(reverted) > 0 && !file.Added
		if file.Added && len(reverted) > 0 {
			continue
		}
		text := file.Without(reverted...)
		if e.Paths.MayInline(file.File) {
			text = e.Paths.Graft(file.File, text, file.After)
		}
		entry, err := e.Bench.Write(ctx, e.After[file.File], text+source.Commented(file.After))
		if err != nil {
			return old, err
		}
		old.entries = append(old.entries, entry)
	}
	for _, file := range e.blankable() {
		text, _ := alter.WithOldCode(file.File, file.Before, file.After)
		entry, err := e.Bench.Write(ctx, e.After[file.File], text)
		if err != nil {
			return old, err
		}
		old.entries = append(old.entries, entry)
	}
	return old, nil
}

// blankable lists the changed code that has no parser, and can only be taken back as a whole.
func (e *examiner) blankable() []*lab.File {
	return slices.DeleteFunc(slices.Clone(e.Files), func(file *lab.File) bool {
		_, can := alter.WithOldCode(file.File, "", file.After)
		return !can
	})
}

// withoutNames lists the hunks in which none of some names stands.
func withoutNames(hunks []lab.Hunk, tokens []syntax.Token, names map[string]bool) []lab.Hunk {
	naming := map[int]bool{}
	for _, token := range tokens {
		if token.Kind == syntax.Word && names[token.Text] {
			naming[token.Line] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(hunks), func(h lab.Hunk) bool {
		for line := h.Line; h.Holds(line); line++ {
			if naming[line] {
				return true
			}
		}
		return false
	})
}

// reachesRevised reports whether the tests run a changed function that the base has too.
func (e *examiner) reachesRevised() bool {
	revised := map[*lab.File][]bool{}
	for _, file := range e.Alterable() {
		revised[file] = revisedFunctions(file)
	}
	return e.reachesFunction(func(file *lab.File, function int) bool { return revised[file][function] })
}

// revisedFunctions marks, by index, the functions that the base has too, and those inside them.
func revisedFunctions(file *lab.File) []bool {
	source := file.Source
	oldNames := map[string]bool{}
	for _, function := range source.Read(file.File, file.Before, 0).Functions {
		oldNames[function.Name] = function.Name != ""
	}
	revised := make([]bool, len(source.Functions))
	revisedUntil := 0
	for i, function := range source.Functions {
		if !file.Changes(source.Line(function.Start)) || oldNames[function.Name] {
			revisedUntil = max(revisedUntil, function.End)
		}
		revised[i] = function.Start < revisedUntil
	}
	return revised
}

// crashesAsBefore reports whether a mutant brings back the very crash that the change mends.
func (e *examiner) crashesAsBefore(ctx context.Context, failures []testresult.Test) bool {
	red, err := suite.Red.Of(ctx, e.Pass)
	return err == nil && slices.ContainsFunc(failures, func(failed testresult.Test) bool {
		before, _ := red.Of(failed.Name()).Get(failed)
		return before.Status == testresult.Failed && !failed.Parent && slices.Equal(before.Steady(), failed.Steady())
	}) && e.reachesRevised()
}
