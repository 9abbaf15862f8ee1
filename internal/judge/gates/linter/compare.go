package linter

import (
	"context"
	"maps"
	"slices"

	"proofmill/internal/judge"
	"proofmill/internal/judge/lintrun"
	"proofmill/internal/judge/settings"
	"proofmill/internal/lang/lint"
	"proofmill/internal/workspace"
)

// checkouts are where one gate's commands run.
type checkouts struct {
	*judge.Pass
	base, change *workspace.Checkout
}

// comparison is what one command said of the base and of the change.
type comparison struct {
	lint.Linter
	before, now lintrun.Result
	// added are the findings of the change that the base does not have.
	added []lint.Finding
	// redefined is set when the base's command fails on a person's change, which runs the linter in another way or not at all.
	redefined bool
}

// leftOut is true of a linter that was only found, and does not work on the base.
func (c comparison) leftOut() bool { return !c.Configured && c.before.Trouble != "" }

func (c comparison) blamesChange() bool { return c.now.Trouble != "" || countErrors(c.added) > 0 }

func (in checkouts) compare(ctx context.Context, linter lint.Linter) (c comparison, err error) {
	c.Linter = linter
	if !linter.Configured {
		if c.before, err = in.Bench.Lint.OnBase(ctx, in.base, linter); err != nil || c.leftOut() {
			return c, err
		}
	}
	if c.now, err = in.lintChange(ctx, linter); err != nil {
		return c, err
	}
	if linter.Configured {
		if c.now.ExitCode == 0 {
			return c, nil
		}
		if c.before, err = in.Bench.Lint.OnBase(ctx, in.base, linter); err != nil {
			return c, err
		}
	}
	// A linter can find more by itself, as when it reads the date or a list of advisories.
	if c.added = in.added(c); c.blamesChange() && c.before.Cached {
		c.before, err = in.Bench.Lint.OnBaseNow(ctx, in.base, linter)
		c.added = in.added(c)
	}
	if err == nil && c.blamesChange() && in.Expect.Inferred && !linter.Configured {
		c.redefined, err = in.isRedefined(ctx, c)
	}
	return c, err
}

// isRedefined is true of a linter whose command the change replaces or removes, and of one that passes with the change's own settings.
func (in checkouts) isRedefined(ctx context.Context, c comparison) (bool, error) {
	linters, err := in.Bench.OwnLinters(ctx, in.Head)
	if err != nil {
		return false, err
	}
	if !slices.ContainsFunc(linters, func(own lint.Linter) bool { return own.Dir == c.Dir && own.Script == c.Script }) {
		return true, nil
	}
	changed, err := settings.Changed.Of(ctx, in.Pass)
	if err != nil || changed.Judged == in.Head {
		return false, err
	}
	c.now, err = in.Bench.Lint.Run(ctx, in.change, c.Linter, in.Head, in.filesFor(c.Linter))
	c.added = in.added(c)
	return !c.blamesChange(), err
}

func (in checkouts) filesFor(linter lint.Linter) []string {
	files := slices.Sorted(maps.Keys(in.After))
	if linter.Formats {
		files = slices.DeleteFunc(files, func(file string) bool { return !in.Touches(file) })
	}
	return files
}

func (in checkouts) lintChange(ctx context.Context, linter lint.Linter) (lintrun.Result, error) {
	changed, err := settings.Changed.Of(ctx, in.Pass)
	if err != nil {
		return lintrun.Result{}, err
	}
	now, err := in.Bench.Lint.Run(ctx, in.change, linter, changed.Judged, in.filesFor(linter))
	now.Findings = slices.DeleteFunc(now.Findings, func(f lint.Finding) bool { return slices.Contains(changed.Merged, f.Path) })
	return now, err
}

func (in checkouts) added(c comparison) []lint.Finding {
	// A configured command that ends in another way than on the base has inherited nothing.
	if c.Configured && c.before.ExitCode != c.now.ExitCode {
		return c.now.Findings
	}
	return newIn(in.Pass, c.before.Findings, c.now.Findings)
}

func countErrors(findings []lint.Finding) (count int) {
	for _, finding := range findings {
		if !finding.Warning {
			count++
		}
	}
	return count
}
