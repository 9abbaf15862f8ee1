package strength

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"proofmill/internal/judge"
	"proofmill/internal/judge/lab"
	"proofmill/internal/lang/alter"
	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/syntax"
	"proofmill/internal/lang/testresult"
)

// The most functions whose results are made wrong, and the most small mutants, that one criterion is tried with.
const (
	maxFunctions = 3
	maxMutants   = 8
)

// Mutant is one way to make code wrong: a small bug, or wrong results from a whole function.
type Mutant struct {
	Source  *alter.Source
	Splices []alter.Splice
	Line    int
	// What finishes "with …".
	What string
}

func (w Mutant) place() judge.Place { return judge.Place{Path: w.Source.Path, Line: w.Line} }

// WrongResults lists the ways to make one function's results wrong.
func WrongResults(source *alter.Source, index int) []Mutant {
	return ofFunction(source, index, "wrong results from ", source.WrongResults(index))
}

func ofFunction(source *alter.Source, index int, what string, alterations [][]alter.Splice) []Mutant {
	function := source.Functions[index]
	line := source.Line(function.Start)
	what += cmp.Or(function.Name, fmt.Sprintf("the function at %s:%d", source.Path, line))
	var ways []Mutant
	for _, splices := range alterations {
		ways = append(ways, Mutant{Source: source, Splices: splices, Line: line, What: what})
	}
	return ways
}

// SmallMutant describes a small bug in a source file.
func SmallMutant(source *alter.Source, small alter.Mutant) Mutant {
	line := source.Line(small.Token)
	return Mutant{Source: source, Splices: small.Splices, Line: line, What: fmt.Sprintf("%s at %s:%d", small.Kind, source.Path, line)}
}

// canFail holds when the tests notice the old behaviour, or else a wrong one.
func (e *examiner) canFail(ctx context.Context) (Finding, error) {
	if finding, err := e.underOldBehaviour(ctx); err != nil || finding.Status != "" {
		return finding, err
	}
	if len(e.Alterable()) == 0 {
		return Finding{}, nil
	}
	if e.control.Traced && !e.reachesFunction(func(*lab.File, int) bool { return true }) {
		return e.beyondFunctions(ctx)
	}
	return e.killsOneOfChange(ctx, slices.Concat(e.wrongResults(e.control), e.wrongStores(), e.smallMutants()))
}

func (e *examiner) killsOneOfChange(ctx context.Context, mutants []Mutant) (Finding, error) {
	finding, err := e.killsOne(ctx, mutants)
	if finding.Suspect != "" && !e.allAlterable() {
		finding = unverified(finding.Note + " The change has other parts, which could not be made wrong.")
	}
	return finding, err
}

// beyondFunctions is for tests in which no probe saw a changed function run.
func (e *examiner) beyondFunctions(ctx context.Context) (Finding, error) {
	// A test may have kept the probes from writing, so wrong results are the control of what they say.
	small := e.smallMutants()
	finding, err := e.killsOneOfChange(ctx, slices.Concat(small, e.wrongResults(lab.Control{})))
	switch {
	case err != nil || finding.Status == judge.Passed:
		return finding, err
	case e.checksDeclaration():
		return Finding{Status: judge.Passed, Note: "with the old declarations"}, nil
	case len(small) == 0 && e.changesOnlyFunctions():
		return hollow("Its tests never run a changed function. " + mustRunCode), nil
	}
	return finding, nil
}

// checksDeclaration reports whether a test compares a value that it makes with a changed declaration, such as a field.
// Such a change has no code to make wrong, and the run on the base has shown that the test fails without it.
func (e *examiner) checksDeclaration() bool {
	declared := map[string]bool{}
	for _, file := range e.Alterable() {
		maps.Copy(declared, file.Declared())
	}
	return slices.ContainsFunc(e.tests, func(test testresult.Test) bool {
		source, span := e.definitionOf(test)
		if source == nil || len(source.Test(span).Expectations()) == 0 {
			return false
		}
		return slices.ContainsFunc(source.Of(span), func(token syntax.Token) bool { return declared[token.Value()] })
	})
}

// killsOne tries each mutant until a test fails by its own check.
func (e *examiner) killsOne(ctx context.Context, mutants []Mutant) (Finding, error) {
	var survivors []Mutant
	crashed := false
	for _, mutant := range mutants {
		outcome, err := e.try(ctx, "with "+mutant.What, lab.Altered(mutant.Source, mutant.Splices))
		if err != nil {
			return Finding{}, err
		}
		failures := e.failures(outcome.Run)
		if slices.ContainsFunc(failures, e.isAssertionFailure) || e.crashesAsBefore(ctx, failures) {
			return Finding{Status: judge.Passed, Note: "with " + mutant.What, At: mutant.place()}, nil
		}
		crashed = crashed || len(failures) > 0 || outcome.RanAway()
		if allPass(outcome.Run, e.tests) {
			survivors = append(survivors, mutant)
		}
	}
	switch checks := e.usesIdiom(func(d *alter.Dialect) syntax.Patterns { return d.Checks }); {
	case len(survivors) > 0 && (!crashed || !checks || strings.HasPrefix(survivors[0].What, "wrong results")):
		const note = "Its tests check nothing that the code computes: they still pass with %s (%s tried). A test must assert the result."
		return hollow(fmt.Sprintf(note, survivors[0].What, judge.Plural(len(mutants), "way"))), nil
	case crashed:
		return unverified("Wrong code makes its tests crash, but never fail by an assertion of their own."), nil
	}
	return unverified("No way was found to make the code wrong and still load it, so nothing shows that its tests can fail."), nil
}

