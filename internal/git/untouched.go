package git

import (
	"context"
	"slices"
	"strings"
)

// keepUntouched takes out of a tree the changes that git's conversions made and nobody else did.
// A file that was stored with CRLF before its attributes asked for LF gets a new id merely by being added again.
func (w *Worktree) keepUntouched(ctx context.Context, tree string, large map[string]int64) (string, error) {
	edits, err := w.edits(ctx, tree, large)
	if err != nil {
		return "", err
	}
	var kept []Entry
	for some := range slices.Chunk(edits, pathsInACall) {
		untouched, err := w.untouched(ctx, some)
		if err != nil {
			return "", err
		}
		kept = append(kept, untouched...)
	}
	if len(kept) == 0 {
		return tree, nil
	}
	return w.repo.Edit(ctx, tree, kept)
}

// pathsInACall keeps a command line within the system's limit.
const pathsInACall = 200

// edits lists the ordinary files whose content in a tree is not that which was checked out.
// A large file that changed its size is left out, so that it is never read.
func (w *Worktree) edits(ctx context.Context, tree string, large map[string]int64) ([]Change, error) {
	changes, err := w.repo.Changes(ctx, w.at, tree)
	if err != nil {
		return nil, err
	}
	changes = slices.DeleteFunc(changes, func(c Change) bool { return !c.Old.ordinary() || !c.New.ordinary() || c.Old.Blob == c.New.Blob })
	var before []Entry
	for _, change := range changes {
		if large[change.Path] > 0 {
			before = append(before, change.Old)
		}
	}
	sizes, err := w.repo.Sizes(ctx, before)
	return slices.DeleteFunc(changes, func(c Change) bool { return large[c.Path] != sizes[c.Path] }), err
}

func (e Entry) ordinary() bool { return strings.HasPrefix(e.Mode, "100") }

// untouched returns the old entry of each file whose bytes are still those of a checkout.
func (w *Worktree) untouched(ctx context.Context, edits []Change) (kept []Entry, err error) {
	args := []string{"hash-object", "--no-filters", "--"}
	for _, edit := range edits {
		args = append(args, edit.Path)
	}
	out, err := w.git().run(ctx, args...)
	if err != nil {
		return nil, err
	}
	for i, onDisk := range strings.Fields(out) {
		edit := edits[i]
		same, err := w.asCheckedOut(ctx, edit, onDisk)
		if err != nil {
			return nil, err
		}
		if !same {
			continue
		}
		if _, stoodIn := w.repo.standIns.Load(edit.New.Blob); !stoodIn { // a stand-in does not have its file's mode
			edit.Old.Mode = edit.New.Mode
		}
		kept = append(kept, edit.Old)
	}
	return kept, nil
}

// asCheckedOut reports whether checking out a file's old version writes the bytes that have the id onDisk.
func (w *Worktree) asCheckedOut(ctx context.Context, edit Change, onDisk string) (bool, error) {
	if onDisk == edit.Old.Blob {
		return true, nil
	}
	_, stoodIn := w.repo.standIns.Load(edit.New.Blob)
	if stoodIn || onDisk == edit.New.Blob { // nothing was converted
		return false, nil
	}
	sizes, err := w.repo.Sizes(ctx, []Entry{edit.Old})
	if err != nil || sizes[edit.Path] > MaxChangedFile {
		return false, err
	}
	written, err := w.git().run(ctx, "cat-file", "--filters", "--path="+edit.Path, edit.Old.Blob)
	if err != nil {
		return false, err
	}
	git := w.git()
	git.stdin = strings.NewReader(written)
	id, err := git.line(ctx, "hash-object", "--no-filters", "--stdin")
	return id == onDisk, err
}
