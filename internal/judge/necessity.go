package judge

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/git"
	"proofmill/internal/lang/suite"
)

// hunk is one run of changed lines in a source file.
type hunk struct {
	file string
	// line is the first of the new lines, or the one after the removed ones.
	line, added int
	removed     []string
}

func (t *trial) necessity(ctx context.Context) Result {
	hunks := t.hunks(ctx)
	if len(hunks) == 0 {
		return leftOut("No source code changed.")
	}
	budget := cmp.Or(t.wb.Config.Necessity.Budget, min(5*time.Minute, 20*time.Second+2*t.baseline(ctx).Duration))
	limited, stop := context.WithTimeout(ctx, budget)
	defer stop()
	for _, criterion := range t.Plan.Criteria {
		if !slices.ContainsFunc(t.verdict.Criteria, func(p Proof) bool { return p.ID == criterion.ID }) {
			t.verdict.Criteria = append(t.verdict.Criteria, Proof{Criterion: criterion, Status: Unverified})
		}
	}
	var r Result
	for i, h := range hunks {
		healthy := t.err == nil
		noticed := t.revert(limited, h, &r)
		if limited.Err() != nil && ctx.Err() == nil && healthy {
			t.err = nil // the budget ran out, which is nobody's fault
			r.add(Notice, place{}, fmt.Sprintf("The time budget ran out with %d of %d hunks untried.", len(hunks)-i, len(hunks)))
			return necessityResult(r).unless("The time budget ran out before every hunk was tried.")
		}
		if !noticed {
			r.add(Warning, place{h.file, h.line}, "No test notices when this change is reverted.")
		}
	}
	return necessityResult(r)
}

func necessityResult(r Result) Result {
	if r.Status, r.Summary = Passed, "Some test notices each change to the source."; r.count(Warning) > 0 {
		r.Status, r.Summary = Failed, "No test notices "+plural(r.count(Warning), "change")+" to the source."
	}
	return r
}

// revert reports whether any test notices a hunk being taken back, and gives it to the criteria whose tests do.
func (t *trial) revert(ctx context.Context, h hunk, r *Result) bool {
	rig := t.rig("reverted", t.edit(ctx, t.runnerSettings(ctx).judged, []git.Entry{t.reverted(ctx, h)}))
	purpose := fmt.Sprintf("tests with %s:%d reverted", h.file, h.line)
	noticed := false
	if names := t.names(envelope.Criterion.NeedsTests); len(names) > 0 && !t.exitStatusOnly(ctx) {
		run := t.runNamed(ctx, rig, names)
		r.restsOn(purpose, run.Run)
		fails := func(name string) bool {
			return !slices.Contains([]string{didPass, wasSkipped, notFound}, t.fared(ctx, run, name))
		}
		for i, proof := range t.verdict.Criteria {
			if t.err == nil && slices.ContainsFunc(t.namesOf(proof.Criterion), fails) {
				noticed, t.verdict.Criteria[i].Code = true, append(proof.Code, fmt.Sprintf("%s:%d", h.file, h.line))
			}
		}
	}
	if noticed {
		return true
	}
	run := t.observe(rig.Test(ctx, suite.Selection{}))
	r.restsOn(purpose, run.Run)
	base := t.baseline(ctx)
	return run.Incomplete != "" && run.Incomplete != base.Incomplete || slices.ContainsFunc(run.Failures(), func(test suite.Test) bool {
		return base.byID[test.ID()].Status != suite.Failed
	})
}

func (t *trial) reverted(ctx context.Context, h hunk) git.Entry {
	entry, exists := t.head[h.file]
	lines := slices.Collect(strings.Lines(t.text(ctx, entry)))
	start := min(h.line-1, len(lines))
	text := strings.Join(slices.Replace(lines, start, min(start+h.added, len(lines)), h.removed...), "")
	// The base's own entry keeps the tree equal to one that may have been tested already.
	if !exists || text == t.text(ctx, t.base[h.file]) {
		return entriesOf(t.base, []string{h.file})[0]
	}
	return t.write(ctx, entry, text)
}

// inertLine matches a line that no test could notice.
var inertLine = regexp.MustCompile(`^\s*(?:(?://|# |/\*|\* |\*/).*)?\s*$`)

// maxPathspecs keeps git's command line within what the kernel takes.
const maxPathspecs = 500

func (t *trial) hunks(ctx context.Context) []hunk {
	arguments := []string{"-U0", "--"}
	for _, change := range t.changed(t.paths.IsSource) {
		if change.New.Mode != git.ModeSymlink && change.Old.Blob != change.New.Blob && len(arguments) < maxPathspecs {
			arguments = append(arguments, change.Path)
		}
	}
	if len(arguments) == 2 {
		return nil
	}
	patch, err := t.wb.Repo.Diff(ctx, t.Base, t.Head, arguments...)
	t.note(err)
	files, _, err := gitdiff.Parse(strings.NewReader(patch))
	t.note(err)
	var hunks []hunk
	for _, file := range files {
		for _, fragment := range file.TextFragments {
			if slices.ContainsFunc(fragment.Lines, func(l gitdiff.Line) bool { return !inertLine.MatchString(l.Line) }) {
				hunks = append(hunks, newHunk(cmp.Or(file.NewName, file.OldName), fragment))
			}
		}
	}
	return hunks
}

func newHunk(file string, fragment *gitdiff.TextFragment) hunk {
	h := hunk{file: file, line: int(fragment.NewPosition), added: int(fragment.NewLines)}
	if h.added == 0 {
		h.line++
	}
	for _, line := range fragment.Lines {
		if line.Op == gitdiff.OpDelete {
			h.removed = append(h.removed, line.Line)
		}
	}
	return h
}
