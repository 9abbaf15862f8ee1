// Package testrun sets up and tests one repository's commits in the sandbox.
//
// How things are run comes from the base. Only the untouched base may write
// the repository's cache, and a result is kept under its tree, config and
// toolchain versions, so it can stand for nothing but itself.
package testrun

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"

	"proofmill/internal/config"
	"proofmill/internal/git"
	"proofmill/internal/lang/project"
	"proofmill/internal/sandbox"
)

// Store keeps one repository's results and logs.
type Store interface {
	// Result returns nil and no error for a key that was never kept.
	Result(ctx context.Context, key string) ([]byte, error)
	KeepResult(ctx context.Context, key string, value []byte) error
	KeepBlob(ctx context.Context, content []byte) (sha256hex string, err error)
}

// Bench is what a Workbench is made from.
type Bench struct {
	Sandbox *sandbox.Sandbox
	Repo    *git.Repo
	Base    string
	Config  config.Config
	// Toolchain is the plan's, for a project with no tests yet.
	Toolchain string
	// Cache is the repository's cache folder.
	Cache string
	Store Store
	// Trace, if set, is told of each command as it starts. It may be called concurrently.
	Trace func(kind, text string)
}

// Workbench is one repository at one base. It is safe for concurrent use.
type Workbench struct {
	Bench
	base *view

	mu    sync.Mutex
	views map[string]*view
	blobs map[string][]byte

	measuring sync.Mutex
	baseline  *Baseline
}

// view is what is known of a tree without checking it out.
type view struct {
	*project.Project
	tree    string
	files   []string
	entries map[string]git.Entry
}

// New reads the base's manifests, and runs nothing.
func New(ctx context.Context, bench Bench) (*Workbench, error) {
	if bench.Trace == nil {
		bench.Trace = func(string, string) {}
	}
	w := &Workbench{Bench: bench, views: map[string]*view{}, blobs: map[string][]byte{}}
	var err error
	if w.base, err = w.view(ctx, bench.Base); err != nil {
		return nil, fmt.Errorf("read the base: %w", err)
	}
	return w, nil
}

// Paths sorts a repository's paths by what they are for.
type Paths = project.Paths

// Paths goes by the usual conventions and by the base's config.
func (w *Workbench) Paths() Paths { return project.NewPaths(w.Config) }

// TestCommand is how a person runs the base's suite; empty if that is not known.
func (w *Workbench) TestCommand() string { return w.base.TestCommand() }

// Settings knows which of the base's files decide how tests and gates run.
func (w *Workbench) Settings() project.Settings { return w.base.Settings(w.Config) }

// Files returns the files of a commit or tree by path. The caller must not change the map.
func (w *Workbench) Files(ctx context.Context, rev string) (map[string]git.Entry, error) {
	v, err := w.view(ctx, rev)
	if err != nil {
		return nil, err
	}
	return v.entries, nil
}

// Edit is the repository's Edit, but starts no process for a tree that has been read before.
func (w *Workbench) Edit(ctx context.Context, onto string, entries []git.Entry) (string, error) {
	files, err := w.Files(ctx, onto)
	if err != nil {
		return "", err
	}
	files = maps.Clone(files)
	for _, entry := range entries {
		if files[entry.Path] = entry; entry.Blob == "" {
			delete(files, entry.Path)
		}
	}
	w.mu.Lock()
	views := slices.Collect(maps.Values(w.views))
	w.mu.Unlock()
	for _, v := range views {
		if maps.Equal(v.entries, files) {
			return v.tree, nil
		}
	}
	return w.Repo.Edit(ctx, onto, entries)
}

func (w *Workbench) view(ctx context.Context, rev string) (*view, error) {
	tree, err := w.Repo.Tree(ctx, rev)
	if err != nil {
		return nil, err
	}
	w.mu.Lock()
	v := w.views[tree]
	w.mu.Unlock()
	if v != nil {
		return v, nil
	}
	if v, err = w.readView(ctx, tree); err != nil {
		return nil, err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.views[tree] = v
	return v, nil
}

func (w *Workbench) readView(ctx context.Context, tree string) (*view, error) {
	entries, err := w.Repo.Files(ctx, tree)
	if err != nil {
		return nil, err
	}
	v := &view{tree: tree, entries: make(map[string]git.Entry, len(entries))}
	var wanted []git.Entry
	for _, entry := range entries {
		v.files, v.entries[entry.Path] = append(v.files, entry.Path), entry
		if project.Wanted(entry.Path) {
			wanted = append(wanted, entry)
		}
	}
	blobs, err := w.Read(ctx, wanted)
	if err != nil {
		return nil, err
	}
	content := map[string][]byte{}
	for _, entry := range wanted {
		content[entry.Path] = blobs[entry.Blob]
	}
	hints := project.Hints{Config: w.Config, Toolchain: w.Toolchain}
	if w.base != nil {
		hints.Base = w.base.Project
	}
	v.Project = project.Detect(project.Tree{Files: v.files, Content: content}, hints)
	return v, nil
}

// maxText is the size above which a file is not read as text.
const maxText = 2 << 20

// Read returns files' contents by blob id, through one process at most. A file too large to be source reads as nil.
func (w *Workbench) Read(ctx context.Context, entries []git.Entry) (map[string][]byte, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	var missing []string
	for _, entry := range entries {
		if _, known := w.blobs[entry.Blob]; !known && entry.Blob != "" {
			missing = append(missing, entry.Blob)
		}
	}
	err := w.Repo.Blobs(ctx, missing, func(i int, size int64, from io.Reader) (err error) {
		var content []byte
		if size <= maxText {
			content, err = io.ReadAll(from)
		}
		if err == nil {
			w.blobs[missing[i]] = content
		}
		return err
	})
	contents := make(map[string][]byte, len(entries))
	for _, entry := range entries {
		contents[entry.Blob] = w.blobs[entry.Blob]
	}
	return contents, err
}

// resultFormat changes when stored results can no longer be read as they were meant.
const resultFormat = 1

// key names a result by all that it depends on.
func (w *Workbench) key(ctx context.Context, v *view, what any) string {
	c := w.Config
	digest := sha256.New()
	// Plain data always encodes.
	_ = json.NewEncoder(digest).Encode([]any{
		resultFormat, v.tree, v.Units, v.Setup, c.Test, c.Env, c.Services, w.Sandbox.Kind(), versions(ctx, v.Tools), what,
	})
	return hex.EncodeToString(digest.Sum(nil))
}
