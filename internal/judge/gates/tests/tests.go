// Package tests is the gate that the whole suite runs to its end and passes.
//
// It passes only over what ran. What did not is named, and leaves it
// unverified wherever that could hide a break.
package tests

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"proofmill/internal/judge"
	"proofmill/internal/judge/excuse"
	"proofmill/internal/judge/lineage"
	"proofmill/internal/judge/suite"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang"
	"proofmill/internal/lang/pathset"
	"proofmill/internal/lang/testresult"
)

const name = "tests"

// Gate runs the whole suite.
var Gate = judge.Gate{Name: name, Stage: judge.Running, Required: true, Breakable: true, Run: run}

func run(ctx context.Context, pass *judge.Pass) (judge.Result, error) {
	var r judge.Result
	o, err := suite.Run(ctx, pass)
	if err != nil {
		return r, err
	}
	head := o.OnHead
	r.RestsOn("the suite on the change", head)
	r.RestsOn("the suite on the base", o.OnBase)
	Environment.Set(&r, cmp.Or(head.Environment, o.OnBase.Environment))
	if !o.Partial && head.Stopped == "" {
		notRun, err := pass.Bench.NotRun(ctx, o.Judged, head)
		if err != nil {
			return r, err
		}
		NotRun.Set(&r, notRun)
	}
	if len(head.Tests) == 0 && len(o.OnBase.Tests) == 0 && head.Incomplete == "" {
		if pass.DocsOnly() {
			return judge.LeftOut("The project has no tests."), nil
		}
		return r.Unless("No tests were found."), nil
	}

	why, err := cutShort(ctx, o)
	if err != nil {
		return r, err
	}
	failed := "The suite does not pass."
	// Where the project's own command does not fail for it, only a person can say whether less should have run.
	doubt := ""
	switch {
	case why == "":
	case pass.Expect.Inferred && head.Incomplete == "":
		doubt = "The suite ran to its end, but " + why + "."
	default:
		output := testresult.Excerpt(head.Output, judge.MaxMessage/2)
		r.Add(judge.Failure, judge.Place{}, "The suite did not run to its end: "+why+"."+o.SeeIt(testresult.Test{})+"\n"+output)
	}
	if head.Stopped != "" {
		failed = "The suite did not run to its end: " + head.Stopped + "."
	}
	excused, err := judgeFailures(ctx, o, &r)
	if err != nil {
		return r, err
	}
	Excuses.Set(&r, excused)
	for _, test := range testresult.Filter(head.Tests, func(test testresult.Test) bool { return test.Flaky }) {
		r.Add(judge.Warning, o.Locate(test), test.ID()+" is flaky: it "+string(suite.Flaky)+", and proves nothing.")
	}
	if focused := newFocus(pass); focused != "" {
		r.Add(judge.Failure, judge.Place{Path: focused}, "A test here switches the rest of the suite off.")
	}

	passed := "The suite exited with status 0."
	ran, skipped := splitSkipped(head, pass.Bench.BaseTree().Projects)
	if !o.Partial && slices.ContainsFunc(head.Tests, testresult.Test.Real) {
		counts := Counts{Passed: ran.Count(testresult.Passed), Failed: ran.Count(testresult.Failed), Skipped: ran.Count(testresult.Skipped)}
		Suite.Set(&r, &counts)
		passed = fmt.Sprintf("%d passed, %d skipped, %d failed and excused.", counts.Passed, counts.Skipped, len(excused))
	}
	if len(skipped) > 0 {
		Skipped.Set(&r, skipped)
		passed += " " + judge.Plural(len(skipped), "project") + " that the change does not reach did not run."
	}
	hidden, err := unbuilt(ctx, o, &r)
	return r.Conclude(passed, failed).Unless(cmp.Or(doubt, notTested(o), hidden)), err
}

// splitSkipped parts the tests that ran from the projects whose earlier results were kept.
func splitSkipped(run *testrun.Run, projects []lang.Project) (ran testresult.Report, skipped []SkippedProject) {
	rest := run.Tests
	for _, project := range run.Projects {
		own := testresult.Report{Tests: rest[:project.Tests]}
		index := slices.IndexFunc(projects, func(p lang.Project) bool { return p.ID() == project.Project })
		if rest = rest[project.Tests:]; project.KeptFrom == "" || index < 0 {
			ran.Add(own)
			continue
		}
		const reason = "nothing changed in it, in the projects that it depends on, or in the files that its tests were seen to open"
		skipped = append(skipped, SkippedProject{
			Project: projects[index].Dir, Language: projects[index].Language, Reason: reason, Passed: own.Count(testresult.Passed), RanOn: project.KeptFrom,
		})
	}
	ran.Tests = append(ran.Tests, rest...)
	return ran, skipped
}

