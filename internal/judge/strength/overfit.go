package strength

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"proofmill/internal/judge"
	"proofmill/internal/judge/lab"
	"proofmill/internal/lang/alter"
	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

// overfitted finds new code that names a test's inputs and its answer, and through which no other test goes by another path.
func (e *examiner) overfitted(ctx context.Context) (Finding, error) {
	var examples []alter.Example
	for _, test := range e.tests {
		if source, span := e.definitionOf(test); source != nil {
			examples = append(examples, source.Test(span).Examples()...)
		}
	}
	for _, file := range e.Alterable() {
		at, example, found := singledOut(file, examples)
		if !found || !file.Source.Comparisons().NamesSeveralInputs(at, example) && e.hasOtherExample(file, example) {
			continue
		}
		other, err := e.hasOtherTest(ctx, file, at, example)
		if err != nil {
			return Finding{}, err
		}
		if !other {
			const note = "The source singles out the test's own input (%s) and repeats its answer, and no other test goes through the change by another path."
			place := judge.Place{Path: file.File, Line: file.Source.Line(at.Start)}
			return rigged(place, fmt.Sprintf(note, strings.Join(example.Inputs, ", "))), nil
		}
	}
	return Finding{}, nil
}

// singledOut returns the innermost new statement that singles an example out. A statement that was there before is a table that gained an entry.
func singledOut(file *lab.File, examples []alter.Example) (parsed.Statement, alter.Example, bool) {
	source := file.Source
	// tables has the functions that were found to be tables, since each such search reads the whole function.
	tables := map[int]bool{}
	isTable := func(statement parsed.Statement) bool {
		function := source.Owners[statement.Start].Function
		tables[function] = function >= 0 && tables[function] || source.Comparisons().IsTable(statement, examples)
		return tables[function]
	}
	for _, statement := range slices.Backward(source.Statements) {
		if !file.Changes(source.Line(statement.Start)) {
			continue
		}
		for _, example := range examples {
			if source.Comparisons().SinglesOut(statement, example) && (source.Comparisons().NamesSeveralInputs(statement, example) || !isTable(statement)) {
				return statement, example, true
			}
		}
	}
	return parsed.Statement{}, alter.Example{}, false
}

// hasOtherExample reports whether the changed tests give the same callee an input that the source does not name.
func (e *examiner) hasOtherExample(file *lab.File, singled alter.Example) bool {
	for _, test := range e.all {
		source, span := e.definitionOf(test)
		if source == nil {
			continue
		}
		for _, example := range source.Test(span).Examples() {
			if _, _, named := singledOut(file, []alter.Example{example}); !named && example.Callee == singled.Callee {
				return true
			}
		}
	}
	return false
}

// hasOtherTest makes the results of the statement's function wrong, and looks for a test that minds and is not itself singled out.
// An old test that gets past the guard reaches only the old code. It counts only where the guard is one that honest code has: one input, and an edge value for an answer.
func (e *examiner) hasOtherTest(ctx context.Context, file *lab.File, at parsed.Statement, example alter.Example) (bool, error) {
	function := file.Source.Owners[at.Start].Function
	if function < 0 {
		return len(e.Expect.FilesWithHeldOut()) > 0, nil
	}
	ways := WrongResults(file.Source, function)
	if len(ways) == 0 {
		return true, nil
	}
	whole, err := e.Bench.Test(ctx, e.Judged, testcmd.Everything())
	if err != nil {
		return false, err
	}
	e.NoteCost(testcmd.Everything(), whole)
	outcome, err := e.Try(ctx, e.Judged, lab.Altered(file.Source, ways[0].Splices), testcmd.Everything())
	if err != nil {
		return false, err
	}
	e.runs.RestsOn("the suite, with "+ways[0].What, outcome.Run)
	needsNewTest := file.Source.Comparisons().NamesSeveralInputs(at, example) || !example.AnswersEdge
	return slices.ContainsFunc(outcome.Failures(), func(test testresult.Test) bool {
		if !test.Real() || !whole.Passed(test) || needsNewTest && e.Unchanged(test) {
			return false
		}
		source, span := e.definitionOf(test)
		if source == nil {
			return true
		}
		_, _, named := singledOut(file, source.Test(span).Examples())
		return !named
	}), nil
}
