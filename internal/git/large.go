package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

// maxDiffed is the size above which git must stream a file, and never compare it by lines or search it for deltas.
// Git runs outside the sandbox's limits, and takes some twenty times a file's size for a diff.
const maxDiffed = 8 << 20

// largePaths lists the paths that are over a size on either side of a change.
func (r *Repo) largePaths(ctx context.Context, changes []Change, limit int64) (paths []string, err error) {
	var blobs []Entry
	for _, change := range changes {
		for _, side := range []Entry{change.Old, change.New} {
			if side.Blob != "" {
				blobs = append(blobs, Entry{Path: side.Blob, Blob: side.Blob})
			}
		}
	}
	sizes, err := r.Sizes(ctx, blobs)
	for _, change := range changes {
		if max(sizes[change.Old.Blob], sizes[change.New.Blob]) > limit && !slices.Contains(paths, change.Path) {
			paths = append(paths, change.Path)
		}
	}
	return paths, err
}

var globCharacters = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)

// largeAsBinary returns a call for which the large files that differ between two commits are binary.
// Git forgets its own threshold in a merge, and for any file that it has read already, as it does to find renames.
func (r *Repo) largeAsBinary(ctx context.Context, a, b string, limit int64) (git call, done func(), err error) {
	git = r.git()
	changes, err := r.Changes(ctx, a, b)
	if err != nil {
		return git, nil, err
	}
	large, err := r.largePaths(ctx, changes, limit)
	if len(large) == 0 || err != nil {
		return git, func() {}, err
	}
	file, err := os.CreateTemp(r.dir, "attributes")
	if err != nil {
		return git, nil, err
	}
	for _, path := range large {
		_, writeErr := fmt.Fprintln(file, strconv.Quote("/"+globCharacters.Replace(path)), "-diff -merge")
		err = errors.Join(err, writeErr)
	}
	git.settings = []string{"core.attributesFile=" + file.Name()}
	return git, func() { _ = os.Remove(file.Name()) }, errors.Join(err, file.Close())
}