func newFocus(pass *judge.Pass) string {
	for _, change := range pass.Changed(pass.Paths.IsTest) {
		if lang.IsCode(change.Path) && len(pass.Paths.NewFocus(pass.EditOf(change))) > 0 {
			return change.Path
		}
	}
	return ""
}

func judgeFailures(ctx context.Context, o *suite.Comparison, r *judge.Result) (excused []Excuse, err error) {
	excuses, err := excuse.OnHead.Of(ctx, o.Pass)
	if err != nil {
		return nil, err
	}
	for _, test := range o.OnHead.Failures() {
		reason := excuses.For(test)
		if reason == "" {
			r.Add(judge.Failure, o.Locate(test), o.FailureOf(test, o.OnHead)+onTheBase(o, test))
			continue
		}
		excused = append(excused, Excuse{Test: test.ID(), Error: test.Headline(), Reason: reason})
		r.Add(judge.Warning, o.Locate(test), test.ID()+" failed, and proves nothing: "+reason+".\n"+test.Headline())
	}
	if r.Count(judge.Failure) > 0 {
		return excused, nil
	}
	for _, parent := range excuse.FailedParents(o.OnHead, excuses) {
		if excuses.For(parent) == "" && o.OnHead.Incomplete == "" {
			r.Add(judge.Failure, o.Locate(parent), parent.ID()+" says more than its excused tests explain."+o.SeeIt(parent)+"\n"+parent.Output)
		}
	}
	return excused, nil
}

// onTheBase says why a failure is not excused though the base has one too.
func onTheBase(o *suite.Comparison, test testresult.Test) string {
	before, _ := o.OnBase.Get(test)
	if before.Status != testresult.Failed || !excuse.MayCover(o.Suite, test) {
		return ""
	}
	return "\nIt fails on the base too, but in another way: " + before.Headline()
}

// cutShort says why the head's run is not a whole one, where the base's was.
func cutShort(ctx context.Context, o *suite.Comparison) (string, error) {
	head, base := o.OnHead, o.OnBase
	switch {
	case head.Incomplete != "" && head.Incomplete != base.Incomplete:
		return head.Incomplete, nil
	case head.Unreported != "" && slices.ContainsFunc(base.Tests, testresult.Test.Real):
		return head.Unreported, nil
	case o.Partial:
		return "", nil
	}
	traced, err := lineage.Traced.Of(ctx, o.Pass)
	if err != nil {
		return "", err
	}
	crashed := map[string]bool{}
	for _, test := range head.Failures() {
		crashed[test.Suite] = crashed[test.Suite] || !base.Failed(test)
	}
	for _, test := range traced.Vanished {
		// A person may rightly take out what a case was made from, or change what the runner picks.
		if o.Expect.Inferred && (len(o.NeedOwnSettings) > 0 || !o.Outline(o.After[test.File]).Names(test)) {
			continue
		}
		if _, exists := o.After[test.File]; exists && !crashed[test.Suite] && !o.Touches(test.File) {
			return test.ID() + " is still there, but did not run", nil
		}
	}
	return "", nil
}

// notTested says why a suite that has not failed leaves the change in doubt.
func notTested(o *suite.Comparison) string {
	head := o.OnHead
	switch {
	case head.Incomplete != "":
		return "As on the base, the suite did not end cleanly: " + head.Incomplete + "."
	case head.Unreported != "":
		return "The suite exited with status 0, but " + head.Unreported + "."
	case head.Unseen != "":
		return "As on the base, " + head.Unseen + "."
	}
	for _, test := range head.Failures() {
		// A command may stop at its first error, and so hide a new one behind it.
		if (test.Kind == testresult.Step || test.Kind == testresult.Opaque) && !test.Tolerated {
			return "As on the base, " + test.Name() + " fails, so it shows nothing about the change."
		}
	}
	return untestedSource(o)
}

// untestedSource names a changed package of which no test ran.
func untestedSource(o *suite.Comparison) string {
	ran := map[string]bool{}
	for _, test := range o.OnHead.Tests {
		if test.Kind != testresult.Step {
			ran[test.Package] = ran[test.Package] || test.Status != testresult.Skipped && test.Kind != testresult.Broken
		}
	}
	for _, dir := range o.Bench.Untested() {
		ran[dir] = false
	}
	for _, dir := range changedPackages(o.Suite, ran) {
		if !ran[dir] {
			return fmt.Sprintf("No test of the changed package %q ran.", dir)
		}
	}
	return ""
}

// changedPackages lists the packages, among a map's keys, that own changed source.
func changedPackages(s *suite.Suite, among map[string]bool) (owners []string) {
	packages := slices.Sorted(maps.Keys(among))
	for _, change := range s.Changed(s.Paths.IsSource) {
		unit := s.Paths.BuildUnit(change.Path)
		owner := ""
		for _, dir := range packages {
			if dir == unit || unit == change.Path && pathset.Within(unit, dir) {
				owner = dir
			}
		}
		if owner != "" {
			owners = append(owners, owner)
		}
	}
	return owners
}
