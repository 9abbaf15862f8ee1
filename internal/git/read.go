package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"
)

// Git's modes for what is not an ordinary file.
const (
	ModeFile      = "100644"
	ModeSymlink   = "120000"
	ModeSubmodule = "160000"
)

// MaxFileSize is the largest file that File reads into memory.
const MaxFileSize = 32 << 20

// ErrTooLarge is returned for a file over MaxFileSize.
var ErrTooLarge = errors.New("the file is larger than 32 MiB")

// Entry is a file in a tree.
type Entry struct {
	Path string `json:"path"`
	Mode string `json:"mode,omitempty"`
	Blob string `json:"blob,omitempty"`
}

// Change is one path that differs between two trees. The side on which it
// does not exist has no Blob. A rename is a deletion and an addition.
type Change struct {
	Path     string
	Old, New Entry
}

// Files lists every file of a commit or tree.
func (r *Repo) Files(ctx context.Context, rev string) ([]Entry, error) {
	out, err := r.git().run(ctx, "ls-tree", "-r", "-z", rev)
	var entries []Entry
	for _, line := range splitNUL(out) {
		meta, path, _ := strings.Cut(line, "\t")
		if f := strings.Fields(meta); len(f) == 3 {
			entries = append(entries, Entry{Path: path, Mode: f[0], Blob: f[2]})
		}
	}
	return entries, err
}

// File reads a path of a commit or tree; the error is fs.ErrNotExist if it is not a file there.
func (r *Repo) File(ctx context.Context, rev, path string) ([]byte, error) {
	return r.Blob(ctx, rev+":"+path)
}

// Blob reads a file by its id.
func (r *Repo) Blob(ctx context.Context, id string) ([]byte, error) {
	var content []byte
	result := fmt.Errorf("%s: %w", id, fs.ErrNotExist)
	err := r.Blobs(ctx, []string{id}, func(_ int, size int64, from io.Reader) error {
		if size > MaxFileSize {
			return ErrTooLarge
		}
		content, result = io.ReadAll(from)
		return result
	})
	if err != nil {
		return nil, err
	}
	return content, result
}

// Blobs streams many files through one process. Ids that name no file are passed over.
func (r *Repo) Blobs(ctx context.Context, ids []string, each func(index int, size int64, content io.Reader) error) error {
	if len(ids) == 0 {
		return nil
	}
	reader, writer := io.Pipe()
	git := r.git()
	git.stdin, git.stdout = strings.NewReader(strings.Join(ids, "\x00")+"\x00"), writer
	go func() {
		_, err := git.run(ctx, "cat-file", "--batch=%(objecttype) %(objectsize)", "-z")
		_ = writer.CloseWithError(err)
	}()
	defer func() { _ = reader.Close() }()
	batch := bufio.NewReader(reader)
	for index, id := range ids {
		kind, size, err := readHeader(batch, id)
		if err != nil {
			return err
		}
		if kind == "" {
			continue
		}
		content := &io.LimitedReader{R: batch, N: size}
		if kind == "blob" {
			if err := each(index, size, content); err != nil {
				return err
			}
		}
		if _, err := io.CopyN(io.Discard, batch, content.N+1); err != nil {
			return err
		}
	}
	return nil
}

// readHeader returns an empty kind for a missing object, whose id git echoes, line feeds and all.
func readHeader(batch *bufio.Reader, id string) (kind string, size int64, err error) {
	header, err := batch.ReadString('\n')
	if err != nil {
		return "", 0, err
	}
	if missing := id + " missing\n"; strings.HasPrefix(missing, header) {
		_, err = batch.Discard(len(missing) - len(header))
		return "", 0, err
	}
	kind, digits, _ := strings.Cut(strings.TrimSpace(header), " ")
	size, err = strconv.ParseInt(digits, 10, 64)
	return kind, size, err
}

// Changes lists the paths that differ between two commits or trees.
func (r *Repo) Changes(ctx context.Context, from, to string) ([]Change, error) {
	if from == to {
		return nil, nil
	}
	out, err := r.git().run(ctx, "diff-tree", "-r", "-z", "--no-renames", from, to)
	var changes []Change
	for fields := splitNUL(out); len(fields) >= 2; fields = fields[2:] {
		changes = append(changes, rawChange(strings.TrimPrefix(fields[0], ":"), fields[1]))
	}
	return changes, err
}

// rawChange reads an entry of git's raw diff format.
func rawChange(modesAndIDs, path string) Change {
	meta := strings.Fields(modesAndIDs)
	return Change{Path: path, Old: side(path, meta[0], meta[2]), New: side(path, meta[1], meta[3])}
}

func side(path, mode, blob string) Entry {
	if mode == "000000" {
		return Entry{Path: path}
	}
	return Entry{Path: path, Mode: mode, Blob: blob}
}

// Diff returns the patch between two commits or trees. More arguments go to
// git diff-tree, such as "-U0", "-M", or "--" and paths.
func (r *Repo) Diff(ctx context.Context, from, to string, more ...string) (string, error) {
	return r.git().run(ctx, append(diffArgs(from, to), more...)...)
}

func diffArgs(from, to string) []string {
	return []string{"diff-tree", "-r", "-p", "--no-ext-diff", "--no-textconv", from, to}
}

// DiffStart returns at most limit bytes of a patch, without reading the rest.
func (r *Repo) DiffStart(ctx context.Context, from, to string, limit int) (string, error) {
	var start strings.Builder
	err := r.diffInto(ctx, &start, limit, from, to)
	if errors.Is(err, ErrOverLimit) {
		err = nil
	}
	return start.String(), err
}

// Patch writes what git apply needs to turn one commit or tree into another.
func (r *Repo) Patch(ctx context.Context, out io.Writer, from, to string) error {
	return r.diffInto(ctx, out, MaxStored, from, to, "--binary")
}

// diffInto streams a patch that follows renames.
func (r *Repo) diffInto(ctx context.Context, out io.Writer, limit int, from, to string, more ...string) error {
	git, done, err := r.largeAsBinary(ctx, from, to, maxDiffed)
	if err != nil {
		return err
	}
	defer done()
	return git.runInto(ctx, out, limit, slices.Concat(diffArgs(from, to), []string{"-M"}, more)...)
}

// Logged is a commit in a history.
type Logged struct {
	ID      string `json:"id"`
	Author  string `json:"author"`
	Subject string `json:"subject"`
}

// Log lists the commits that to has and none of without has, oldest first.
func (r *Repo) Log(ctx context.Context, to string, without ...string) ([]Logged, error) {
	args := append([]string{"log", "--reverse", "--format=%H%x01%an%x01%s", "-z", to, "--not"}, without...)
	out, err := r.git().run(ctx, args...)
	var commits []Logged
	for _, line := range splitNUL(out) {
		if f := strings.SplitN(line, "\x01", 3); len(f) == 3 {
			commits = append(commits, Logged{ID: f[0], Author: f[1], Subject: f[2]})
		}
	}
	return commits, err
}

// EntryID returns the id of a file or folder at a commit's root, or "" if there is none.
func (r *Repo) EntryID(ctx context.Context, commit, name string) (string, error) {
	entry, err := r.git().line(ctx, "ls-tree", "--full-tree", commit, "--", name)
	if fields := strings.Fields(entry); len(fields) > 2 {
		return fields[2], err
	}
	return "", err
}
