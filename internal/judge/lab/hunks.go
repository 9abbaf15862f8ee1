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
	// Line is the first of the new lines, or the line after the removed lines.
	Line int
	// Added counts the new lines.
	Added int
	// OldLine is the first of the removed lines.
	OldLine int
	Removed []string
}

// Holds reports whether the hunk adds a line.
func (h Hunk) Holds(line int) bool { return h.Line <= line && line < h.Line+h.Added }

// maxPathspecs bounds git's command line.
const maxPathspecs = 50

// maxFile is the size above which nobody writes a file by hand, and its diff is not read.
const maxFile = 1 << 20

// maxRead bounds all the files whose diffs are read, and with that the memory that experiments take.
const maxRead = 4 << 20

// Diff is how the text of some files changed.
type Diff struct {
	// Paths are the files that were read, in order.
	Paths []string
	// TooLarge are the files that were not read.
	TooLarge []string
	Hunks    map[string][]Hunk
}

// DiffOf reads the smallest files first, and holds the patch of no more than maxFile of them at once.
func DiffOf(ctx context.Context, pass *judge.Pass, changes []git.Change) (Diff, error) {
	changes = slices.DeleteFunc(slices.Clone(changes), func(c git.Change) bool {
		return c.New.Mode == git.ModeSymlink || c.Old.Blob == c.New.Blob
	})
	sizes, err := sizesOf(ctx, pass.Bench.Repo, changes)
	if err != nil {
		return Diff{}, err
	}
	slices.SortStableFunc(changes, func(a, b git.Change) int { return cmp.Compare(sizes[a.Path], sizes[b.Path]) })
	diff := Diff{Hunks: map[string][]Hunk{}}
	var batches [][]string
	var total, batched int64
	for _, change := range changes {
		size := sizes[change.Path]
		if total += size; size > maxFile || total > maxRead {
			diff.TooLarge = append(diff.TooLarge, change.Path)
			continue
		}
		if batched += size; len(batches) == 0 || batched > maxFile || len(batches[len(batches)-1]) == maxPathspecs {
			batches, batched = append(batches, nil), size
		}
		batches[len(batches)-1] = append(batches[len(batches)-1], change.Path)
	}
	for _, batch := range batches {
		if err := diff.read(ctx, pass, batch); err != nil {
			return Diff{}, err
		}
	}
	slices.Sort(diff.Paths)
	return diff, nil
}

// sizesOf gives the larger of each file's two sizes.
func sizesOf(ctx context.Context, repo *git.Repo, changes []git.Change) (map[string]int64, error) {
	var before, after []git.Entry
	for _, change := range changes {
		if change.Old.Blob != "" {
			before = append(before, change.Old)
		}
		if change.New.Blob != "" {
			after = append(after, change.New)
		}
	}
	was, oldErr := repo.Sizes(ctx, before)
	is, newErr := repo.Sizes(ctx, after)
	sizes := make(map[string]int64, len(changes))
	for _, change := range changes {
		sizes[change.Path] = max(was[change.Path], is[change.Path])
	}
	return sizes, errors.Join(oldErr, newErr)
}

func (d *Diff) read(ctx context.Context, pass *judge.Pass, paths []string) error {
	patch, err := pass.Bench.Repo.Diff(ctx, pass.Base, pass.Head, append([]string{"-U0", "--"}, paths...)...)
	if err != nil {
		return err
	}
	files, _, err := gitdiff.Parse(strings.NewReader(patch))
	for _, file := range files {
		name := cmp.Or(file.NewName, file.OldName)
		for _, fragment := range file.TextFragments {
			d.Hunks[name] = append(d.Hunks[name], hunkOf(fragment))
		}
	}
	d.Paths = append(d.Paths, paths...)
	return err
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
