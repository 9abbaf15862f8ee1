package git

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

const privateConfig = "[core]\nbare = true\nquotePath = false\nfsync = none\n" +
	"[pack]\nwindowMemory = 16m\nthreads = 1\n[gc]\nauto = 0\n[maintenance]\nauto = false\n"

// Repo is one run's private object store, on top of the mirror's objects.
// The sandbox never sees it. It is safe for concurrent use.
type Repo struct {
	dir      string
	objects  string
	fillFrom string
	format   format

	mu       sync.Mutex
	mirrored []string
	ignored  string
	expected Expected
	trees    map[string]string
	// standIns maps the id of each stand-in to the size of the file that it stands for.
	standIns sync.Map
	tags     tags
}

// NewRepo makes an empty store in dir that borrows from a git objects folder.
func NewRepo(dir, objects string) (*Repo, error) {
	format := formatOf(filepath.Dir(objects))
	err := writeGitDir(dir, map[string]string{
		"HEAD":                    "ref: refs/heads/unborn\n",
		"config":                  format.config() + privateConfig,
		"objects/info/alternates": objects + "\n",
		"info/exclude":            "",
	})
	if err == nil {
		err = copyShallow(filepath.Dir(objects), dir)
	}
	return &Repo{dir: dir, objects: objects, format: format, trees: map[string]string{}}, err
}

// Ignore keeps paths out of every snapshot, even where the repository forgot to ignore them.
// The patterns are written as in .gitignore.
func (r *Repo) Ignore(patterns []string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	text := strings.Join(patterns, "\n") + "\n"
	if text == r.ignored { // a snapshot may be reading the file
		return nil
	}
	r.ignored = text
	return os.WriteFile(filepath.Join(r.dir, "info", "exclude"), []byte(text), 0o644)
}

// Objects is the borrowed objects folder, which a work tree needs beside it as "mirror".
func (r *Repo) Objects() string { return r.objects }

// Mirrored notes that the mirror holds a commit with its history, so that
// packing stops there.
func (r *Repo) Mirrored(commit string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Contains(r.mirrored, commit) {
		r.mirrored = append(r.mirrored, commit)
	}
}

// Rewritten notes that the forge's history now ends at tip, and may have lost what the mirror was known to hold.
func (r *Repo) Rewritten(tip string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.mirrored = []string{tip}
}

func (r *Repo) git() call { return call{gitDir: r.dir} }

// packer streams large files, where git would hold several at once and search them for deltas.
func (r *Repo) packer() call {
	return call{gitDir: r.dir, settings: []string{"core.bigFileThreshold=512k"}}
}

// Has reports whether a commit is present.
func (r *Repo) Has(ctx context.Context, commit string) bool {
	_, err := r.git().run(ctx, "cat-file", "-e", commit+"^{commit}")
	return err == nil
}

// Tree returns the id of the tree of a commit, or of a tree. The argument must be an id.
func (r *Repo) Tree(ctx context.Context, id string) (string, error) {
	r.mu.Lock()
	tree, known := r.trees[id]
	r.mu.Unlock()
	if known {
		return tree, nil
	}
	tree, err := r.git().line(ctx, "rev-parse", "--verify", "--end-of-options", id+"^{tree}")
	if err == nil {
		r.rememberTree(id, tree)
	}
	return tree, err
}

func (r *Repo) rememberTree(id, tree string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.trees[id], r.trees[tree] = tree, tree
}

// Commit describes a commit to make.
type Commit struct {
	Tree    string
	Parents []string
	Message string
	// Name and Email are the author's. A commit that is never published needs none.
	Name, Email string
}

// Commit makes a commit and returns its id.
func (r *Repo) Commit(ctx context.Context, c Commit) (string, error) {
	if c.Name == "" {
		c.Name, c.Email = "proofmill", "proofmill@localhost"
	}
	git := r.git()
	git.env = []string{"GIT_AUTHOR_NAME=" + c.Name, "GIT_AUTHOR_EMAIL=" + c.Email, "GIT_COMMITTER_NAME=" + c.Name, "GIT_COMMITTER_EMAIL=" + c.Email}
	git.stdin = strings.NewReader(strings.TrimSpace(strings.ReplaceAll(c.Message, "\x00", "")) + "\n")
	args := []string{"commit-tree", c.Tree}
	for _, parent := range c.Parents {
		args = append(args, "-p", parent)
	}
	id, err := git.line(ctx, args...)
	if err == nil {
		r.rememberTree(id, c.Tree)
	}
	return id, err
}

// WriteBlob stores a file's content and returns its id.
func (r *Repo) WriteBlob(ctx context.Context, content []byte) (string, error) {
	git := r.git()
	git.stdin = bytes.NewReader(content)
	return git.line(ctx, "hash-object", "-w", "--stdin")
}

// Edit returns the tree of onto, a commit or tree, with entries put in. An
// entry with no Blob deletes its path. An empty onto is the empty tree.
func (r *Repo) Edit(ctx context.Context, onto string, entries []Entry) (string, error) {
	if len(entries) == 0 && onto != "" {
		return r.Tree(ctx, onto)
	}
	var info strings.Builder
	for _, e := range entries {
		if e.Blob == "" {
			e.Mode, e.Blob = "0", r.format.noID()
		}
		fmt.Fprintf(&info, "%s %s\t%s\x00", e.Mode, e.Blob, e.Path)
	}
	dir, err := os.MkdirTemp(r.dir, "index")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	git := r.git()
	git.env = []string{"GIT_INDEX_FILE=" + filepath.Join(dir, "index")}
	if onto != "" {
		if _, err := git.run(ctx, "read-tree", onto); err != nil {
			return "", err
		}
	}
	edit := git
	edit.stdin = strings.NewReader(info.String())
	if _, err := edit.run(ctx, "update-index", "--replace", "-z", "--index-info"); err != nil {
		return "", err
	}
	return git.line(ctx, "write-tree")
}

// Pack writes the objects of some commits that the mirror lacks, for storing with the run.
func (r *Repo) Pack(ctx context.Context, out io.Writer, commits ...string) error {
	git := r.packer()
	git.stdin = r.revisions(commits)
	return git.runInto(ctx, out, MaxStored, "pack-objects", "--revs", "--quiet", "--stdout")
}

func (r *Repo) revisions(commits []string) io.Reader {
	r.mu.Lock()
	defer r.mu.Unlock()
	lines := slices.Clone(commits)
	for _, known := range r.mirrored {
		lines = append(lines, "^"+known)
	}
	return strings.NewReader(strings.Join(lines, "\n") + "\n")
}

// Unpack restores what Pack wrote.
func (r *Repo) Unpack(ctx context.Context, pack io.Reader) error {
	git := r.git()
	git.stdin = pack
	_, err := git.run(ctx, "index-pack", "--stdin")
	return err
}

// WriteTree stores files as a tree with no folders, and returns its id.
func (r *Repo) WriteTree(ctx context.Context, files map[string][]byte) (string, error) {
	var listing strings.Builder
	for name, content := range files {
		blob, err := r.WriteBlob(ctx, content)
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&listing, "%s blob %s\t%s\x00", ModeFile, blob, name)
	}
	git := r.git()
	git.stdin = strings.NewReader(listing.String())
	return git.line(ctx, "mktree", "-z")
}
