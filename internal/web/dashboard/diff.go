package dashboard

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"proofmill/internal/judge"
	"proofmill/internal/judge/gates/necessity"
	"proofmill/internal/record/run"
	"proofmill/internal/store"
	"proofmill/internal/text/usertext"
)

// A page holds this much of a diff; the download holds all.
const (
	maxDiffLines = 5000
	maxDiffFiles = 500
	maxLineSize  = 2000
	maxDiffSize  = 2 << 20
)

type diffView struct {
	// Round is the round whose change is shown; nil if the run has none.
	Round *run.Round
	Files []diffFile
	// Loose are the findings that belong to no file shown.
	Loose  []judge.Finding
	Lines  *necessity.Account
	Cut    bool
	Judged *judgement
	room   int
}

type diffFile struct {
	Path, Note     string
	Added, Deleted int64
	Hunks          []hunk
	// Loose are the file's findings that belong to no line shown.
	Loose []judge.Finding
}

type hunk struct {
	Header   string
	Untested bool
	Lines    []diffLine
}

type diffLine struct {
	Old, New int
	Op       gitdiff.LineOp
	Text     string
	Findings []judge.Finding
}

func (l diffLine) Class() string {
	return map[gitdiff.LineOp]string{gitdiff.OpAdd: "added", gitdiff.OpDelete: "removed"}[l.Op]
}

// patchRound is the round asked for, or else the round with the latest work.
func (v *visit) patchRound() *run.Round {
	if asked := v.number("round"); asked > 0 && asked <= len(v.run.Rounds) {
		return &v.run.Rounds[asked-1]
	}
	return v.run.LatestWork()
}

func (d *Dashboard) diffPage(v *visit) error {
	round := v.patchRound()
	patch, err := d.Store.Patch(v.Context(), v.run, round)
	if errors.Is(err, store.ErrNotFound) {
		return v.page("diff", diffView{Round: round})
	}
	if err != nil {
		return err
	}
	start := &io.LimitedReader{R: patch, N: maxDiffSize}
	files, notice, err := gitdiff.Parse(start)
	view := diffView{Round: round, room: maxDiffLines, Cut: err != nil || notice != "" || start.N == 0 || len(files) > maxDiffFiles}
	view.Judged = judgementOf(v.run, round)
	if round.Verdict != nil && (view.Judged == nil || !view.Judged.Overtaken) {
		view.Lines = necessity.Lines.Of(round.Verdict)
		for _, result := range round.Verdict.Results {
			view.Loose = append(view.Loose, result.Findings...)
		}
	}
	for _, file := range files[:min(len(files), maxDiffFiles)] {
		view.add(file)
	}
	return v.page("diff", view)
}

func (view *diffView) add(file *gitdiff.File) {
	shown := diffFile{Path: cmp.Or(file.NewName, file.OldName), Note: fileNote(file)}
	shown.Loose = take(&view.Loose, func(f judge.Finding) bool { return f.Path == shown.Path })
	for _, fragment := range file.TextFragments {
		shown.Added, shown.Deleted = shown.Added+fragment.LinesAdded, shown.Deleted+fragment.LinesDeleted
		if len(fragment.Lines) > view.room {
			view.Cut, shown.Note = true, "too large to show whole"
			continue
		}
		view.room -= len(fragment.Lines)
		shown.addHunk(fragment)
	}
	view.Files = append(view.Files, shown)
}

func fileNote(file *gitdiff.File) string {
	switch {
	case file.IsBinary:
		return "binary"
	case file.IsNew:
		return "new"
	case file.IsDelete:
		return "deleted"
	case file.IsRename:
		return "was " + file.OldName
	case file.NewMode != 0 && file.NewMode != file.OldMode:
		return "mode changed"
	}
	return ""
}

func (file *diffFile) addHunk(fragment *gitdiff.TextFragment) {
	h, oldAt, newAt := hunk{Header: fragment.Header()}, int(fragment.OldPosition), int(fragment.NewPosition)
	for _, line := range fragment.Lines {
		shown := diffLine{Op: line.Op, Text: usertext.Clip(strings.TrimRight(line.Line, "\r\n"), maxLineSize)}
		if line.Old() {
			shown.Old, oldAt = oldAt, oldAt+1
		}
		if line.New() {
			shown.New, newAt = newAt, newAt+1
			shown.Findings = take(&file.Loose, func(f judge.Finding) bool { return f.Line == shown.New })
		}
		h.Untested = h.Untested || slices.ContainsFunc(shown.Findings, func(f judge.Finding) bool { return f.Gate == necessity.Gate.Name })
		h.Lines = append(h.Lines, shown)
	}
	file.Hunks = append(file.Hunks, h)
}

// take moves the findings that match out of a list.
func take(from *[]judge.Finding, matches func(judge.Finding) bool) (taken []judge.Finding) {
	*from = slices.DeleteFunc(*from, func(f judge.Finding) bool {
		if matches(f) {
			taken = append(taken, f)
		}
		return matches(f)
	})
	return taken
}
