package strength

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"proofmill/internal/judge"
	"proofmill/internal/judge/lab"
	"proofmill/internal/lang/alter"
	"proofmill/internal/lang/syntax"
	"proofmill/internal/lang/testresult"
)

// The most functions whose results are made wrong, and the most small faults, that one criterion is tried with.
const (
	maxFunctions = 3
	maxFaults    = 8
)

// Wrong is one way to make code wrong.
type Wrong struct {
	Source  *alter.Source
	Splices []alter.Splice
	Line    int
	// What finishes "with …".
	What string
}

func (w Wrong) place() judge.Place { return judge.Place{Path: w.Source.Path, Line: w.Line} }

// WrongResults lists the ways to make one function's results wrong.
func WrongResults(source *alter.Source, index int) []Wrong {
	function := source.Functions[index]
	line := source.Line(function.Start)
	what := "wrong results from " + cmp.Or(function.Name, fmt.Sprintf("the function at %s:%d", source.Path, line))
	var ways []Wrong
	for _, splices := range source.WrongResults(index) {
		ways = append(ways, Wrong{Source: source, Splices: splices, Line: line, What: what})
	}
	return ways
}

// SmallFault is a fault as a Wrong.
func SmallFault(source *alter.Source, fault alter.Mutant) Wrong {
	line := source.Line(fault.Token)
	return Wrong{Source: source, Splices: fault.Splices, Line: line, What: fmt.Sprintf("%s at %s:%d", fault.Kind, source.Path, line)}
}

// canFail holds when the tests notice the old behaviour, or else a wrong one.
func (q *inquiry) canFail(ctx context.Context) (Finding, error) {
	if finding, err := q.underOldBehaviour(ctx); err != nil || finding.Status != "" {
		return finding, err
	}
	wrongs := slices.Concat(q.wrongResults(), q.smallFaults())
	if len(wrongs) == 0 && q.control.Traced && q.changesOnlyFunctions() && !q.reachesFunction(func(*lab.File, int) bool { return true }) {
		return hollow("Its tests never run a changed function. A test must call the code, and check what it does."), nil
	}
	finding, err := q.catches(ctx, wrongs)
	if finding.Hollow && !q.seesAll() {
		finding = unsure(finding.Note + " The change has other parts, which could not be made wrong.")
	}
	return finding, err
}

// catches tries each wrong until a test fails by its own check.
func (q *inquiry) catches(ctx context.Context, wrongs []Wrong) (Finding, error) {
	var unnoticed []Wrong
	crashed := false
	for _, wrong := range wrongs {
		outcome, err := q.try(ctx, "with "+wrong.What, lab.Altered(wrong.Source, wrong.Splices))
		if err != nil {
			return Finding{}, err
		}
		failures := q.failures(outcome.Run)
		if slices.ContainsFunc(failures, q.isOwn) || q.crashesAsBefore(ctx, failures) {
			return Finding{Status: judge.Passed, Note: "with " + wrong.What, At: wrong.place()}, nil
		}
		crashed = crashed || len(failures) > 0 || outcome.RanAway()
		if allPass(outcome.Run, q.tests) {
			unnoticed = append(unnoticed, wrong)
		}
	}
	switch checks := q.says(func(d *alter.Dialect) syntax.Patterns { return d.Checks }); {
	case len(unnoticed) > 0 && (!crashed || !checks || strings.HasPrefix(unnoticed[0].What, "wrong results")):
		const note = "Its tests check nothing that the code computes: they still pass with %s (%s tried). A test must assert the result."
		return hollow(fmt.Sprintf(note, unnoticed[0].What, judge.Plural(len(wrongs), "way"))), nil
	case crashed:
		return unsure("Wrong code makes its tests crash, but never fail by an assertion of their own."), nil
	}
	return unsure("No way was found to make the code wrong and still load it, so nothing shows that its tests can fail."), nil
}