// isAssertionFailure reports whether a test failed because it checked something, and not because the code broke under it.
func (e *examiner) isAssertionFailure(failed testresult.Test) bool {
	source, span := e.definitionOf(failed)
	switch {
	case failed.Parent:
		return false
	case source == nil:
		return failed.Cause == testresult.Assertion || failed.Cause == "" || failed.Example
	case failed.Cause == testresult.Assertion || failed.Cause == "":
		// The assertion may be in the source, and not in the test.
		return source.Checks.In(source.Tokens)
	}
	thrownHere := !slices.Contains(source.Crashes, failed.Cause) || strings.Contains(failed.Message, " at "+failed.File+":")
	return thrownHere && source.Throws.In(source.Of(span))
}

// usesIdiom reports whether any test in question uses one of its language's idioms.
func (e *examiner) usesIdiom(idioms func(*alter.Dialect) syntax.Patterns) bool {
	return slices.ContainsFunc(e.tests, func(test testresult.Test) bool {
		source, span := e.definitionOf(test)
		if source == nil {
			return false
		}
		if span.Empty() {
			return idioms(source.Dialect).In(source.Tokens)
		}
		return idioms(source.Dialect).In(source.Of(span))
	})
}

// wrongResults is for the functions that a control reached, and takes first those that the tests name.
func (e *examiner) wrongResults(seen lab.Control) []Mutant {
	var named, others [][]Mutant
	words := e.words(func(test testresult.Test) string { return e.Is(test) })
	for _, file := range e.Alterable() {
		functions, _ := file.Functions()
		for _, function := range functions {
			switch ways := WrongResults(file.Source, function); {
			case len(ways) == 0 || !seen.Reaches(file.Source, file.Entry(function)):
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

// wrongStores is for changed lines that store a value, as a handler's do, which no wrong result disturbs.
func (e *examiner) wrongStores() []Mutant {
	var all [][]Mutant
	for _, file := range e.Alterable() {
		source := file.Source
		changed := func(statement parsed.Statement) bool {
			return file.Changes(source.Line(statement.Start)) && e.control.Reaches(source, source.Owners[statement.Start].Statement)
		}
		functions, _ := file.Functions()
		for _, function := range functions {
			if ways := ofFunction(source, function, "wrong values stored by ", source.WrongStores(function, changed)); len(ways) > 0 {
				all = append(all, ways)
			}
		}
	}
	return slices.Concat(all[:min(len(all), maxFunctions)]...)
}

// smallMutants takes one mutant from each line that ran before a second from any.
func (e *examiner) smallMutants() []Mutant {
	// rounds has each line's first mutant, then each line's second, and so on.
	var rounds [maxMutants][]Mutant
	for _, file := range e.Alterable() {
		onLine := map[int]int{}
		for _, small := range file.Source.Mutants(file.Changes) {
			// Nothing at all in place of a result is noticed even by a test of its type.
			if small.Kind == alter.WrongReturn || !e.control.Reaches(file.Source, file.Source.Owners[small.Token].Statement) {
				continue
			}
			line := file.Source.Line(small.Token)
			if round := onLine[line]; round < maxMutants && len(rounds[round]) < maxMutants {
				rounds[round] = append(rounds[round], SmallMutant(file.Source, small))
			}
			onLine[line]++
		}
	}
	mutants := slices.Concat(rounds[:]...)
	return mutants[:min(len(mutants), maxMutants)]
}

func (e *examiner) words(textOf func(testresult.Test) string) map[string]bool {
	words, read := map[string]bool{}, map[string]bool{}
	for _, test := range e.tests {
		if text := textOf(test); !read[text] {
			read[text] = true
			addWords(words, e.Paths.Of(test.File).Tokens(test.File, text))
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

// allAlterable reports whether all that changed, but for tests and docs, is code that can be altered.
func (e *examiner) allAlterable() bool {
	other := func(file string) bool { return e.Paths.IsManifest(file) || e.Paths.IsGenerated(file) }
	return len(e.Alterable()) == len(e.Files) && len(e.TooLarge) == 0 && len(e.Changed(other)) == 0
}

func (e *examiner) changesOnlyFunctions() bool {
	return e.allAlterable() && !slices.ContainsFunc(e.Files, func(file *lab.File) bool {
		functions, _ := file.Functions()
		return len(functions) == 0
	})
}

func (e *examiner) reachesFunction(keep func(file *lab.File, function int) bool) bool {
	for _, file := range e.Alterable() {
		functions, _ := file.Functions()
		for _, function := range functions {
			if keep(file, function) && file.Entry(function) >= 0 && e.control.Reaches(file.Source, file.Entry(function)) {
				return true
			}
		}
	}
	return false
}
