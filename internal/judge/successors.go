package judge

import (
	"context"
	"path"
	"slices"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/lang/suite"
)

// guarded lists the tests that passed on the base.
func (t *trial) guarded(ctx context.Context) []suite.Test {
	return suite.Filter(t.baseline(ctx).Tests, func(test suite.Test) bool { return test.Real() && test.Status == suite.Passed && !test.Parent })
}

// successors maps the ID of each guarded test to what it has become in the head.
// A test that is gone has no entry.
func (t *trial) successors(ctx context.Context) map[string]suite.Test {
	if t.heirs != nil {
		return t.heirs
	}
	run, base := t.outcome(ctx), t.baseline(ctx)
	t.heirs = map[string]suite.Test{}
	c := candidates{byName: map[string][]suite.Test{}, byFunction: map[string]suite.Test{}, byFile: map[string][]suite.Test{}, grown: map[string]bool{}}
	for _, test := range run.Tests {
		if best, seen := c.byFunction[test.Function()]; !seen || test.Status > best.Status {
			c.byFunction[test.Function()] = test
		}
		if _, existed := base.byID[test.ID()]; !existed && test.Real() {
			c.byName[test.Name()], c.byFile[test.File] = append(c.byName[test.Name()], test), append(c.byFile[test.File], test)
			c.grown[test.Function()] = true
		}
	}
	for _, test := range t.guarded(ctx) {
		heir, found := run.byID[test.ID()]
		if !found {
			heir, found = t.heirOf(ctx, test, c)
		}
		if found {
			t.heirs[test.ID()] = heir
		}
	}
	return t.heirs
}

// candidates are the head's tests: all of them by function, and the new ones by name and by file.
type candidates struct {
	byFunction     map[string]suite.Test
	byName, byFile map[string][]suite.Test
	// grown are the functions that have a new case.
	grown map[string]bool
}

func (t *trial) heirOf(ctx context.Context, test suite.Test, c candidates) (suite.Test, bool) {
	if moved := c.byName[test.Name()]; len(moved) > 0 && t.base[test.File] != t.head[test.File] {
		c.byName[test.Name()] = moved[1:]
		return moved[0], true
	}
	declared := t.permitted(ctx).allows(test, envelope.Edit)
	if !declared && !t.failsAsItWas(ctx, test) {
		return suite.Test{}, false
	}
	// Editing a test may change its cases, whose names are made of their values.
	// Undeclared, a case that was replaced is an edit to approve; one that was dropped is a deletion.
	if heir, found := c.byFunction[test.Function()]; found {
		return heir, declared || c.grown[test.Function()]
	}
	old := t.source(ctx, t.base[test.File])
	was, _ := old.Define(test)
	for _, heir := range slices.Concat(c.byFile[test.File], t.inRenamedFiles(test, c)) {
		source := t.source(ctx, t.head[heir.File])
		now, _ := source.Define(heir)
		computed := test.Function() == test.ID() && !old.Names(test) && !source.Names(heir)
		if computed || suite.SameButForNames(was, now) {
			return heir, true
		}
	}
	return suite.Test{}, false
}

// inRenamedFiles lists where a test may have gone whose file is no more.
func (t *trial) inRenamedFiles(test suite.Test, c candidates) []suite.Test {
	if _, stays := t.head[test.File]; stays {
		return nil
	}
	var tests []suite.Test
	for _, change := range t.changes {
		if change.Old.Blob == "" && path.Ext(change.Path) == path.Ext(test.File) {
			tests = append(tests, c.byFile[change.Path]...)
		}
	}
	return tests
}

// renamedFromPassing reports whether a new name is that of an old test which the plan lets change.
func (t *trial) renamedFromPassing(ctx context.Context, name string) bool {
	for _, file := range t.homes(ctx, name) {
		now, _ := t.source(ctx, t.head[file]).Define(suite.Test{File: file, Path: suite.PathOf(name)})
		if slices.ContainsFunc(t.guarded(ctx), func(test suite.Test) bool {
			was, _ := t.source(ctx, t.base[test.File]).Define(test)
			return t.permitted(ctx).allows(test, envelope.Edit) && !t.unchanged(ctx, test) && suite.SameButForNames(was, now)
		}) {
			return true
		}
	}
	return false
}

// vanished lists the guarded tests that the head's run lacks, without the plan's leave.
func (t *trial) vanished(ctx context.Context) []suite.Test {
	heirs := t.successors(ctx)
	gone := suite.Filter(t.guarded(ctx), func(test suite.Test) bool {
		_, found := heirs[test.ID()]
		return !found && !t.permitted(ctx).allows(test, envelope.Delete)
	})
	// A name that holds a time or a port is different in every run, the base's too.
	computed := suite.Filter(gone, func(test suite.Test) bool {
		return t.base[test.File] == t.head[test.File] && !t.source(ctx, t.base[test.File]).Names(test)
	})
	if len(computed) == 0 || t.outcome(ctx).Incomplete != "" {
		return gone
	}
	again := t.observe(t.rig("base", t.Base).Test(ctx, suite.Selection{Files: selectionOf(computed).Files}))
	unsteady := map[string]bool{}
	for _, test := range computed {
		_, steady := again.byID[test.ID()]
		unsteady[test.ID()] = !steady && again.Incomplete == "" && len(again.Tests) > 0
	}
	return suite.Filter(gone, func(test suite.Test) bool { return !unsteady[test.ID()] })
}
