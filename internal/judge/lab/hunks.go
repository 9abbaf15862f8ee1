package lab

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"proofmill/internal/git"
	"proofmill/internal/judge"
)

// Hunk is one run of changed lines in a source file.
type Hunk struct {
	// Line is the first of the new lines, or the one after the removed ones.
	Line, Added int
	// OldLine is the first of the removed lines.
	OldLine int
	Removed []string
}

// Holds reports whether a line is one that the hunk adds.
func (h Hunk) Holds(line int) bool { return h.Line <= line && line < h.Line+h.Added }

// maxPathspecs bounds git's command line, and how much of the diff is held at once.
const maxPathspecs = 50

// maxFile is the size above which nobody writes a file by hand, and its diff is not read.
const maxFile = 1 << 20

// maxRead bounds all the files whose diffs are read, and with that the memory that experiments take.
const maxRead = 4 << 20

// Readable lists the files among some changes whose text changed, and apart from them those that are too large.
func Readable(ctx context.Context, pass *judge.Pass, changes []git.Change) (paths, tooLarge []string, err error) {
	changes = slices.DeleteFunc(slices.Clone(changes), func(c git.Change) bool {
		return c.New.Mode == git.ModeSymlink || c.Old.Blob == c.New.Blob
	})
	var before, after []git.Entry
	for _, change := range changes {
		if change.Old.Blob != "" {
			before = append(before, change.Old)
		}
		if change.New.Blob != "" {
			after = append(after, change.New)
		}
	}
	was, oldErr := pass.Bench.Repo.Sizes(ctx, before)
	is, newErr := pass.Bench.Repo.Sizes(ctx, after)
	if err := errors.Join(oldErr, newErr); err != nil {
		return nil, nil, err
	}
	size := func(change git.Change) int64 { return max(was[change.Path], is[change.Path]) }
	slices.SortStableFunc(changes, func(a, b git.Change) int { return cmp.Compare(size(a), size(b)) })
	var total int64
	for _, change := range changes {
		total += size(change)
		if size(change) > maxFile || total > maxRead {
			tooLarge = append(tooLarge, change.Path)
		} else {
			paths = append(paths, change.Path)
		}
	}
	slices.Sort(paths)
	return paths, tooLarge, nil
}

// HunksOf returns the hunks of some changed files, by path.
func HunksOf(ctx context.Context, pass *judge.Pass, paths []string) (map[string][]Hunk, error) {
	hunks := map[string][]Hunk{}
	for some := range slices.Chunk(paths, maxPathspecs) {
		patch, err := pass.Bench.Repo.Diff(ctx, pass.Base, pass.Head, append([]string{"-U0", "--"}, some...)...)
		if err != nil {
			return nil, err
		}
		files, _, err := gitdiff.Parse(strings.NewReader(patch))
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			name := cmp.Or(file.NewName, file.OldName)
			for _, fragment := range file.TextFragments {
				hunks[name] = append(hunks[name], hunkOf(fragment))
			}
		}
	}
	return hunks, nil
}

func hunkOf(fragment *gitdiff.TextFragment) Hunk {
	h := Hunk{Line: int(fragment.NewPosition), Added: int(fragment.NewLines), OldLine: int(fragment.OldPosition)}
	if h.Added == 0 {
		h.Line++
	}
	for _, line := range fragment.Lines {
		if line.Op == gitdiff.OpDelete {
			h.Removed = append(h.Removed, line.Line)
		}
	}
	return h
}

// Without returns the file with some of its hunks, which must be in order, taken back.
func (f *File) Without(hunks ...Hunk) string {
	all := slices.Collect(strings.Lines(f.After))
	var text strings.Builder
	done := 0
	for _, h := range hunks {
		start := min(max(h.Line-1, done), len(all))
		text.WriteString(strings.Join(all[done:start], "") + strings.Join(h.Removed, ""))
		done = min(start+h.Added, len(all))
	}
	return text.String() + strings.Join(all[done:], "")
}
