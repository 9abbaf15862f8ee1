package integrity

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"proofmill/internal/judge"
	"proofmill/internal/judge/excuse"
	"proofmill/internal/judge/inferred"
	"proofmill/internal/judge/lineage"
	"proofmill/internal/judge/suite"
	"proofmill/internal/lang/testresult"
)

// review lists what a person's change does to the existing tests.
type review struct {
	*check
	versions lineage.Versions
	// shown holds the tests, and the functions, that have a finding.
	shown map[string]bool
	notes []note
}

// forReview refuses only a test that now fails. A person may rightly edit, skip or delete one.
func (c *check) forReview(ctx context.Context) (judge.Result, error) {
	versions, err := lineage.BaseVersions.Of(ctx, c.Pass)
	if err != nil {
		return c.result, err
	}
	reworks, err := inferred.Reworks(ctx, c.Pass, c.OnBase.Tests)
	if err != nil {
		return c.result, err
	}
	c.result.RestsOn("the base's versions of tests on the change", versions.Run)
	v := review{check: c, versions: versions, shown: map[string]bool{}}
	v.showUnderBaseSettings()
	for _, rework := range reworks {
		v.showRework(rework)
	}
	for _, test := range lineage.Guarded(c.Suite) {
		v.showFate(test)
	}
	if err := v.showAided(ctx); err != nil {
		return c.result, err
	}
	c.judgeInline()
	return v.conclude(), nil
}

func (v *review) conclude() judge.Result {
	r := v.result
	r.Findings = append(findingsOf(v.notes), r.Findings...)
	if len(v.OnBase.Tests) == 0 && len(r.Findings) == 0 {
		return judge.LeftOut("The base has no tests.")
	}
	passed := "What passed on the base (" + judge.Plural(len(lineage.Guarded(v.Suite)), "test") + ") checks what it did, and still passes."
	r = r.Conclude(passed, "A test that passed on the base is broken or switched off.")
	switch {
	case r.Count(judge.Warning) > 0:
		return r.Unless("Existing tests, or the way they run, changed.")
	case v.OnBase.Opaque():
		return r.Unless(suite.ExitStatusOnly)
	}
	return r
}

// add weighs a note by what it says of the old version, and by the assertions that its diff loses.
func (v *review) add(n note) {
	switch {
	case strings.Contains(n.what, oldVersionFails):
		n.weight = nowFails
	case v.losesAssertions(n.at.Path, n.diff):
		n.weight = min(n.weight, checksLess)
	}
	v.notes = append(v.notes, n)
}

const oldVersionFails = "Its old version fails on the change: "

func (v *review) losesAssertions(file, diff string) bool {
	var removed, added strings.Builder
	for line := range strings.Lines(diff) {
		if code, is := strings.CutPrefix(line, "- "); is {
			removed.WriteString(code)
		} else {
			added.WriteString(strings.TrimPrefix(line, "+ "))
		}
	}
	language := v.Paths.Of(file)
	count := func(text string) int {
		return len(language.Idioms().Assertions.Find(language.Tokens(file, text).Code()))
	}
	return count(removed.String()) > count(added.String())
}

// showUnderBaseSettings is for the tests that the change's own runner settings may be hiding.
func (v *review) showUnderBaseSettings() {
	for _, test := range v.NeedOwnSettings {
		if v.OnHead.Failed(test) {
			continue
		}
		n := note{weight: otherEdit, at: v.Locate(test), subject: test.ID(), what: "fails with the base's runner settings: " + test.Headline()}
		if v.OnBase.Passed(test) {
			n.weight, v.shown[test.Function()] = nowFails, true
		}
		v.add(n)
	}
}

// weightOf is greater for a test that no longer runs.
func weightOf(survives bool) weight {
	if survives {
		return otherEdit
	}
	return checksLess
}

// showRework gives each rewritten stretch of a file to the test that held it, and the rest to the file.
func (v *review) showRework(rework inferred.Rework) {
	inFile := testresult.Filter(v.OnBase.Tests, func(test testresult.Test) bool { return test.Real() && test.File == rework.Path })
	rest := rework
	// A test's own text comes before that of the group around it.
	for _, test := range slices.Concat(testresult.Filter(inFile, isLeaf), testresult.Filter(inFile, func(t testresult.Test) bool { return t.Parent })) {
		written := v.Outline(v.Before[test.File]).Define(test.Path)
		if rework.Keeps(written.Line) {
			continue
		}
		var own inferred.Rework
		own, rest = rest.Split(written.Line, written.Line+strings.Count(strings.TrimRight(written.Text, "\n"), "\n"))
		if len(own.Stretches) == 0 {
			continue
		}
		cases := testresult.Filter(inFile, func(t testresult.Test) bool { return t.Function() == test.Function() })
		name, what := test.Function(), v.became(test)
		if len(cases) > 1 && slices.ContainsFunc(cases, v.survives) {
			what = "was edited"
		}
		v.shown[name] = true
		v.add(note{weightOf(what == "was edited"), own.Place(), name, what + ". " + v.oldVersions(cases), own.Diff()})
	}
	if len(rest.Stretches) > 0 || len(rework.Stretches) == 0 {
		what := "This file of tests, helpers or test data was edited. "
		if v.After[rework.Path].Blob == "" {
			what = "This file of tests, helpers or test data was deleted. "
		}
		reached := lineage.ReachOf(v.Suite, slices.DeleteFunc(slices.Clone(v.versions.Edits), rework.IsNot))
		v.add(note{otherEdit, rest.Place(), "", what + v.oldVersions(testresult.Filter(v.versions.Tests, reached.Has)), rest.Diff()})
	}
}

