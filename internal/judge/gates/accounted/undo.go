package accounted

import (
	"context"
	"slices"

	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/judge/suite"
	"proofmill/internal/lang/testcmd"
	"proofmill/internal/lang/testresult"
)

// maxUndone bounds the files that are taken back one by one, each at the cost of a run of the suite.
const maxUndone = 8

// takeBack accounts for the changes that a test misses. It takes all of them back first, which settles it where none is missed.
func (a accountant) takeBack(ctx context.Context, open []git.Change) error {
	if len(open) == 0 {
		return nil
	}
	anyMissed, err := Misses(ctx, a.Pass, &a.runs, open...)
	for i, change := range open {
		missed := anyMissed
		if err == nil && anyMissed && len(open) > 1 && i < maxUndone {
			missed, err = Misses(ctx, a.Pass, &a.runs, change)
		}
		switch {
		case err != nil:
			return err
		case anyMissed && i >= maxUndone:
			a.name(change, "No test was seen to run this, and too many files changed to take each back by itself.")
		case missed:
			a.Exercised[change.Path] = true
		case change.New.Blob == "":
			a.name(change, "This is deleted, and the tests pass with or without it.")
		case change.Old.Blob == "":
			a.name(change, "This is new. No test was seen to run it, and the tests pass without it.")
		default:
			a.name(change, "No test was seen to run what changed here, and the tests pass without it.")
		}
	}
	return nil
}

func (a accountant) name(change git.Change, reason string) {
	a.Unaccounted = append(a.Unaccounted, File{Path: change.Path, Reason: reason})
}

// Misses reports whether a test that passes on the change no longer does once some files are as their changes had them before.
// It tries the criteria's tests first, which are quick and have often run on that very tree.
func Misses(ctx context.Context, pass *judge.Pass, r *judge.Result, changes ...git.Change) (bool, error) {
	c, err := suite.Of(ctx, pass)
	if err != nil {
		return false, err
	}
	tree, err := c.Without(ctx, changes)
	if err != nil {
		return false, err
	}
	red, err := suite.Red.Of(ctx, c.Pass)
	if err != nil {
		return false, err
	}
	for _, selection := range []testcmd.Selection{red.Selection, testcmd.Everything()} {
		with, err := c.Bench.Test(ctx, c.Judged, selection)
		if err != nil {
			return false, err
		}
		without, err := c.Bench.Test(ctx, tree, selection)
		if err != nil {
			return false, err
		}
		r.RestsOn("tests, with "+changes[0].Path+andOthers(len(changes)-1)+" taken back", without)
		fails := slices.ContainsFunc(without.Failures(), func(test testresult.Test) bool { return test.Kind != testresult.Step && !with.Failed(test) })
		if fails || without.Incomplete != with.Incomplete || without.Count(testresult.Passed) < with.Count(testresult.Passed) {
			return true, nil
		}
	}
	return false, nil
}

func andOthers(n int) string {
	if n == 0 {
		return ""
	}
	return " and " + judge.Plural(n, "other file")
}
