package lineage

import (
	"context"
	"path"
	"slices"

	"proofmill/internal/judge"
	"proofmill/internal/judge/suite"
	"proofmill/internal/lang"
	"proofmill/internal/lang/testresult"
)

// Lineage is what became of the tests that passed on the base.
type Lineage struct {
	// Successors maps each old test's ID to that test in the head. A test that is gone has no entry.
	Successors map[string]testresult.Test
	// Vanished are the tests that are gone, though no deletion was declared.
	Vanished []testresult.Test
}

// Traced follows the base's passing tests into the change. It needs the whole suite to have run on the change.
var Traced = judge.NewFact(trace)

// tracer holds the head's tests: all of them by function, and the new ones by name and by file.
type tracer struct {
	*suite.Comparison
	permitted      Permissions
	byFunction     map[string]testresult.Test
	byName, byFile map[string][]testresult.Test
	// byShape is by file and by name without its numbers.
	byShape map[[2]string][]testresult.Test
	// grown are the functions that have a new case.
	grown map[string]bool
}

func trace(ctx context.Context, pass *judge.Pass) (Lineage, error) {
	t, err := newTracer(ctx, pass)
	if err != nil {
		return Lineage{}, err
	}
	l := Lineage{Successors: map[string]testresult.Test{}}
	for _, test := range Guarded(t.Suite) {
		successor, found, err := t.successorOf(ctx, test)
		switch {
		case err != nil:
			return Lineage{}, err
		case found:
			l.Successors[test.ID()] = successor
		case !t.permitted.Allows(test, judge.Delete):
			l.Vanished = append(l.Vanished, test)
		}
	}
	err = t.traceUnsteadyNames(ctx, &l)
	return l, err
}

func newTracer(ctx context.Context, pass *judge.Pass) (*tracer, error) {
	o, err := suite.Run(ctx, pass)
	if err != nil {
		return nil, err
	}
	t := &tracer{
		Comparison: o, grown: map[string]bool{}, byShape: map[[2]string][]testresult.Test{},
		byFunction: map[string]testresult.Test{}, byName: map[string][]testresult.Test{}, byFile: map[string][]testresult.Test{},
	}
	for _, test := range o.OnHead.Tests {
		if worst, seen := t.byFunction[test.Function()]; !seen || test.Status > worst.Status {
			t.byFunction[test.Function()] = test
		}
		if _, existed := o.OnBase.Get(test); !existed && test.Real() {
			t.byName[test.Name()] = append(t.byName[test.Name()], test)
			t.byFile[test.File] = append(t.byFile[test.File], test)
			t.byShape[shapeOf(test)] = append(t.byShape[shapeOf(test)], test)
			t.grown[test.Function()] = true
		}
	}
	t.permitted, err = Permitted.Of(ctx, pass)
	return t, err
}

func (t *tracer) successorOf(ctx context.Context, test testresult.Test) (testresult.Test, bool, error) {
	if same, found := t.OnHead.Get(test); found {
		return same, true, nil
	}
	if moved := t.byName[test.Name()]; len(moved) > 0 && t.Touches(test.File) {
		t.byName[test.Name()] = moved[1:]
		return moved[0], true, nil
	}
	// A row that is added to a table renumbers those after it.
	if t.isComputed(test) && t.onlyGrew(test.File) {
		if alike, found := t.takeAlike(test); found {
			return alike, true, nil
		}
	}
	declared := t.permitted.Allows(test, judge.Edit)
	if !declared {
		versions, err := BaseVersions.Of(ctx, t.Pass)
		if err != nil || !versions.Run.Failed(test) {
			return testresult.Test{}, false, err
		}
	}
	// Editing a test may change its cases, whose names are made of their values.
	// Undeclared, a case that was replaced is an edit to approve; one that was dropped is a deletion.
	if sibling, found := t.byFunction[test.Function()]; found {
		return sibling, declared || t.grown[test.Function()], nil
	}
	successor, found := t.renamed(test)
	return successor, found, nil
}

func (t *tracer) renamed(test testresult.Test) (testresult.Test, bool) {
	computed := test.Function() == test.ID() && t.isComputed(test)
	for _, candidate := range slices.Concat(t.byFile[test.File], t.inRenamedFiles(test)) {
		if computed && !t.Outline(t.After[candidate.File]).Names(candidate) || lang.SameButForNames(t.Was(test), t.Is(candidate)) {
			return candidate, true
		}
	}
	return testresult.Test{}, false
}

// inRenamedFiles lists where a test may have gone whose file is no more.
func (t *tracer) inRenamedFiles(test testresult.Test) []testresult.Test {
	if _, stays := t.After[test.File]; stays {
		return nil
	}
	var tests []testresult.Test
	for _, change := range t.Files {
		if change.Old.Blob == "" && path.Ext(change.Path) == path.Ext(test.File) {
			tests = append(tests, t.byFile[change.Path]...)
		}
	}
	return tests
}
