package judge

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/git"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/suite"
	"proofmill/internal/sandbox"
)

// baseVersions is the base's tests, as the base wrote them, against the new code.
type baseVersions struct {
	// tests are those that the change to test files could have touched.
	tests     []suite.Test
	selection suite.Selection
	// edits are the changes that are taken back.
	edits []git.Change

	rig  *testrun.Rig
	stop context.CancelFunc
	done chan struct{}
	run  *testrun.Run
	err  error
	seen *observed
}

// startBaseVersions runs them beside the full suite, where each has a loopback of its own.
func (t *trial) startBaseVersions(ctx context.Context) {
	if t.versions != nil {
		return
	}
	v := t.planBaseVersions(ctx)
	t.versions, v.done = v, make(chan struct{})
	var background context.Context
	background, v.stop = context.WithCancel(ctx)
	if len(v.tests) == 0 {
		close(v.done)
		return
	}
	v.rig = t.rig("base versions", t.without(ctx, v.edits))
	go func() {
		defer close(v.done)
		v.run, v.err = v.rig.Test(background, v.selection)
	}()
	if t.wb.Sandbox.Kind() == sandbox.None {
		<-v.done
	}
}

func (v *baseVersions) abandon() {
	v.stop()
	<-v.done
}

func (t *trial) baseVersions(ctx context.Context) *observed {
	t.startBaseVersions(ctx)
	v := t.versions
	if <-v.done; v.seen == nil {
		v.seen = t.observe(v.run, v.err)
	}
	return v.seen
}

// failsAsItWas reports whether a test's base version does not pass against the new code.
func (t *trial) failsAsItWas(ctx context.Context, test suite.Test) bool {
	return t.baseVersions(ctx).byID[test.ID()].Status == suite.Failed
}

// without returns the head's tree with some changes taken back.
func (t *trial) without(ctx context.Context, changes []git.Change) string {
	entries := make([]git.Entry, len(changes))
	for i, change := range changes {
		entries[i] = change.Old
	}
	return t.edit(ctx, t.runnerSettings(ctx).judged, entries)
}

func (t *trial) planBaseVersions(ctx context.Context) *baseVersions {
	v, base := &baseVersions{}, t.baseline(ctx)
	holdsTests, reached := t.filesWithTests(ctx), reach{}
	for _, change := range t.testChanges(ctx) {
		// A fixture that the plan lists stays as it is now.
		if !holdsTests[change.Path] && (t.declaresFile(change.Path) || base.Opaque() && t.declaresTestIn(ctx, change)) {
			continue
		}
		v.edits = append(v.edits, change)
		if change.Old.Blob != change.New.Blob {
			reached[t.reachOf(ctx, change, holdsTests[change.Path])] = true
		}
	}
	delete(reached, "")
	v.tests = suite.Filter(base.Tests, func(test suite.Test) bool {
		return test.Status == suite.Passed && !t.permitted(ctx).allows(test, envelope.Edit) && reached.has(test)
	})
	if t.selects(ctx) {
		v.selection.Files = selectionOf(v.tests).Files
	}
	return v
}

// declaresTestIn stands in for a list of tests where the runner gives none.
func (t *trial) declaresTestIn(ctx context.Context, change git.Change) bool {
	return slices.ContainsFunc(t.Plan.ChangesTests, func(c envelope.TestChange) bool { return suite.Mentions(t.text(ctx, change.Old), c.Test) })
}

// reach is a set of files, of "folder/*" and of "folder/**".
type reach map[string]bool

const everything = "./**"

// exports matches a file of tests that lends helpers to others.
var exports = regexp.MustCompile(`(?m)^(?:export |module\.exports|exports\.)`)

func (r reach) has(test suite.Test) bool {
	if test.File == "" {
		return len(r) > 0
	}
	if r[test.File] || r[path.Dir(test.File)+"/*"] || r[everything] {
		return true
	}
	for dir := path.Dir(test.File); dir != "." && dir != "/"; dir = path.Dir(dir) {
		if r[dir+"/**"] {
			return true
		}
	}
	return false
}

