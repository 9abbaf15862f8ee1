package git

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"proofmill/internal/git/lfs"
)

// LargeFiles lists the pointers of a commit or tree that uses Git LFS.
func (r *Repo) LargeFiles(ctx context.Context, rev string) ([]lfs.File, error) {
	entries, err := r.Files(ctx, rev)
	if err != nil {
		return nil, err
	}
	if used, err := r.usesLFS(ctx, entries); !used {
		return nil, err
	}
	sizes, err := r.Sizes(ctx, entries)
	if err != nil {
		return nil, err
	}
	var paths, blobs []string
	for _, entry := range entries {
		if entry.Mode != ModeSymlink && lfs.MayBePointer(sizes[entry.Path]) {
			paths, blobs = append(paths, entry.Path), append(blobs, entry.Blob)
		}
	}
	var files []lfs.File
	err = r.Blobs(ctx, blobs, func(index int, _ int64, content io.Reader) error {
		text, err := io.ReadAll(content)
		if file, ok := lfs.ReadPointer(text); ok {
			file.Path = paths[index]
			files = append(files, file)
		}
		return err
	})
	return files, err
}

func (r *Repo) usesLFS(ctx context.Context, entries []Entry) (used bool, err error) {
	var attributes []string
	for _, entry := range entries {
		if path.Base(entry.Path) == ".gitattributes" {
			attributes = append(attributes, entry.Blob)
		}
	}
	err = r.Blobs(ctx, attributes, func(_ int, _ int64, content io.Reader) error {
		text, err := io.ReadAll(io.LimitReader(content, MaxFileSize))
		used = used || strings.Contains(string(text), "filter=lfs")
		return err
	})
	return used && err == nil, err
}

// Unfetched returns the files whose content is not at hand.
func (r *Repo) Unfetched(files []lfs.File) []lfs.File {
	return slices.DeleteFunc(slices.Clone(files), r.hasContent)
}

func (r *Repo) hasContent(file lfs.File) bool {
	info, err := os.Stat(file.In(r.fetched()))
	return err == nil && info.Size() == file.Size
}

// filled is a large file as it was written to a work tree.
type filled struct {
	oid  string
	info fs.FileInfo
}

// showLargeFiles puts content in the place of pointers, and has git look away from it.
func (w *Worktree) showLargeFiles(ctx context.Context, rev string) error {
	if !isDir(filepath.Join(w.repo.fetched(), "lfs", "objects")) {
		return nil
	}
	files, err := w.repo.LargeFiles(ctx, rev)
	if err != nil {
		return err
	}
	shown := map[string]filled{}
	for _, file := range files {
		if before := w.large[file.Path]; before.oid == file.OID {
			shown[file.Path] = before
		} else if w.repo.hasContent(file) && w.leadsStraightTo(file.Path) {
			info, err := copyOver(filepath.Join(w.dir, file.Path), file.In(w.repo.fetched()))
			if err != nil {
				return err
			}
			shown[file.Path] = filled{oid: file.OID, info: info}
		}
	}
	w.large = shown
	return w.mark(ctx, "--skip-worktree", slices.Collect(maps.Keys(shown)))
}

func copyOver(target, source string) (fs.FileInfo, error) {
	from, err := os.Open(source)
	if err != nil {
		return nil, err
	}
	defer from.Close()
	to, err := os.OpenFile(target, os.O_WRONLY|os.O_TRUNC, 0)
	if err != nil {
		return nil, err
	}
	_, err = io.Copy(to, from)
	if err := errors.Join(err, to.Close()); err != nil {
		return nil, err
	}
	return os.Lstat(target)
}

// releaseChanged lets git see again the large files that were changed or removed since they were filled.
func (w *Worktree) releaseChanged(ctx context.Context) error {
	var changed []string
	for name, file := range w.large {
		now, err := os.Lstat(filepath.Join(w.dir, name))
		if err != nil || !os.SameFile(now, file.info) || now.Size() != file.info.Size() || !now.ModTime().Equal(file.info.ModTime()) {
			changed = append(changed, name)
			delete(w.large, name)
		}
	}
	return w.mark(ctx, "--no-skip-worktree", changed)
}

func (w *Worktree) mark(ctx context.Context, flag string, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	git := w.git()
	git.stdin = strings.NewReader(strings.Join(paths, "\x00") + "\x00")
	_, err := git.run(ctx, "update-index", flag, "-z", "--stdin")
	return err
}
