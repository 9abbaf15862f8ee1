package integrity

import (
	"context"
	"slices"

	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/judge/lineage"
	"proofmill/internal/judge/suite"
	"proofmill/internal/lang/testresult"
)

// judgeHelpers runs the tester's tests without the builder's own hooks and
// helpers, in which it could otherwise have put what the source lacks.
func (c *check) judgeHelpers(ctx context.Context) error {
	helpers := slices.DeleteFunc(slices.Clone(c.TestChanges), func(change git.Change) bool { return !c.isBuilders(change.Path) })
	reached := lineage.ReachOf(c.Suite, helpers)
	atRisk := func(test testresult.Test) bool { return c.Expect.TesterFiles[test.File] != "" && reached.Has(test) }
	names := slices.DeleteFunc(c.Expect.Names(judge.Criterion.NeedsTests), func(name string) bool {
		return c.OutcomeOf(c.OnHead, name) != suite.DidPass || !slices.ContainsFunc(c.Resolve(c.OnHead, name), atRisk)
	})
	if len(names) == 0 {
		return nil
	}
	selection, err := c.WidenUntilPassing(ctx, c.Select(names), names)
	if err != nil {
		return err
	}
	tree, err := c.Without(ctx, helpers)
	if err != nil {
		return err
	}
	unaided, err := c.Bench.Test(ctx, tree, selection)
	if err != nil {
		return err
	}
	c.result.RestsOn("the tester's tests without the builder's test files", unaided)
	for _, name := range names {
		// A test that no longer builds was needed by a declared edit; a stub for missing source is caught by red-green.
		if c.OutcomeOf(unaided, name).Failed() {
			test := c.Resolve(c.OnHead, name)[0]
			c.result.Add(judge.Failure, c.Locate(test), name+" passes only with the test files that the builder added or changed."+c.seeWithout(helpers, test))
		}
	}
	return nil
}

// isBuilders reports whether a changed test file is one that nobody but the builder answers for.
func (c *check) isBuilders(file string) bool {
	_, testers := c.Expect.TesterFiles[file]
	declared := c.permitted.Files[c.Paths.SnapshotOwner(file)] || c.permitted.ListsFile(file)
	return !testers && !declared && !c.Paths.IsGenerated(file) && !c.Expect.IsExempt(file)
}