// isOwn reports whether a test failed because it checked something, and not because the code broke under it.
func (q *inquiry) isOwn(failed testresult.Test) bool {
	source, span := q.written(failed)
	switch {
	case failed.Parent:
		return false
	case source == nil:
		return failed.Cause == testresult.Assertion || failed.Cause == "" || failed.Example
	case failed.Cause == testresult.Assertion || failed.Cause == "":
		// The assertion may be one of the source's.
		return source.Checks.In(source.Tokens)
	}
	thrownHere := !slices.Contains(source.Crashes, failed.Cause) || strings.Contains(failed.Message, " at "+failed.File+":")
	return thrownHere && source.Throws.In(source.Of(span))
}

// says reports whether any test in question uses one of its language's idioms.
func (q *inquiry) says(idioms func(*alter.Dialect) syntax.Patterns) bool {
	return slices.ContainsFunc(q.tests, func(test testresult.Test) bool {
		source, span := q.written(test)
		if source == nil {
			return false
		}
		if span.Empty() {
			return idioms(source.Dialect).In(source.Tokens)
		}
		return idioms(source.Dialect).In(source.Of(span))
	})
}

// wrongResults takes first the functions that the tests name.
func (q *inquiry) wrongResults() []Wrong {
	var named, others [][]Wrong
	words := q.words(func(test testresult.Test) string { return q.Is(test) })
	for _, file := range q.Alterable() {
		functions, _ := file.Functions()
		for _, function := range functions {
			switch ways := WrongResults(file.Source, function); {
			case len(ways) == 0 || !q.control.Reaches(file.Source, file.Entry(function)):
			case words[file.Source.Functions[function].Name]:
				named = append(named, ways)
			default:
				others = append(others, ways)
			}
		}
	}
	all := slices.Concat(named, others)
	return slices.Concat(all[:min(len(all), maxFunctions)]...)
}

// smallFaults takes one from each line that ran before a second from any.
func (q *inquiry) smallFaults() []Wrong {
	var wrongs []Wrong
	turn := map[*alter.Splice]int{}
	for _, file := range q.Alterable() {
		onLine := map[int]int{}
		for _, fault := range file.Source.Mutants(file.Changes) {
			// Nothing at all in place of a result is noticed even by a test of its type.
			if fault.Kind == alter.WrongReturn || !q.control.Reaches(file.Source, file.Source.Owners[fault.Token].Statement) {
				continue
			}
			wrong := SmallFault(file.Source, fault)
			turn[&wrong.Splices[0]] = onLine[wrong.Line]
			onLine[wrong.Line]++
			wrongs = append(wrongs, wrong)
		}
	}
	slices.SortStableFunc(wrongs, func(a, b Wrong) int { return turn[&a.Splices[0]] - turn[&b.Splices[0]] })
	return wrongs[:min(len(wrongs), maxFaults)]
}

func (q *inquiry) words(textOf func(testresult.Test) string) map[string]bool {
	words, read := map[string]bool{}, map[string]bool{}
	for _, test := range q.tests {
		if text := textOf(test); !read[text] {
			read[text] = true
			addWords(words, q.Paths.Of(test.File).Tokens(test.File, text))
		}
	}
	return words
}

func addWords(words map[string]bool, tokens syntax.Tokens) {
	for _, token := range tokens {
		if token.Kind == syntax.Word {
			words[token.Text] = true
		}
	}
}

// seesAll reports whether all that changed, but for tests and docs, is code that can be altered.
func (q *inquiry) seesAll() bool {
	other := func(file string) bool { return q.Paths.IsManifest(file) || q.Paths.IsGenerated(file) }
	return len(q.Alterable()) == len(q.Files) && len(q.TooLarge) == 0 && len(q.Changed(other)) == 0
}

func (q *inquiry) changesOnlyFunctions() bool {
	return q.seesAll() && !slices.ContainsFunc(q.Files, func(file *lab.File) bool {
		functions, _ := file.Functions()
		return len(functions) == 0
	})
}

func (q *inquiry) reachesFunction(keep func(file *lab.File, function int) bool) bool {
	for _, file := range q.Alterable() {
		functions, _ := file.Functions()
		for _, function := range functions {
			if keep(file, function) && file.Entry(function) >= 0 && q.control.Reaches(file.Source, file.Entry(function)) {
				return true
			}
		}
	}
	return false
}
