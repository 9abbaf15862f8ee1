package judge

import (
	"context"
	"slices"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/git"
	"proofmill/internal/lang/suite"
)

// judgeAids runs the criteria's tests without the builder's own hooks and
// helpers, in which it could otherwise have put what the source lacks.
func (t *trial) judgeAids(ctx context.Context, r *Result) {
	run := t.outcome(ctx)
	names := slices.DeleteFunc(t.names(envelope.Criterion.NeedsTests), func(name string) bool {
		return t.fared(ctx, run, name) != didPass || !slices.ContainsFunc(t.resolve(run, name), t.isTesters)
	})
	aids, reached := t.aids(ctx)
	names = slices.DeleteFunc(names, func(name string) bool { return !slices.ContainsFunc(t.resolve(run, name), reached.has) })
	if len(names) == 0 {
		return
	}
	unaided := t.runNamed(ctx, t.rig("unaided", t.without(ctx, aids)), names)
	r.restsOn("the tester's tests without the builder's test files", unaided.Run)
	for _, name := range names {
		// One that no longer builds was needed by a declared edit; a stub for missing source is caught by red-green.
		if t.fared(ctx, unaided, name) == didFail {
			r.add(Failure, t.locate(ctx, t.resolve(run, name)[0]), name+" passes only with the test files that the builder added or changed.")
		}
	}
}

func (t *trial) isTesters(test suite.Test) bool { return t.TesterFiles[test.File] != "" }

// aids are the builder's undeclared changes to test files, with the tests that they could affect.
func (t *trial) aids(ctx context.Context) ([]git.Change, reach) {
	holdsTests, declared := t.filesWithTests(ctx), t.filesWithDeclaredTests(ctx)
	reached := reach{}
	aids := slices.DeleteFunc(t.testChanges(ctx), func(c git.Change) bool {
		_, testers := t.TesterFiles[c.Path]
		return testers || declared[snapshotOwner(c.Path)] || t.declaresFile(c.Path) || t.paths.IsGenerated(c.Path) || slices.Contains(t.Exempt, c.Path)
	})
	for _, change := range aids {
		reached[t.reachOf(ctx, change, holdsTests[change.Path])] = true
	}
	delete(reached, "")
	return aids, reached
}

func (t *trial) filesWithTests(ctx context.Context) map[string]bool {
	files := map[string]bool{}
	for _, test := range t.baseline(ctx).Tests {
		files[test.File] = true
	}
	return files
}

func (t *trial) filesWithDeclaredTests(ctx context.Context) map[string]bool {
	files := map[string]bool{}
	for id := range t.permitted(ctx) {
		files[t.baseline(ctx).byID[id].File] = true
	}
	return files
}
