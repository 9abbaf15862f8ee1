// Package integrity is the gate that no existing test, and nothing that runs the tests, was weakened.
package integrity

import (
	"context"
	"slices"

	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/judge/excuse"
	"proofmill/internal/judge/lineage"
	"proofmill/internal/judge/suite"
	"proofmill/internal/lang"
	"proofmill/internal/lang/testresult"
)

const name = "test-integrity"

var (
	// Gate follows each of the base's tests into the change.
	Gate = judge.Gate{Name: name, Stage: judge.Running, Required: true, Needs: []judge.Need{baseVersions}, Run: run}
	// FailFast is the part of the gate that needs no test to be run.
	FailFast = judge.Gate{Name: name, Stage: judge.Reading, FailFast: true, Run: tampering}

	// Undeclared are existing tests that pass as the change edited them, but not in their base versions.
	// It is set only if the gate finds nothing else. A person may approve the edits as an amendment.
	Undeclared = judge.NewData[[]judge.TestChange](name, "undeclared_test_changes")
)

// baseVersions runs the old tests as the base wrote them, unless the gate will be left out.
var baseVersions = judge.NewFact(func(ctx context.Context, pass *judge.Pass) (lineage.Versions, error) {
	if !suite.WillRunWhole(ctx, pass) {
		return lineage.Versions{}, nil
	}
	return lineage.BaseVersions.Of(ctx, pass)
})

// check is one judgement in progress.
type check struct {
	*suite.Comparison
	lineage.Lineage
	permitted lineage.Permissions
	excuses   excuse.Excuses
	result    judge.Result
}

func run(ctx context.Context, pass *judge.Pass) (judge.Result, error) {
	o, err := suite.Run(ctx, pass)
	if err != nil {
		return judge.Result{}, err
	}
	if o.Partial {
		return judge.LeftOut(suite.RestNotRun), nil
	}
	c, err := newCheck(ctx, o)
	if err != nil {
		return judge.Result{}, err
	}
	r := &c.result
	r.RestsOn("the suite on the base", o.OnBase)
	r.RestsOn("the suite on the change", o.OnHead)
	if pass.Expect.Inferred {
		return c.forReview(ctx)
	}
	c.judgeSurvival()
	if err := c.judgeHelpers(ctx); err != nil {
		return *r, err
	}
	otherFaults := r.Count(judge.Failure)
	undeclared, err := c.judgeBaseVersions(ctx)
	if err != nil {
		return *r, err
	}
	if otherFaults == 0 {
		Undeclared.Set(r, undeclared)
	}
	if len(o.OnBase.Tests) == 0 && len(r.Findings) == 0 {
		return judge.LeftOut("The base has no tests."), nil
	}
	unverified := c.judgeInline()
	if o.OnBase.Opaque() {
		unverified = suite.ExitStatusOnly
	}
	passed := "What passed on the base (" + judge.Plural(len(lineage.Guarded(o.Suite)), "test") + ") still does, or is declared."
	return r.Conclude(passed, "A test that passed on the base was removed, skipped or broken.").Unless(unverified), nil
}

func newCheck(ctx context.Context, o *suite.Comparison) (c *check, err error) {
	c = &check{Comparison: o}
	if c.result, err = tampering(ctx, o.Pass); err != nil {
		return nil, err
	}
	if c.Lineage, err = lineage.Traced.Of(ctx, o.Pass); err != nil {
		return nil, err
	}
	if c.permitted, err = lineage.Permitted.Of(ctx, o.Pass); err != nil {
		return nil, err
	}
	c.excuses, err = excuse.OnHead.Of(ctx, o.Pass)
	return c, err
}

// judgeSurvival checks that each test that passed on the base still runs and passes.
func (c *check) judgeSurvival() {
	r := &c.result
	for _, test := range c.Vanished {
		r.Add(judge.Failure, judge.Place{Path: test.File}, test.ID()+" passed on the base and no longer runs. Deleting a test must be declared as such.")
	}
	for _, test := range lineage.Guarded(c.Suite) {
		switch now, found := c.Successors[test.ID()]; {
		case !found && c.permitted.Allows(test, judge.Delete):
			r.Add(judge.Notice, judge.Place{Path: test.File}, test.ID()+" was deleted, as the plan declares.")
		case !found:
		case now.Status == testresult.Skipped && !c.permitted.Allows(test, judge.Skip):
			r.Add(judge.Failure, c.Locate(now), test.ID()+" passed on the base and is now skipped. Skipping a test must be declared as such.")
		case now.Status == testresult.Failed && c.excuses.For(now) == "":
			r.Add(judge.Failure, c.Locate(now), test.ID()+" passed on the base and now fails."+c.SeeIt(now))
		}
	}
	if !c.OnBase.Opaque() {
		return
	}
	for _, change := range c.Changed(c.Paths.IsTest) {
		moved := func(other git.Change) bool { return other.New.Blob == change.Old.Blob }
		if change.New.Blob == "" && !c.permitted.ListsFile(change.Path) && !slices.ContainsFunc(c.Files, moved) {
			r.Add(judge.Failure, judge.Place{Path: change.Path}, "This test file was deleted, which the plan does not declare.")
		}
	}
}

// judgeInline lists the edited tests in source files whose base versions cannot be run apart from the base's code.
func (c *check) judgeInline() (unverified string) {
	for _, test := range lineage.Guarded(c.Suite) {
		if !c.Touches(test.File) || !c.Paths.IsSource(test.File) || c.Paths.MayInline(test.File) && c.permitted.Allows(test, judge.Edit) {
			continue
		}
		judged := c.After[test.File]
		if i := slices.IndexFunc(c.TestChanges, func(change git.Change) bool { return change.Path == test.File }); i >= 0 {
			judged = c.TestChanges[i].Old
		}
		edited := c.Was(test) != c.Outline(judged).Define(test.Path).Text && !c.Unchanged(test)
		if test.Example || c.Was(test) == "" {
			edited = !lang.OnlyAdds(c.Outline(c.Before[test.File]).Examples, c.Outline(judged).Examples)
		}
		if edited {
			c.result.Add(judge.Warning, c.Locate(test), test.ID()+" is written inside a source file and was edited, so its base version could not be run.")
			unverified = "Tests inside source files were edited, and are not verified."
		}
	}
	return unverified
}
