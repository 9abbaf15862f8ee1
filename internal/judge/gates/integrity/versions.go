package integrity

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/judge/excuse"
	"proofmill/internal/judge/lineage"
	"proofmill/internal/lang/shell"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

// judgeBaseVersions refuses the tests that pass only as edited, and returns what a person could approve to allow them.
func (c *check) judgeBaseVersions(ctx context.Context) ([]judge.TestChange, error) {
	versions, err := lineage.BaseVersions.Of(ctx, c.Pass)
	if err != nil {
		return nil, err
	}
	c.result.RestsOn("the base's versions of tests on the change", versions.Run)
	broken, err := c.brokenAsTheyWere(ctx, versions)
	if err != nil {
		return nil, err
	}
	// Tests that fail as they are now have been reported, or excused.
	broken = testresult.Filter(broken, func(test testresult.Test) bool {
		return c.Successors[test.ID()].Status == testresult.Passed || c.OnHead.Passed(test)
	})
	if len(broken) == 0 {
		return nil, nil
	}
	excuses, err := excuse.InTree(ctx, c.Suite, versions.Tree, broken)
	if err != nil {
		return nil, err
	}
	broken = testresult.Filter(broken, func(test testresult.Test) bool { return excuses.For(test) == "" })
	for _, test := range broken {
		output := cmp.Or(strings.TrimSpace(test.Output), testresult.Excerpt(versions.Run.Output, judge.MaxMessage/4))
		const undeclared = " passes as edited, but not in its base version, and the plan does not list it in changes_tests."
		c.result.Add(judge.Failure, c.Locate(test), test.ID()+undeclared+c.seeWithout(versions.Edits, test)+"\n"+output)
	}
	return amendment(broken, versions.Edits), nil
}

// maxRestored bounds the files that a finding's command names.
const maxRestored = 5

// seeWithout tells how to reproduce a failure that needs some changes to test files taken back.
func (c *check) seeWithout(edits []git.Change, test testresult.Test) string {
	var files []string
	for _, change := range edits {
		if !c.Expect.IsHeldOut(change.Path) {
			files = append(files, change.Path)
		}
	}
	if len(files) == 0 || len(files) > maxRestored || slices.ContainsFunc(files, c.Paths.IsSource) {
		return fmt.Sprintf(" To see it, put the tests back as they are at %.12s and run `%s`.", c.Base, c.Command(test))
	}
	return fmt.Sprintf(" To see it, run `git restore --source %.12s -- %s && %s`.", c.Base, shell.Quote(files...), c.Command(test))
}

func amendment(broken []testresult.Test, edits []git.Change) []judge.TestChange {
	var edited []string
	for _, change := range edits {
		if change.Old.Blob != "" {
			edited = append(edited, change.Path)
		}
	}
	// With no existing file edited there is nothing to approve: a new file is hiding a break.
	if len(edited) == 0 {
		return nil
	}
	var entries []string
	for _, test := range broken {
		if test.Real() {
			entries = append(entries, test.Function())
		} else {
			entries = append(entries, edited...)
		}
	}
	var changes []judge.TestChange
	for _, entry := range slices.Compact(entries) {
		changes = append(changes, judge.TestChange{Test: entry, Reason: "It passes as edited, but not in its base version."})
	}
	return changes
}

// brokenAsTheyWere lists the undeclared tests that do not pass in their base versions.
func (c *check) brokenAsTheyWere(ctx context.Context, versions lineage.Versions) ([]testresult.Test, error) {
	var failed, unbuilt []testresult.Test
	for _, test := range versions.Tests {
		switch seen, ran := versions.Run.Get(test); {
		case !ran && !test.Parent:
			unbuilt = append(unbuilt, test)
		case ran && seen.Status != testresult.Passed && !seen.Parent:
			failed = append(failed, seen)
		}
	}
	if len(unbuilt) == 0 || versions.Run.Incomplete == "" && len(versions.Run.Failures()) == 0 {
		return failed, nil
	}
	unbuilt, err := c.judgeUnbuilt(ctx, unbuilt, versions.Edits)
	return append(failed, unbuilt...), err
}

// judgeUnbuilt deals with tests whose base versions do not build. If a
// neighbour is declared, their file is taken as it is now, and they must be
// unchanged in it.
func (c *check) judgeUnbuilt(ctx context.Context, tests []testresult.Test, edits []git.Change) ([]testresult.Test, error) {
	edited := testresult.Filter(tests, func(test testresult.Test) bool {
		now, found := c.Successors[test.ID()]
		return found && !c.WrittenAlike(test, now)
	})
	if len(edited) > 0 {
		return edited, nil
	}
	if len(c.permitted.Files) == 0 {
		return tests, nil
	}
	edits = slices.DeleteFunc(slices.Clone(edits), func(change git.Change) bool {
		return change.Old.Blob == "" || c.permitted.Files[change.Path] || c.permitted.Files[c.Paths.SnapshotOwner(change.Path)]
	})
	tree, err := c.Without(ctx, edits)
	if err != nil {
		return nil, err
	}
	run, err := c.Bench.Test(ctx, tree, testcmd.Everything())
	if err != nil {
		return nil, err
	}
	c.result.RestsOn("the base's helpers with the declared tests", run)
	return testresult.Filter(tests, func(test testresult.Test) bool {
		now, found := c.Successors[test.ID()]
		return found && !run.Passed(now)
	}), nil
}
