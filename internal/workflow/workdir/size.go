package workdir

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"proofmill/internal/git"
	"proofmill/internal/record/run"
	"proofmill/internal/workflow/step"
)

// SizeError is work that is too large to keep. Its text is a sentence for an agent or a person.
type SizeError struct{ text string }

func (e *SizeError) Error() string { return e.text }

// Failure ends the run.
func (e *SizeError) Failure() *run.Failure {
	return step.GiveUp(e.text, "Keep logs and build output out of the change, or have a person commit what is this large.", "")
}

func mebibytes(size int64) string { return fmt.Sprintf("%d MiB", (size+1<<20-1)>>20) }

// CheckSize applies the size limits to the changes that the round itself wrote and that would be kept.
func (d *Dir) CheckSize(ctx context.Context, tree string, kept func(git.Change) bool) error {
	files, err := d.written(ctx, tree, kept)
	if err != nil {
		return err
	}
	sizes, err := d.Repo.Sizes(ctx, files)
	if err != nil || len(sizes) == 0 {
		return err
	}
	paths := slices.SortedFunc(maps.Keys(sizes), func(a, b string) int { return cmp.Or(cmp.Compare(sizes[b], sizes[a]), cmp.Compare(a, b)) })
	var total int64
	var largest []string
	for _, path := range paths {
		total += sizes[path]
		if len(largest) < 10 && sizes[path] >= min(sizes[paths[0]], git.MaxChangedFile) {
			largest = append(largest, fmt.Sprintf("`%s` is %s", path, mebibytes(sizes[path])))
		}
	}
	switch named := strings.Join(largest, ", "); {
	case sizes[paths[0]] > git.MaxChangedFile:
		return &SizeError{fmt.Sprintf("A changed file may be %s at most, and %s.", mebibytes(git.MaxChangedFile), named)}
	case total > git.MaxChange:
		return &SizeError{fmt.Sprintf("The changed files may come to %s at most, and they come to %s: %s.", mebibytes(git.MaxChange), mebibytes(total), named)}
	}
	return nil
}

// written lists the files of a tree that none of the round's parents holds.
func (d *Dir) written(ctx context.Context, tree string, kept func(git.Change) bool) (files []git.Entry, err error) {
	parents, differs := d.Parents(), map[string]int{}
	for _, parent := range parents {
		changes, err := d.Repo.Changes(ctx, parent, tree)
		if err != nil {
			return nil, err
		}
		for _, change := range changes {
			if change.New.Blob == "" || change.New.Blob == change.Old.Blob || !kept(change) {
				continue
			}
			differs[change.Path]++
			if differs[change.Path] == len(parents) {
				files = append(files, change.New)
			}
		}
	}
	return files, nil
}
