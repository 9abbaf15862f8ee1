package trees

import (
	"context"
	"slices"

	"proofmill/internal/git"
	"proofmill/internal/lang"
	"proofmill/internal/lang/withhold"
)

// EditOf returns a changed file's two texts.
func (r *Reader) EditOf(ctx context.Context, change git.Change) (lang.Edit, error) {
	blobs, err := r.Read(ctx, []git.Entry{change.Old, change.New})
	return lang.Edit{File: change.Path, Before: string(blobs[change.Old.Blob]), After: string(blobs[change.New.Blob]), Added: change.Old.Blob == ""}, err
}

// WithTests is Edit, but of a source file it takes only the inline tests, and keeps the code that the tree has.
func (r *Reader) WithTests(ctx context.Context, onto string, entries []git.Entry) (string, error) {
	files, err := r.Files(ctx, onto)
	if err != nil {
		return "", err
	}
	entries = slices.Clone(entries)
	for i, entry := range entries {
		if !r.Paths().MayInline(entry.Path) || entry.Blob == "" {
			continue
		}
		edit, err := r.EditOf(ctx, git.Change{Path: entry.Path, Old: files[entry.Path], New: entry})
		if err == nil && !edit.Added && !r.Paths().KeepsCode(edit) {
			entries[i], err = r.Write(ctx, entry, r.Paths().Graft(entry.Path, edit.Before, edit.After))
		}
		if err != nil {
			return "", err
		}
	}
	return r.Edit(ctx, onto, entries)
}

// WithoutTests returns a file less some of its tests.
func (r *Reader) WithoutTests(ctx context.Context, entry git.Entry, names []string) (git.Entry, error) {
	if len(names) == 0 || entry.Blob == "" {
		return entry, nil
	}
	edit, err := r.EditOf(ctx, git.Change{Path: entry.Path, New: entry})
	if err != nil {
		return entry, err
	}
	file := withhold.File{Language: r.Paths().Of(entry.Path), Path: entry.Path, Text: edit.After}
	return r.Write(ctx, entry, file.Without(names))
}
