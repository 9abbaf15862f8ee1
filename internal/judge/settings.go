package judge

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"proofmill/internal/config"
	"proofmill/internal/git"
	"proofmill/internal/lang/manifest"
	"proofmill/internal/lang/project"
	"proofmill/internal/lang/suite"
)

// settings is what a change does to the way that tests are run.
type settings struct {
	// judged is the head with the base's settings: the head itself unless the plan lets them change.
	judged string
	result Result
}

// bend is one file's change to how tests run.
type bend struct {
	what string
	// restore is nil for a hook among tests, which the rerun of their base versions stands in for.
	restore *git.Entry
}

func (t *trial) runnerSettings(ctx context.Context) *settings {
	if t.settings != nil {
		return t.settings
	}
	t.settings = &settings{judged: t.Head}
	runner := t.wb.Settings()
	var restore []git.Entry
	for _, change := range t.changes {
		at := place{path: change.Path}
		b := t.bendOf(ctx, change, runner)
		switch {
		case b.what == "" && len(t.wb.Config.Gates) > 0 && project.IsChecker(change.Path):
			b.restore = &change.Old
			t.settings.result.add(Warning, at, "A checker's settings changed. The base's still judge this run.")
		case b.what == "":
		case config.Matches(t.Plan.ChangesRunner, change.Path) || slices.Contains(t.Exempt, change.Path):
			t.settings.result.add(Warning, at, "The plan lets this change "+b.what+". The base's still judge this run.")
		default:
			t.settings.result.add(Failure, at, "This changes "+b.what+", which the plan does not list in changes_runner.")
		}
		if b.restore != nil {
			restore = append(restore, *b.restore)
		}
	}
	if len(restore) > 0 {
		t.settings.judged = t.edit(ctx, t.Head, restore)
	}
	return t.settings
}

func (t *trial) bendOf(ctx context.Context, change git.Change, runner project.Settings) bend {
	file := change.Path
	switch {
	case change.Old.Blob == change.New.Blob:
		return bend{}
	case project.IsShadow(file):
		return bend{"what is loaded in place of the test runner", &change.Old}
	case runner.IsRunner(file) && !t.isNewGround(ctx, change):
		return bend{"how tests or gates are run", &change.Old}
	case manifest.Is(file) && t.paths.IsManifest(file):
		return t.bendOfManifest(ctx, change)
	case !isCode(file):
		return bend{}
	}
	before, after := project.Hooks(file, t.text(ctx, change.Old)), project.Hooks(file, t.text(ctx, change.New))
	switch {
	case before == after || t.isHonestMain(ctx, change, after):
		return bend{}
	case t.paths.IsTest(file):
		return bend{what: "a hook of the test runner"}
	case t.isNewGround(ctx, change):
		return bend{}
	}
	return bend{"the test runner's settings", &change.Old}
}

func (t *trial) bendOfManifest(ctx context.Context, change git.Change) bend {
	before, after := []byte(t.text(ctx, change.Old)), []byte(t.text(ctx, change.New))
	if runner := project.SwappedRunner(change.Path, before, after); runner != "" {
		return bend{"where " + runner + " comes from", &change.Old}
	}
	restored, keys := manifest.Restore(change.Path, before, after)
	if len(keys) == 0 || change.New.Blob == "" || t.isNewGround(ctx, change) {
		return bend{}
	}
	entry := t.write(ctx, change.New, string(restored))
	return bend{strings.Join(keys, ", "), &entry}
}

// isNewGround reports whether a file of settings can govern no test that the base has.
func (t *trial) isNewGround(ctx context.Context, change git.Change) bool {
	base := t.baseline(ctx)
	if len(base.Tests) == 0 && t.wb.Config.Test.Run == "" && len(t.wb.Config.Gates) == 0 {
		return true
	}
	dir := path.Clean(strings.TrimSuffix(path.Dir(change.Path), ".cargo"))
	return change.Old.Blob == "" && dir != "." && !slices.ContainsFunc(base.Tests, func(test suite.Test) bool {
		return suite.Within(test.File, dir) || suite.Within(test.Package, dir)
	})
}

// isHonestMain accepts a TestMain that runs the tests of a package that had
// none, and one that has only moved with its file.
func (t *trial) isHonestMain(ctx context.Context, change git.Change, hook string) bool {
	if path.Ext(change.Path) != ".go" {
		return false
	}
	moved := func(other git.Change) bool { return project.Hooks(other.Path, t.text(ctx, other.Old)) == hook }
	if change.New.Blob == "" || hook != "" && slices.ContainsFunc(t.changed(t.paths.IsTest), moved) {
		return true
	}
	tested := slices.ContainsFunc(t.baseline(ctx).Tests, func(test suite.Test) bool { return test.Package == path.Dir(change.Path) })
	return !tested && strings.Contains(hook, ".Run()") && !strings.Contains(hook, "Exit(0)")
}

// tampering is the part of test-integrity that needs no test to be run.
func (t *trial) tampering(ctx context.Context) Result {
	r := Result{Findings: slices.Clone(t.runnerSettings(ctx).result.Findings)}
	for _, file := range slices.Sorted(maps.Keys(t.TesterFiles)) {
		if t.head[file].Blob != t.TesterFiles[file] && t.paths.IsTest(file) && !t.paths.IsGenerated(file) && !slices.Contains(t.Exempt, file) {
			r.add(Failure, place{path: file}, "The tester's file was altered. A test that looks wrong can be disputed, but not changed.")
		}
	}
	for _, change := range t.changed(func(file string) bool { return t.paths.IsSource(file) && isCode(file) }) {
		found, line := project.Meddling(t.text(ctx, change.Old), t.text(ctx, change.New))
		if found != "" && !config.Matches(t.Plan.ChangesRunner, change.Path) && !slices.Contains(t.Exempt, change.Path) {
			r.add(Failure, place{change.Path, line}, fmt.Sprintf("Source code now deals with the test runner (%q), which the plan does not list in changes_runner.", found))
		}
	}
	return r.conclude("", "The change bends how it is tested.")
}
