package judge

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"proofmill/internal/lang/suite"
	"proofmill/internal/text/usertext"
)

const exitStatusOnly = "The suite gives only an exit status; set test.junit for results test by test."

func (t *trial) tests(ctx context.Context) Result {
	run, base := t.outcome(ctx), t.baseline(ctx)
	var r Result
	r.restsOn("the suite on the change", run.Run)
	r.restsOn("the suite on the base", base.Run)
	if len(run.Tests) == 0 && len(base.Tests) == 0 && run.Incomplete == "" {
		if t.docsOnly() {
			return leftOut("The project has no tests.")
		}
		return r.conclude("", "").unless("No tests were found.")
	}
	if why := t.cutShort(ctx); why != "" {
		r.add(Failure, place{}, "The suite did not run to its end: "+why+".\n"+usertext.Tail(run.Output, maxMessage/2))
	}
	for _, test := range run.Failures() {
		if excuse := t.excuse(ctx, test); excuse != "" {
			t.verdict.Excused = append(t.verdict.Excused, test.ID())
			r.add(Warning, t.locate(ctx, test), test.ID()+" failed, and proves nothing: "+excuse+".")
		} else {
			r.add(Failure, t.locate(ctx, test), failureOf(test, run))
		}
	}
	counts := Counts{Passed: run.Count(suite.Passed), Failed: run.Count(suite.Failed), Skipped: run.Count(suite.Skipped)}
	summary := "The suite exited with status 0."
	if !t.partial && slices.ContainsFunc(run.Tests, suite.Test.Real) {
		t.verdict.Suite = &counts
		summary = fmt.Sprintf("%d passed, %d skipped, %d failed and excused.", counts.Passed, counts.Skipped, len(t.verdict.Excused))
	}
	return r.conclude(summary, "The suite does not pass.").unless(t.notTested(run))
}

func failureOf(test suite.Test, run *observed) string {
	output := cmp.Or(strings.TrimSpace(test.Output), usertext.Tail(run.Output, maxMessage/2))
	return test.ID() + " failed.\n" + output
}

// cutShort says why the head's run is not a whole one, where the base's was.
func (t *trial) cutShort(ctx context.Context) string {
	run, base := t.outcome(ctx), t.baseline(ctx)
	switch {
	case run.Incomplete != "" && run.Incomplete != base.Incomplete:
		return run.Incomplete
	case run.Unreported != "" && slices.ContainsFunc(base.Tests, suite.Test.Real):
		return run.Unreported
	case t.partial:
		return ""
	}
	for _, test := range t.vanished(ctx) {
		crashed := slices.ContainsFunc(run.Failures(), func(failed suite.Test) bool { return failed.Suite == test.Suite })
		if entry, exists := t.head[test.File]; exists && !crashed && entry == t.base[test.File] {
			return test.ID() + " is still there, but did not run"
		}
	}
	return ""
}

// notTested says why a suite that has not failed shows nothing about the change.
func (t *trial) notTested(run *observed) string {
	if run.Incomplete != "" {
		return "As on the base, the suite did not end cleanly: " + run.Incomplete + "."
	}
	if run.Unreported != "" {
		return "The suite exited with status 0, but " + run.Unreported + "."
	}
	best := map[string]suite.Status{}
	for _, test := range run.Tests {
		best[test.Package] = max(best[test.Package], test.Status)
	}
	packages := slices.Sorted(maps.Keys(best))
	for _, change := range t.changed(t.paths.IsSource) {
		owner := ""
		for _, dir := range packages {
			if dir == path.Dir(change.Path) || path.Ext(change.Path) != ".go" && suite.Within(change.Path, dir) {
				owner = dir
			}
		}
		if owner != "" && best[owner] == suite.Skipped {
			return fmt.Sprintf("Every test of the changed package %q was skipped.", owner)
		}
	}
	return ""
}