// reachOf says which of the base's tests a change to a test file could affect.
func (t *trial) reachOf(ctx context.Context, change git.Change, holdsTests bool) string {
	file, added := change.Path, change.Old.Blob == ""
	inert := func() bool { return suite.Inert(file, t.text(ctx, change.Old), t.text(ctx, change.New)) }
	switch name := path.Base(file); {
	case strings.HasSuffix(name, "_test.go") && !inert():
		return path.Dir(file) + "/*"
	case strings.HasSuffix(name, "_test.go"):
		return ""
	case name == "conftest.py":
		return path.Dir(file) + "/**"
	case path.Ext(name) == ".py" && t.spills(ctx, change):
		return everything
	case holdsTests && !exports.MatchString(t.text(ctx, change.Old)) || snapshotOwner(file) != file:
		return snapshotOwner(file)
	case added && !strings.Contains(file, "__mocks__/"):
		return ""
	}
	if owner, _, found := strings.Cut("./"+file, "/testdata/"); found {
		return path.Clean(owner) + "/**"
	}
	return everything
}

// spills reports whether a Python file could affect tests in other files, which share its process.
func (t *trial) spills(ctx context.Context, change git.Change) bool {
	name := path.Base(change.Path)
	if !strings.HasPrefix(name, "test_") && !strings.HasSuffix(name, "_test.py") {
		return name != "__init__.py" || t.text(ctx, change.New) != ""
	}
	old := map[string]bool{}
	for line := range strings.Lines(t.text(ctx, change.Old)) {
		old[line] = true
	}
	added := slices.DeleteFunc(slices.Collect(strings.Lines(t.text(ctx, change.New))), func(line string) bool { return old[line] })
	return !suite.Inert(change.Path, "", strings.Join(added, ""))
}

// brokenAsTheyWere lists the undeclared tests that do not pass in their base versions.
func (t *trial) brokenAsTheyWere(ctx context.Context, r *Result) []suite.Test {
	run := t.baseVersions(ctx)
	r.restsOn("the base's versions of tests on the change", run.Run)
	var failed, unbuilt []suite.Test
	for _, test := range t.versions.tests {
		if seen, ran := run.byID[test.ID()]; !ran && !test.Parent {
			unbuilt = append(unbuilt, test)
		} else if ran && seen.Status != suite.Passed && !seen.Parent {
			failed = append(failed, seen)
		}
	}
	if len(unbuilt) > 0 && (run.Incomplete != "" || len(run.Failures()) > 0) {
		failed = append(failed, t.judgeUnbuilt(ctx, unbuilt, r)...)
	}
	return failed
}

// judgeUnbuilt deals with tests whose base versions do not build. If the plan
// declares a neighbour, their file is taken as it is now, and they must be
// unchanged in it.
func (t *trial) judgeUnbuilt(ctx context.Context, tests []suite.Test, r *Result) []suite.Test {
	heirs := t.successors(ctx)
	edited := suite.Filter(tests, func(test suite.Test) bool {
		was, _ := t.source(ctx, t.base[test.File]).Define(test)
		heir, found := heirs[test.ID()]
		if !found {
			return false
		}
		now, _ := t.source(ctx, t.head[heir.File]).Define(heir)
		return was != now
	})
	if len(edited) > 0 {
		return edited
	}
	declared := t.filesWithDeclaredTests(ctx)
	if len(declared) == 0 {
		return tests
	}
	edits := slices.DeleteFunc(slices.Clone(t.versions.edits), func(c git.Change) bool {
		return c.Old.Blob == "" || declared[c.Path] || declared[snapshotOwner(c.Path)]
	})
	run := t.outcome(ctx)
	if len(edits) > 0 {
		run = t.observe(t.rig("declared versions", t.without(ctx, edits)).Test(ctx, suite.Selection{}))
		r.restsOn("the base's helpers with the declared tests", run.Run)
	}
	return suite.Filter(tests, func(test suite.Test) bool {
		heir, found := heirs[test.ID()]
		return found && !run.passed(heir)
	})
}
