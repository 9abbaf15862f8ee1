package judge

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/git"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/suite"
)

// observed is a run of tests, indexed.
type observed struct {
	*testrun.Run
	byID  map[string]suite.Test
	names *suite.Index
}

func (t *trial) observe(run *testrun.Run, err error) *observed {
	if !t.note(err) || run == nil {
		run = &testrun.Run{}
	}
	return &observed{Run: run, byID: run.ByID()}
}

func (o *observed) find(name string) []suite.Test {
	if o.names == nil {
		index := suite.NewIndex(o.Tests)
		o.names = &index
	}
	return o.names.Find(name)
}

func (o *observed) passed(test suite.Test) bool { return o.byID[test.ID()].Status == suite.Passed }

func (t *trial) baseline(ctx context.Context) *observed {
	if t.before == nil {
		baseline, err := t.wb.Baseline(ctx)
		t.before = t.observe(baseline.Run, err)
	}
	return t.before
}

// quickSuite is a suite so short that running some of it first would save nothing.
const quickSuite = 2 * time.Second

// outcome is the full suite on the head; or only the criteria's own tests, if those fail.
func (t *trial) outcome(ctx context.Context) *observed {
	if t.after != nil {
		return t.after
	}
	rig := t.rig("head", t.runnerSettings(ctx).judged)
	if names := t.names(envelope.Criterion.NeedsTests); len(names) > 0 && t.baseline(ctx).Testing > quickSuite && t.selects(ctx) {
		t.after = t.observe(rig.Test(ctx, t.selection(ctx, names)))
		if t.partial = t.after.TimedOut || t.after.SetupFailed || slices.ContainsFunc(names, t.failsNow(ctx)); t.partial {
			return t.after
		}
	}
	if t.wantsBaseVersions {
		t.startBaseVersions(ctx)
	}
	t.after = t.observe(rig.Test(ctx, suite.Selection{}))
	return t.after
}

// selects reports whether the runner can run less than everything.
func (t *trial) selects(ctx context.Context) bool {
	return !t.baseline(ctx).Opaque() && (t.wb.Config.Test.Run == "" || t.wb.Config.Test.Select != "")
}

func (t *trial) failsNow(ctx context.Context) func(name string) bool {
	return func(name string) bool {
		found := t.resolve(t.after, name)
		return slices.ContainsFunc(found, hasStatus(suite.Failed)) || len(found) == 0 && t.didNotBuild(ctx, t.after, name)
	}
}

func hasStatus(status suite.Status) func(suite.Test) bool {
	return func(test suite.Test) bool { return test.Status == status }
}

// namesOf returns the tests that the tester named for a criterion.
func (t *trial) namesOf(criterion envelope.Criterion) []string {
	var names []string
	for _, proof := range t.Proofs {
		if proof.ID == criterion.ID {
			names = append(names, proof.Tests...)
		}
	}
	return names
}

