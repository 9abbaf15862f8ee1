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
	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/syntax"
	"proofmill/internal/lang/testresult"
)

// throwback is the base's behaviour with the change's new names, and with the change's text in comments.
// A test that fails on it was not red merely because a name or some text was missing.
type throwback struct {
	entries []git.Entry
	// keeps is set when some of the change stays in it, and reverts when some does not.
	keeps, reverts bool
	// outside is set when what is taken back is not all inside functions.
	outside bool
}

// underOldBehaviour has no finding where it leaves the question open.
func (q *inquiry) underOldBehaviour(ctx context.Context) (Finding, error) {
	names := q.newNames()
	back, err := q.throwback(ctx, names)
	if err != nil || !back.reverts {
		return Finding{}, err
	}
	tree, err := q.RedTree(ctx)
	if err == nil {
		tree, err = q.Bench.Edit(ctx, tree, back.entries)
	}
	if err != nil {
		return Finding{}, err
	}
	outcome, err := q.runThrowback(ctx, tree)
	if err != nil {
		return Finding{}, err
	}
	q.runs.RestsOn("the criteria's tests, on the old code with the new names", outcome.Run)
	if allPass(outcome.Run, q.tests) && !back.keeps && len(q.TooLarge) == 0 {
		return hollow("Its tests read the source's text: they pass on the old code once the new code stands there in comments. " +
			"A test must run the code, and check what it does."), nil
	}
	failures := testresult.Filter(q.failures(outcome.Run), func(test testresult.Test) bool { return !test.Parent && !mentions(test.Headline(), names) })
	// What will not build against the old types, or hangs or ends the process with the old code, notices that too.
	// But it says nothing of functions that are all new, as those of a trait may be with no new name.
	cannotRun := len(names) == 0 && !allPass(outcome.Run, q.tests) && len(q.failures(outcome.Run)) == 0
	noticed := len(failures) > 0 || cannotRun && (q.reachesRevised() || len(q.wrongResults()) == 0)
	readsCode := q.says(func(d *alter.Dialect) syntax.Patterns { return d.ReadsCode }) && len(q.wrongResults()) > 0
	if !noticed || readsCode || !back.outside && !q.reachesRevised() {
		return Finding{}, nil
	}
	return Finding{Status: judge.Passed, Note: "with the old behaviour under the new names"}, nil
}

// runThrowback needs a checkout of its own where the base has other dependencies.
func (q *inquiry) runThrowback(ctx context.Context, tree string) (lab.Outcome, error) {
	if len(q.Changed(q.Paths.IsManifest)) == 0 {
		return q.Try(ctx, tree, nil, q.control.Selection)
	}
	run, err := q.Bench.Test(ctx, tree, q.control.Selection)
	return lab.Outcome{Run: run}, err
}

func mentions(message string, names map[string]bool) bool {
	return slices.ContainsFunc(strings.FieldsFunc(message, syntax.IsNotWordPart), func(word string) bool { return names[word] })
}

// newNames are those that the change declares or exports, and that the tests' files use.
func (q *inquiry) newNames() map[string]bool {
	all := *q
	all.tests = q.all
	used := all.words(func(test testresult.Test) string { return q.testsText(test.File) })
	old, oldFunctions, now := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, file := range q.Alterable() {
		code := file.Before
		if q.Paths.MayInline(file.File) {
			code = q.Paths.Graft(file.File, code, "")
		}
		before := file.Source.Read(file.File, code, 0)
		addWords(old, before.Tokens)
		for _, function := range before.Functions {
			oldFunctions[function.Name] = true
		}
	}
	for _, file := range q.Alterable() {
		source := file.Source
		for i, token := range source.Tokens {
			if token.Kind == syntax.Word && file.Changes(token.Line) && used[token.Text] && !old[token.Text] && isOffered(source, i) {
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

// isOffered is false of a word in a function's body, which nothing outside can name unless it is a member that is set there,
// and of one that is declared elsewhere.
func isOffered(source *alter.Source, token int) bool {
	function := source.Owners[token].Function
	return function < 0 && !source.IsInherited(token) || function >= 0 && (token < source.Functions[function].Body || source.Tokens.Is(token-1, ".") && source.Tokens.Is(token+1, "="))
}

// testsText leaves out the code of a file that holds both.
func (q *inquiry) testsText(file string) string {
	text := q.Text(q.After[file])
	if !q.Paths.MayInline(file) {
		return text
	}
	var tests strings.Builder
	for _, test := range q.Paths.InlineTests(file, text) {
		tests.WriteString(test.Gist + "\n")
	}
	return tests.String()
}

func (q *inquiry) throwback(ctx context.Context, names map[string]bool) (throwback, error) {
	back := throwback{outside: !q.seesAll(), reverts: !q.seesAll()}
	for _, file := range q.Alterable() {
		source := file.Source
		reverted := withoutNames(file.Hunks, source.Tokens, names)
		_, outside := file.Functions()
		back.keeps = back.keeps || len(reverted) < len(file.Hunks)
		back.reverts = back.reverts || len(reverted) > 0
		back.outside = back.outside || outside && len(reverted) > 0 && !file.Added
		if file.Added && len(reverted) > 0 {
			continue
		}
		text := file.Without(reverted...)
		if q.Paths.MayInline(file.File) {
			text = q.Paths.Graft(file.File, text, file.After)
		}
		entry, err := q.Bench.Write(ctx, q.After[file.File], text+source.Commented(file.After))
		if err != nil {
			return back, err
		}
		back.entries = append(back.entries, entry)
	}
	return back, nil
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
func (q *inquiry) reachesRevised() bool {
	return q.reachesFunction(func(file *lab.File, index int) bool {
		source := file.Source
		named := slices.DeleteFunc(slices.Clone(source.Functions), func(r parsed.Function) bool { return !r.Holds(source.Functions[index].Start) })
		before := source.Read(file.File, file.Before, 0)
		return slices.ContainsFunc(named, func(r parsed.Function) bool {
			return !file.Changes(source.Line(r.Start)) || r.Name != "" && slices.ContainsFunc(before.Functions, func(old parsed.Function) bool { return old.Name == r.Name })
		})
	})
}

// crashesAsBefore reports whether a fault brings back the very crash that the change mends.
func (q *inquiry) crashesAsBefore(ctx context.Context, failures []testresult.Test) bool {
	red, err := suite.Red.Of(ctx, q.Pass)
	return err == nil && slices.ContainsFunc(failures, func(failed testresult.Test) bool {
		before, _ := red.Of(failed.Name()).Get(failed)
		return before.Status == testresult.Failed && !failed.Parent && slices.Equal(before.Steady(), failed.Steady())
	}) && q.reachesRevised()
}
