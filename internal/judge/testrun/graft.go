package testrun

import (
	"context"
	"slices"

	"proofmill/internal/git"
	"proofmill/internal/lang"
)

// EditOf returns a changed file's two texts.
func (w *Workbench) EditOf(ctx context.Context, change git.Change) (lang.Edit, error) {
	blobs, err := w.Read(ctx, []git.Entry{change.Old, change.New})
	return lang.Edit{File: change.Path, Before: string(blobs[change.Old.Blob]), After: string(blobs[change.New.Blob]), Added: change.Old.Blob == ""}, err
}

// WithTests is Edit, but of a source file it takes only the inline tests, and keeps the code that the tree has.
func (w *Workbench) WithTests(ctx context.Context, onto string, entries []git.Entry) (string, error) {
	files, err := w.Files(ctx, onto)
	if err != nil {
		return "", err
	}
	entries = slices.Clone(entries)
	for i, entry := range entries {
		if !w.Paths().MayInline(entry.Path) || entry.Blob == "" {
			continue
		}
		edit, err := w.EditOf(ctx, git.Change{Path: entry.Path, Old: files[entry.Path], New: entry})
		if err == nil && !edit.Added && !w.Paths().KeepsCode(edit) {
			entries[i], err = w.Write(ctx, entry, w.Paths().Graft(entry.Path, edit.Before, edit.After))
		}
		if err != nil {
			return "", err
		}
	}
	return w.Edit(ctx, onto, entries)
}