func (t *trial) names(of func(envelope.Criterion) bool) []string {
	var names []string
	for _, criterion := range t.Plan.Criteria {
		if of(criterion) {
			names = append(names, t.namesOf(criterion)...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// resolve returns the tests that a name stands for. Of namesakes, those in changed files are meant.
func (t *trial) resolve(run *observed, name string) []suite.Test {
	found := run.find(name)
	if own := suite.Filter(found, func(test suite.Test) bool { return t.base[test.File] != t.head[test.File] }); len(own) > 0 {
		return own
	}
	return found
}

// homes returns the changed test files that may define a test.
func (t *trial) homes(ctx context.Context, name string) []string {
	var sure, possible []string
	for _, change := range t.changed(t.paths.IsTest) {
		if change.New.Blob == "" || !isCode(change.Path) || path.Base(change.Path) == "conftest.py" {
			continue
		}
		if text := t.text(ctx, change.New); suite.Mentions(text, name) || name == change.Path {
			sure = append(sure, change.Path)
		} else if suite.MayDefine(text, name) {
			possible = append(possible, change.Path)
		}
	}
	if len(sure) > 0 {
		return sure
	}
	return possible
}

// selection runs the named tests, or everything if it cannot tell where one is.
func (t *trial) selection(ctx context.Context, names []string) suite.Selection {
	if !t.selects(ctx) {
		return suite.Selection{}
	}
	var files []string
	for _, name := range names {
		homes := t.homes(ctx, name)
		for _, test := range t.baseline(ctx).find(name) {
			if _, exists := t.head[test.File]; exists {
				homes = append(homes, test.File)
			}
		}
		if len(homes) == 0 {
			return suite.Selection{}
		}
		files = append(files, homes...)
	}
	return suite.Selection{Files: slices.Compact(slices.Sorted(slices.Values(files))), Names: names}
}

// didNotBuild reports whether a test is absent from a run because its file or package was broken.
func (t *trial) didNotBuild(ctx context.Context, run *observed, name string) bool {
	files := t.homes(ctx, name)
	for _, test := range t.baseline(ctx).find(name) {
		files = append(files, test.File)
	}
	return slices.ContainsFunc(files, func(file string) bool {
		return slices.ContainsFunc(run.Tests, func(test suite.Test) bool { return test.Broken && builtWith(test, file) })
	})
}

// builtWith reports whether a file has to build for a test to run.
func builtWith(test suite.Test, file string) bool {
	switch {
	case test.File == "":
		return suite.Within(file, test.Package)
	case path.Ext(file) == ".go":
		return path.Dir(file) == path.Dir(test.File)
	}
	return file == test.File
}

// selectionOf runs some tests that have run before.
func selectionOf(tests []suite.Test) suite.Selection {
	var selection suite.Selection
	for _, test := range tests {
		if test.File == "" {
			return suite.Selection{}
		}
		selection.Files, selection.Names = append(selection.Files, test.File), append(selection.Names, test.Name())
	}
	slices.Sort(selection.Files)
	selection.Files = slices.Compact(selection.Files)
	return selection
}

// rerunner returns a function that runs some tests afresh each time it is called.
func (t *trial) rerunner(rig *testrun.Rig, tests []suite.Test) func(context.Context) *observed {
	selection := selectionOf(tests)
	return func(ctx context.Context) *observed {
		run := t.observe(rig.Retest(ctx, selection))
		missed := func(test suite.Test) bool { return run.byID[test.ID()].Status == suite.Skipped }
		// Not every runner can pick a subtest out by name.
		if selection.Names != nil && run.Incomplete == "" && slices.ContainsFunc(tests, missed) {
			selection.Names = nil
			return t.observe(rig.Retest(ctx, selection))
		}
		return run
	}
}

// testChanges are the changes to tests as they are run, which is without any to the runner's settings.
func (t *trial) testChanges(ctx context.Context) []git.Change {
	changes := testrun.Differences(t.base, t.files(ctx, t.runnerSettings(ctx).judged))
	return slices.DeleteFunc(changes, func(c git.Change) bool { return !t.paths.IsTest(c.Path) })
}

var dataFiles = []string{
	".png", ".jpg", ".jpeg", ".gif", ".webp", ".ico", ".svg", ".pdf", ".woff", ".woff2", ".ttf", ".zip", ".gz", ".bin", ".wasm",
	".json", ".xml", ".csv", ".txt", ".md", ".snap", ".golden", ".lock", ".sum", ".yml", ".yaml", ".toml",
}

func isCode(file string) bool { return !slices.Contains(dataFiles, strings.ToLower(path.Ext(file))) }

// onlyAdds reports whether every line of before is still in after, in order.
func onlyAdds(before, after string) bool {
	kept := strings.Split(before, "\n")
	for line := range strings.SplitSeq(after, "\n") {
		if len(kept) > 0 && line == kept[0] {
			kept = kept[1:]
		}
	}
	return len(kept) == 0
}
