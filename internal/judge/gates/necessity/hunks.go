package necessity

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

// hunk is one run of changed lines in a source file.
type hunk struct {
	file string
	// line is the first of the new lines, or the one after the removed ones.
	line, added int
	removed     []string
}

// maxPathspecs bounds git's command line, and how much of the diff is held at once.
const maxPathspecs = 50

// maxFile is the size above which nobody writes a file by hand, and its diff is not read.
const maxFile = 1 << 20

// maxRead bounds all the files whose diffs are read, and with that the memory that this gate takes.
const maxRead = 4 << 20

// changedSource lists the source files whose text changed, and apart from them those that are too large.
func changedSource(ctx context.Context, pass *judge.Pass) (paths, tooLarge []string, err error) {
	changes := slices.DeleteFunc(pass.Changed(pass.Paths.IsSource), func(c git.Change) bool {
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

func hunksOf(ctx context.Context, pass *judge.Pass, paths []string) ([]hunk, error) {
	var hunks []hunk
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
			hunks = append(hunks, hunksIn(pass, file)...)
		}
	}
	return hunks, nil
}

// hunksIn leaves out those of only comments and blank lines, which no test could notice.
func hunksIn(pass *judge.Pass, file *gitdiff.File) []hunk {
	name := cmp.Or(file.NewName, file.OldName)
	before, after := linesOfCode(pass, name, pass.Before[name]), linesOfCode(pass, name, pass.After[name])
	var hunks []hunk
	for _, fragment := range file.TextFragments {
		if !before.any(fragment.OldPosition, fragment.OldLines) && !after.any(fragment.NewPosition, fragment.NewLines) {
			continue
		}
		h := hunk{file: name, line: int(fragment.NewPosition), added: int(fragment.NewLines)}
		if h.added == 0 {
			h.line++
		}
		for _, line := range fragment.Lines {
			if line.Op == gitdiff.OpDelete {
				h.removed = append(h.removed, line.Line)
			}
		}
		hunks = append(hunks, h)
	}
	return hunks
}

type lines map[int64]bool

func linesOfCode(pass *judge.Pass, name string, entry git.Entry) lines {
	code := lines{}
	for _, token := range pass.Paths.Of(name).Tokens(name, pass.Text(entry)).Code() {
		for line := range strings.Count(token.Text, "\n") + 1 {
			code[int64(token.Line+line)] = true
		}
	}
	return code
}

func (l lines) any(first, count int64) bool {
	for line := range count {
		if l[first+line] {
			return true
		}
	}
	return false
}

// reverted returns the hunk's file without it.
func (h hunk) reverted(ctx context.Context, pass *judge.Pass) (git.Entry, error) {
	entry, exists := pass.After[h.file]
	all := slices.Collect(strings.Lines(pass.Text(entry)))
	start := min(h.line-1, len(all))
	text := strings.Join(slices.Replace(all, start, min(start+h.added, len(all)), h.removed...), "")
	// The base's own entry keeps the tree equal to one that may have been tested already.
	if !exists || text == pass.Text(pass.Before[h.file]) {
		return judge.EntriesOf(pass.Before, h.file)[0], nil
	}
	return pass.Bench.Write(ctx, entry, text)
}
