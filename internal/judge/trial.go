package judge

import (
	"context"
	"fmt"
	"slices"

	"proofmill/internal/git"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/suite"
)

// trial is one subject being judged. It makes each observation once, so that
// all gates share one account of what passed.
//
// Its methods return no errors. After trouble with the machine they note it
// and return empty values, and the verdict is thrown away.
type trial struct {
	Subject
	wb    *testrun.Workbench
	paths testrun.Paths
	err   error

	base, head map[string]git.Entry
	changes    []git.Change
	verdict    Verdict
	results    map[string]Result

	rigs    map[string]*testrun.Rig
	sources map[string]suite.Source
	// Each of these is nil until it is first needed.
	before, red, after *observed
	settings           *settings
	allowed            permissions
	heirs              map[string]suite.Test
	excuses            map[string]string
	versions           *baseVersions

	// partial is set when the criteria's own tests failed, and the rest of the suite was not run.
	partial           bool
	wantsBaseVersions bool
	// amendable are the tests whose only fault is an edit that was not declared.
	amendable []suite.Test
}

func newTrial(ctx context.Context, wb *testrun.Workbench, s Subject) *trial {
	t := &trial{
		Subject: s, wb: wb, paths: wb.Paths(),
		results: map[string]Result{}, rigs: map[string]*testrun.Rig{}, sources: map[string]suite.Source{},
	}
	if s.Base != wb.Base {
		t.err = fmt.Errorf("the subject's base is %s, but the workbench's is %s", s.Base, wb.Base)
	}
	tree, err := wb.Repo.Tree(ctx, s.Head)
	t.note(err)
	t.verdict = Verdict{Tree: tree, Results: []Result{}}
	t.base, t.head = t.files(ctx, s.Base), t.files(ctx, s.Head)
	t.changes = testrun.Differences(t.base, t.head)
	// One process now, and not one for each file later.
	var entries []git.Entry
	for _, change := range t.changes {
		if isCode(change.Path) || t.paths.IsManifest(change.Path) {
			entries = append(entries, change.Old, change.New)
		}
	}
	t.read(ctx, entries...)
	return t
}

// note keeps the first error, and reports whether all is still well.
func (t *trial) note(err error) bool {
	if t.err == nil {
		t.err = err
	}
	return t.err == nil
}

func (t *trial) files(ctx context.Context, rev string) map[string]git.Entry {
	files, err := t.wb.Files(ctx, rev)
	t.note(err)
	return files
}

func (t *trial) read(ctx context.Context, entries ...git.Entry) map[string][]byte {
	blobs, err := t.wb.Read(ctx, entries)
	t.note(err)
	return blobs
}

// text returns a file's content, which is empty if it does not exist.
func (t *trial) text(ctx context.Context, entry git.Entry) string {
	return string(t.read(ctx, entry)[entry.Blob])
}

func (t *trial) source(ctx context.Context, entry git.Entry) suite.Source {
	if _, known := t.sources[entry.Blob]; !known {
		t.sources[entry.Blob] = suite.NewSource(t.text(ctx, entry))
	}
	return t.sources[entry.Blob]
}

// locate points at a test in the head.
func (t *trial) locate(ctx context.Context, test suite.Test) place {
	entry, exists := t.head[test.File]
	if !exists {
		return place{path: test.File}
	}
	_, line := t.source(ctx, entry).Define(test)
	return place{test.File, line}
}

// edit returns a commit's or a tree's tree with entries put in.
func (t *trial) edit(ctx context.Context, onto string, entries []git.Entry) string {
	tree, err := t.wb.Edit(ctx, onto, entries)
	t.note(err)
	return tree
}

func (t *trial) write(ctx context.Context, like git.Entry, content string) git.Entry {
	blob, err := t.wb.Repo.WriteBlob(ctx, []byte(content))
	t.note(err)
	like.Blob = blob
	return like
}

// rig returns the rig for one purpose. No two purposes share a checkout, so none can disturb another.
func (t *trial) rig(purpose, rev string) *testrun.Rig {
	if t.rigs[purpose] == nil {
		t.rigs[purpose] = t.wb.Rig(rev)
	}
	t.rigs[purpose].Switch(rev)
	return t.rigs[purpose]
}

func (t *trial) changed(kind func(string) bool) []git.Change {
	return slices.DeleteFunc(slices.Clone(t.changes), func(c git.Change) bool { return !kind(c.Path) })
}

func (t *trial) docsOnly() bool {
	return len(t.changes) > 0 && len(t.changed(t.paths.IsDoc)) == len(t.changes)
}

// unchanged reports whether a test of the head is written as it was on the base.
func (t *trial) unchanged(ctx context.Context, test suite.Test) bool {
	old, existed := t.baseline(ctx).byID[test.ID()]
	switch {
	case !existed:
		return false
	case test.File == "":
		return !slices.ContainsFunc(t.changed(t.paths.IsTest), func(c git.Change) bool {
			return c.Old.Blob != "" && suite.Mentions(t.text(ctx, c.Old), test.Name())
		})
	case test.Broken:
		return !slices.ContainsFunc(t.changed(t.paths.IsTest), func(c git.Change) bool { return builtWith(test, c.Path) })
	case t.base[old.File].Blob == t.head[test.File].Blob:
		return true
	}
	was, _ := t.source(ctx, t.base[old.File]).Define(old)
	now, _ := t.source(ctx, t.head[test.File]).Define(test)
	if was == "" && now == "" {
		return onlyAdds(t.text(ctx, t.base[old.File]), t.text(ctx, t.head[test.File]))
	}
	return was == now
}
