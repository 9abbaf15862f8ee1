// Package settings finds what a change does to the way that tests are run.
//
// Whatever it does, the base's settings judge it.
package settings

import (
	"context"
	"path"
	"slices"
	"strings"

	"proofmill/internal/config"
	"proofmill/internal/git"
	"proofmill/internal/judge"
	"proofmill/internal/lang"
	"proofmill/internal/lang/pathset"
	"proofmill/internal/lang/testresult"
)

// Changes is what became of the runner's settings.
type Changes struct {
	// Judged is the head with the base's settings: the head itself unless they changed.
	Judged string
	// Merged lists the files of Judged that are partly the base's and partly the head's, as nobody wrote them.
	Merged   []string
	Findings []judge.Finding
}

// Changed finds the changes to the settings of test runners and linters, and takes them back.
var Changed = judge.NewFact(find)

// difference is one file's change to how tests run.
type difference struct {
	what string
	// restore is nil for a hook among tests, which the rerun of their base versions stands in for.
	restore *git.Entry
}

type finder struct {
	*judge.Pass
	runner lang.RunnerFiles
}

func find(ctx context.Context, pass *judge.Pass) (Changes, error) {
	f := finder{Pass: pass, runner: pass.Bench.RunnerFiles()}
	var r judge.Result
	var restore []git.Entry
	var merged []string
	for _, change := range pass.Files {
		d, err := f.differenceIn(ctx, change)
		if err != nil {
			return Changes{}, err
		}
		at := judge.Place{Path: change.Path}
		linters := d.what == "" && pass.Paths.IsLinterSettings(change.Path) && len(pass.Bench.Config.Gates)+len(pass.Bench.Linters()) > 0
		switch {
		case linters && pass.Expect.Inferred:
			r.Add(judge.Warning, at, "This changes a linter's settings.")
		case linters:
			d.restore = &change.Old
			r.Add(judge.Warning, at, "A linter's settings changed. The base's settings still judge this run.")
		case d.what == "":
		case pass.Expect.Inferred:
			r.Add(judge.Warning, at, "This changes "+d.what+".")
		case config.Matches(pass.Expect.RunnerChanges, change.Path) || pass.Expect.IsExempt(change.Path):
			r.Add(judge.Warning, at, "The plan lets this change "+d.what+". The base's still judge this run.")
		default:
			r.Add(judge.Failure, at, "This changes "+d.what+", which the plan does not list in changes_runner.")
		}
		if d.restore != nil {
			restore = append(restore, *d.restore)
			if d.restore.Blob != change.Old.Blob {
				merged = append(merged, change.Path)
			}
		}
	}
	if len(restore) == 0 {
		return Changes{Judged: pass.Head, Findings: r.Findings}, nil
	}
	judged, err := pass.Bench.Edit(ctx, pass.Head, restore)
	return Changes{Judged: judged, Merged: merged, Findings: r.Findings}, err
}

func (f finder) differenceIn(ctx context.Context, change git.Change) (difference, error) {
	file := change.Path
	switch {
	case change.Old.Blob == change.New.Blob:
		return difference{}, nil
	case f.Paths.IsShadow(file):
		return difference{"what is loaded in place of the test runner", &change.Old}, nil
	case f.runner.Has(file):
		return f.unlessNewGround(ctx, change, difference{"how tests or gates are run", &change.Old})
	case f.Paths.OfSettings(file) != nil:
		return f.inManifest(ctx, change)
	case !lang.IsCode(file):
		return difference{}, nil
	}
	return f.inHook(ctx, change)
}

func (f finder) inManifest(ctx context.Context, change git.Change) (difference, error) {
	kept := f.Paths.OfSettings(change.Path).KeepSettings(f.EditOf(change))
	if kept.Runner != "" {
		return difference{"where " + kept.Runner + " comes from", &change.Old}, nil
	}
	if len(kept.Keys) == 0 || change.New.Blob == "" {
		return difference{}, nil
	}
	entry, err := f.Bench.Write(ctx, change.New, kept.Content)
	if err != nil {
		return difference{}, err
	}
	return f.unlessNewGround(ctx, change, difference{strings.Join(kept.Keys, ", "), &entry})
}

func (f finder) inHook(ctx context.Context, change git.Change) (difference, error) {
	before := f.Paths.Hook(change.Path, f.Text(change.Old))
	after := f.Paths.Hook(change.Path, f.Text(change.New))
	if before.Text == after.Text {
		return difference{}, nil
	}
	if before.OwnFolder || after.OwnFolder {
		if harmless, err := f.isHarmless(ctx, change, after); harmless || err != nil {
			return difference{}, err
		}
	}
	if f.Paths.IsTest(change.Path) {
		return difference{what: "a hook of the test runner"}, nil
	}
	return f.unlessNewGround(ctx, change, difference{"the test runner's settings", &change.Old})
}

// isHarmless accepts a folder's hook that has only moved with its file, or that runs the tests of a folder that had none.
func (f finder) isHarmless(ctx context.Context, change git.Change, hook lang.Hook) (bool, error) {
	moved := func(other git.Change) bool { return f.Paths.Hook(other.Path, f.Text(other.Old)).Text == hook.Text }
	if change.New.Blob == "" || hook.Text != "" && slices.ContainsFunc(f.Changed(f.Paths.IsTest), moved) {
		return true, nil
	}
	base, err := f.Bench.Baseline(ctx)
	if err != nil {
		return false, err
	}
	tested := slices.ContainsFunc(base.Tests, func(test testresult.Test) bool { return test.Package == path.Dir(change.Path) })
	return !tested && hook.RunsTests, nil
}

// unlessNewGround drops a difference in settings that can govern no test that the base has.
func (f finder) unlessNewGround(ctx context.Context, change git.Change, d difference) (difference, error) {
	base, err := f.Bench.Baseline(ctx)
	if err != nil {
		return difference{}, err
	}
	if len(base.Tests) == 0 && f.Bench.Config.Test.Run == "" && len(f.Bench.Config.Gates) == 0 {
		return difference{}, nil
	}
	dir := lang.Governs(change.Path)
	governed := slices.ContainsFunc(base.Tests, func(test testresult.Test) bool {
		return pathset.Within(test.File, dir) || pathset.Within(test.Package, dir)
	})
	if change.Old.Blob == "" && dir != "." && !governed {
		return difference{}, nil
	}
	return d, nil
}
