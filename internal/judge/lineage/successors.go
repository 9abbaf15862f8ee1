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
	byShape map[suite.Shape][]testresult.Test
	// byFormer is by the ID of the first old test that is written alike.
	byFormer map[string][]testresult.Test
	// taken are the new tests that stand for an old one.
	taken map[string]bool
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
		Comparison: o, grown: map[string]bool{}, byShape: map[suite.Shape][]testresult.Test{},
		byFormer: map[string][]testresult.Test{}, taken: map[string]bool{},
		byFunction: map[string]testresult.Test{}, byName: map[string][]testresult.Test{}, byFile: map[string][]testresult.Test{},
	}
	for _, test := range o.OnHead.Tests {
		if worst, seen := t.byFunction[test.Function()]; !seen || test.Status > worst.Status {
			t.byFunction[test.Function()] = test
		}
		if _, existed := o.OnBase.Get(test); !existed && test.Real() {
			t.byName[test.Name()] = append(t.byName[test.Name()], test)
			t.byFile[test.File] = append(t.byFile[test.File], test)
			t.byShape[suite.ShapeOf(test)] = append(t.byShape[suite.ShapeOf(test)], test)
			t.grown[test.Function()] = true
			if formers := o.Formers(test); len(formers) > 0 {
				first := o.Alike(formers[0])[0].ID()
				t.byFormer[first] = append(t.byFormer[first], test)
			}
		}
	}
	t.permitted, err = Permitted.Of(ctx, pass)
	return t, err
}

func (t *tracer) successorOf(ctx context.Context, test testresult.Test) (testresult.Test, bool, error) {
	if same, found := t.OnHead.Get(test); found {
		return same, true, nil
	}
	if moved, found := t.followed(test); found {
		return moved, true, nil
	}
	declared := t.permitted.Allows(test, judge.Edit)
	if !declared {
		versions, err := BaseVersions.Of(ctx, t.Pass)
		if err != nil || versions.Run.Passed(test) {
			return testresult.Test{}, false, err
		}
		if !versions.Run.Failed(test) {
			// Its old version does not build, as after a rename of the code that it tests.
			successor, found := t.renamed(test, false)
			return successor, found, nil
		}
	}
	// Editing a test may change its cases, whose names are made of their values.
	// Undeclared, a case that was replaced is an edit to approve; one that was dropped is a deletion.
	if sibling, found := t.byFunction[test.Function()]; found {
		return sibling, declared || t.grown[test.Function()], nil
	}
	successor, found := t.renamed(test, test.Function() == test.ID() && t.IsComputed(test))
	return successor, found, nil
}

// followed finds a test that was moved, renamed or renumbered.
func (t *tracer) followed(test testresult.Test) (testresult.Test, bool) {
	if t.Touches(test.File) {
		if moved, found := take(t, t.byName, test.Name()); found {
			return moved, true
		}
		if alike := t.Alike(test); len(alike) > 0 {
			if renamed, found := take(t, t.byFormer, alike[0].ID()); found {
				return renamed, true
			}
		}
	}
	if t.MayBeRenumbered(test) || t.IsComputed(test) && lang.OnlyAdds(t.Text(t.Before[test.File]), t.Text(t.After[test.File])) {
		return t.takeAlike(test)
	}
	return testresult.Test{}, false
}

// take returns the next new test under a key. Each stands for one old test at most.
func take[K comparable](t *tracer, index map[K][]testresult.Test, key K) (testresult.Test, bool) {
	for len(index[key]) > 0 {
		next := index[key][0]
		if index[key] = index[key][1:]; !t.taken[next.ID()] {
			t.taken[next.ID()] = true
			return next, true
		}
	}
	return testresult.Test{}, false
}

// renamed finds a test that differs only in a few names, or for a computed name any other that is computed.
func (t *tracer) renamed(test testresult.Test, computed bool) (testresult.Test, bool) {
	for _, candidate := range slices.Concat(t.byFile[test.File], t.inRenamedFiles(test)) {
		if _, renamed := t.Renames(test, candidate); renamed || computed && !t.Outline(t.After[candidate.File]).Names(candidate) {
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
