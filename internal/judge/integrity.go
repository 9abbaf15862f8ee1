package judge

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/git"
	"proofmill/internal/lang/suite"
	"proofmill/internal/text/usertext"
)

const restNotRun = "The criteria's own tests failed, so the rest of the suite was not run."

func (t *trial) integrity(ctx context.Context) Result {
	run, base := t.outcome(ctx), t.baseline(ctx)
	r := t.tampering(ctx)
	if t.partial {
		return leftOut(restNotRun)
	}
	r.restsOn("the suite on the base", base.Run)
	r.restsOn("the suite on the change", run.Run)
	t.judgeSurvival(ctx, &r)
	t.judgeAids(ctx, &r)
	faults := r.count(Failure)
	t.judgeBaseVersions(ctx, &r)
	if faults > 0 {
		t.amendable = nil
	}
	if len(base.Tests) == 0 && len(r.Findings) == 0 {
		return leftOut("The base has no tests.")
	}
	unverified := t.judgeInline(ctx, &r)
	if base.Opaque() {
		unverified = exitStatusOnly
	}
	passed := "What passed on the base (" + plural(len(t.guarded(ctx)), "test") + ") still does, or is declared."
	return r.conclude(passed, "A test that passed on the base was removed, skipped or broken.").unless(unverified)
}

// judgeSurvival checks that each test that passed on the base still runs and passes.
func (t *trial) judgeSurvival(ctx context.Context, r *Result) {
	for _, test := range t.vanished(ctx) {
		r.add(Failure, place{path: test.File}, test.ID()+" passed on the base and no longer runs. Deleting a test must be declared as such.")
	}
	heirs, allowed := t.successors(ctx), t.permitted(ctx)
	for _, test := range t.guarded(ctx) {
		switch heir, found := heirs[test.ID()]; {
		case !found && allowed.allows(test, envelope.Delete):
			r.add(Notice, place{path: test.File}, test.ID()+" was deleted, as the plan declares.")
		case !found:
		case heir.Status == suite.Skipped && !allowed.allows(test, envelope.Skip):
			r.add(Failure, t.locate(ctx, heir), test.ID()+" passed on the base and is now skipped. Skipping a test must be declared as such.")
		case heir.Status == suite.Failed && t.excuse(ctx, heir) == "":
			r.add(Failure, t.locate(ctx, heir), test.ID()+" passed on the base and now fails.")
		}
	}
	if !t.baseline(ctx).Opaque() {
		return
	}
	for _, change := range t.changed(t.paths.IsTest) {
		moved := func(other git.Change) bool { return other.New.Blob == change.Old.Blob }
		if change.New.Blob == "" && !t.declaresFile(change.Path) && !slices.ContainsFunc(t.changes, moved) {
			r.add(Failure, place{path: change.Path}, "This test file was deleted, which the plan does not declare.")
		}
	}
}

func (t *trial) judgeBaseVersions(ctx context.Context, r *Result) {
	heirs := t.successors(ctx)
	// Those that fail as they are now have been reported, or excused.
	broken := suite.Filter(t.brokenAsTheyWere(ctx, r), func(test suite.Test) bool {
		return heirs[test.ID()].Status == suite.Passed || t.outcome(ctx).passed(test)
	})
	if len(broken) == 0 {
		return
	}
	t.excuse(ctx, broken[0])
	suspects := suite.Filter(t.excuseKnown(ctx, broken), func(test suite.Test) bool { return test.Real() && test.Status == suite.Failed })
	t.excuseFlaky(ctx, suspects, t.versions.rig)
	for _, test := range broken {
		if t.excuses[test.ID()] != "" {
			continue
		}
		output := strings.TrimSpace(test.Output)
		if output == "" {
			output = usertext.Tail(t.baseVersions(ctx).Output, maxMessage/4)
		}
		r.add(Failure, t.locate(ctx, test), test.ID()+" passes as edited, but not in its base version, and the plan does not list it in changes_tests.\n"+output)
		t.amendable = append(t.amendable, test)
	}
}

var docExample = regexp.MustCompile("(?ms)^\\s*//[/!] ?```.*?```|^\\s*>>> .*?(?:\\n\\s*\\n|\"\"\"|''')")

// judgeInline lists the edited tests that live in source files, whose base versions cannot be run apart from the base's code.
func (t *trial) judgeInline(ctx context.Context, r *Result) (unverified string) {
	examples := func(entry git.Entry) string {
		return strings.Join(docExample.FindAllString(t.text(ctx, entry), -1), "\n")
	}
	for _, test := range t.guarded(ctx) {
		old, now := t.base[test.File], t.head[test.File]
		if old == now || !t.paths.IsSource(test.File) {
			continue
		}
		was, _ := t.source(ctx, old).Define(test)
		edited := was != "" && !t.unchanged(ctx, test)
		if was == "" || strings.HasPrefix(test.Name(), suite.Doctest) {
			edited = !onlyAdds(examples(old), examples(now))
		}
		if edited {
			r.add(Warning, t.locate(ctx, test), test.ID()+" is written inside a source file and was edited, so its base version could not be run.")
			unverified = "Tests inside source files were edited, and are not verified."
		}
	}
	return unverified
}

// offerAmendment fills in Undeclared if nothing else stands against the change.
func (t *trial) offerAmendment() {
	other := func(r Result) bool { return r.Status == Failed && !r.Advisory && r.Name != integrityGate }
	if len(t.amendable) == 0 || slices.ContainsFunc(t.verdict.Results, other) {
		return
	}
	edited := slices.DeleteFunc(slices.Clone(t.versions.edits), func(c git.Change) bool { return c.Old.Blob == "" })
	// With no existing file edited there is nothing to approve: a new file is hiding a break.
	if len(edited) == 0 {
		return
	}
	var entries []string
	for _, test := range t.amendable {
		if test.Real() {
			entries = append(entries, test.Function())
			continue
		}
		for _, change := range edited {
			entries = append(entries, change.Path)
		}
	}
	for _, entry := range slices.Compact(entries) {
		t.verdict.Undeclared = append(t.verdict.Undeclared, envelope.TestChange{Test: entry, Reason: "It passes as edited, but not in its base version."})
	}
}