func isLeaf(test testresult.Test) bool { return !test.Parent }

func (v *review) survives(test testresult.Test) bool {
	now, found := v.Successors[test.ID()]
	return found && now.Status != testresult.Skipped
}

func (v *review) became(test testresult.Test) string {
	now, found := v.Successors[test.ID()]
	switch {
	case test.Status != testresult.Passed || test.Parent:
	case !found && v.Is(test) == "":
		return "was deleted"
	case !found:
		return "no longer runs"
	case now.Status == testresult.Skipped:
		return "is now skipped"
	}
	return "was edited"
}

// oldVersions says how some tests end on the new code, as the base wrote them.
func (v *review) oldVersions(tests []testresult.Test) string {
	tests = testresult.Filter(tests, func(test testresult.Test) bool { return test.Status == testresult.Passed && !test.Parent })
	if len(tests) == 0 {
		return ""
	}
	run := v.versions.Run
	if i := slices.IndexFunc(tests, run.Failed); i >= 0 {
		failed, _ := run.Get(tests[i])
		return oldVersionFails + failed.Headline()
	}
	switch {
	case !slices.ContainsFunc(tests, func(test testresult.Test) bool { return !run.Passed(test) }):
		return "Its old version still passes."
	case slices.ContainsFunc(run.Tests, func(test testresult.Test) bool { return test.Kind == testresult.Broken }):
		return "Its old version does not build or load on the change."
	}
	return "Its old version does not run on the change."
}

// showFate is for a test that is gone, skipped or broken, though no line of it was taken out.
func (v *review) showFate(test testresult.Test) {
	now, found := v.Successors[test.ID()]
	switch {
	case found && now.Status == testresult.Failed && v.excuses.For(now) == "":
		v.result.Add(judge.Failure, v.Locate(now), test.ID()+" passed on the base and now fails."+v.SeeIt(now))
	case !v.survives(test) && !v.shown[test.Function()] && (found || !v.didNotBuild(test)):
		v.shown[test.Function()] = true
		what := v.became(test) + ". " + v.oldVersions([]testresult.Test{test})
		v.add(note{checksLess, v.Locate(test), test.ID(), what, inferred.Diff(v.Was(test), v.Is(test))})
	}
}

// didNotBuild is true of a test whose absence the suite's failure already explains.
func (v *review) didNotBuild(test testresult.Test) bool {
	return v.OnHead.Incomplete != v.OnBase.Incomplete || slices.ContainsFunc(v.OnHead.Failures(), func(failed testresult.Test) bool {
		return failed.Kind == testresult.Broken && v.BuiltWith(failed, test.File)
	})
}

// showAided is for the tests that pass only with what the change adds to the test files.
func (v *review) showAided(ctx context.Context) error {
	run := v.versions.Run
	aided := testresult.Filter(v.versions.Tests, func(test testresult.Test) bool {
		return !test.Parent && !v.shown[test.Function()] && v.Successors[test.ID()].Status == testresult.Passed && !run.Passed(test)
	})
	var failed []testresult.Test
	for _, test := range testresult.Filter(aided, run.Failed) {
		seen, _ := run.Get(test)
		failed = append(failed, seen)
	}
	if len(failed) == 0 {
		if len(aided) > 0 && len(v.shown) == 0 && (run.Incomplete != "" || len(run.Failures()) > 0) {
			const need = "%s, such as %s, can no longer run with the test files as the base has them."
			v.add(note{otherEdit, v.Locate(aided[0]), "", fmt.Sprintf(need, judge.Plural(len(aided), "old test"), aided[0].ID()), ""})
		}
		return nil
	}
	excuses, err := excuse.InTree(ctx, v.Suite, v.versions.Tree, failed)
	for _, test := range failed {
		if err == nil && excuses.For(test) == "" {
			const only = "passes only with the changed test files. " + oldVersionFails
			v.add(note{nowFails, v.Locate(test), test.ID(), only + test.Headline(), inferred.Diff(v.Was(test), v.Is(test))})
		}
	}
	return err
}
