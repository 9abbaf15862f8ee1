package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// The limits on what a run changes and keeps, in bytes.
const (
	// MaxChangedFile bounds one new or changed file.
	MaxChangedFile = 20 << 20
	// MaxChange bounds all new and changed files together.
	MaxChange = 40 << 20
	// MaxStored bounds a run's packed commits, and its patch.
	MaxStored = 64 << 20
)

// ErrOverLimit means that more was written than MaxStored.
var ErrOverLimit = errors.New("it is larger than 64 MiB")

// standIn puts a small file in the place of each large one.
func (r *Repo) standIn(ctx context.Context, tree string, paths []string, sizes map[string]int64) (string, error) {
	var entries []Entry
	for _, path := range paths {
		blob, err := r.WriteBlob(ctx, fmt.Appendf(nil, "proofmill did not take these %d bytes.\n", sizes[path]))
		if err != nil {
			return "", err
		}
		r.standIns.Store(blob, sizes[path])
		entries = append(entries, Entry{Path: path, Mode: ModeFile, Blob: blob})
	}
	return r.Edit(ctx, tree, entries)
}

// Sizes gives each file's size by its path; for a stand-in, that of the file that it stands for.
func (r *Repo) Sizes(ctx context.Context, files []Entry) (map[string]int64, error) {
	if len(files) == 0 {
		return nil, nil
	}
	var ids strings.Builder
	for _, file := range files {
		ids.WriteString(file.Blob + "\n")
	}
	git := r.git()
	git.stdin = strings.NewReader(ids.String())
	out, err := git.line(ctx, "cat-file", "--batch-check=%(objectsize)")
	if err != nil {
		return nil, err
	}
	sizes := map[string]int64{}
	for i, line := range strings.Split(out, "\n") {
		sizes[files[i].Path], _ = strconv.ParseInt(line, 10, 64) // a submodule's commit is missing, and has none
		if size, stoodIn := r.standIns.Load(files[i].Blob); stoodIn {
			sizes[files[i].Path] = size.(int64)
		}
	}
	return sizes, nil
}

// bounded fails at the write that would take it past its room.
type bounded struct {
	io.Writer
	room int
}

func (b *bounded) Write(p []byte) (int, error) {
	fits := p[:min(len(p), max(b.room, 0))]
	b.room -= len(p)
	n, err := b.Writer.Write(fits)
	if err == nil && b.room < 0 {
		err = ErrOverLimit
	}
	return n, err
}

// runInto streams git's output, and stops git with ErrOverLimit once that is more than limit.
func (c call) runInto(ctx context.Context, out io.Writer, limit int, args ...string) error {
	writer := &bounded{out, limit}
	c.stdout = writer
	_, err := c.run(ctx, args...)
	if writer.room < 0 {
		return ErrOverLimit
	}
	return err
}
