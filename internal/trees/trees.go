// Package trees reads one repository's commits without checking them out, and runs nothing of theirs.
//
// How files are classified, and how tests are run, comes from the base.
package trees

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"proofmill/internal/config"
	"proofmill/internal/environment"
	"proofmill/internal/git"
	"proofmill/internal/lang"
	"proofmill/internal/lang/all"
	"proofmill/internal/lang/lint"
)

// Options are what a Reader is made from.
type Options struct {
	Repo   *git.Repo
	Base   string
	Config config.Config
	// Planned is the toolchain that is planned for a project with no tests yet.
	Planned string
	// OnPath reports whether commands will find a program. The default asks the host's PATH.
	OnPath func(program string) bool
	// Lacking names the toolchains whose pinned versions commands will not get.
	Lacking []string
}

// Reader reads the trees of one repository at one base. It is safe for concurrent use.
type Reader struct {
	options Options
	base    *Tree
	linters func() []lint.Linter
	blobs   blobCache

	mu    sync.Mutex
	views map[string]*Tree
	// ownCommands is set once each tree is tested by its own commands, and not by the base's.
	ownCommands atomic.Bool
}

// Tree is what is known of a git tree without checking it out. It must not be changed.
type Tree struct {
	*lang.Repository
	ID      string
	Entries map[string]git.Entry
	// Attributes are the tree's .gitattributes files.
	Attributes []git.Entry
}

// New reads the base's manifests.
func New(ctx context.Context, options Options) (*Reader, error) {
	if options.OnPath == nil {
		options.OnPath = environment.HasProgram
	}
	r := &Reader{options: options, views: map[string]*Tree{}}
	base, err := r.View(ctx, options.Base)
	if err != nil {
		return nil, fmt.Errorf("read the base: %w", err)
	}
	r.base, r.linters = base, sync.OnceValue(base.Linters)
	return r, nil
}

// BaseTree is the view of the base.
func (r *Reader) BaseTree() *Tree { return r.base }

// Paths sorts paths by the usual conventions and by the base's config.
func (r *Reader) Paths() lang.Paths {
	return lang.Paths{Set: r.base.Languages(), Config: r.options.Config, Folders: r.base.Folders}
}

// TestCommand is how a person runs the base's suite; empty if that is not known.
func (r *Reader) TestCommand() string { return r.base.TestCommand() }

// RunnerFiles knows which of the base's files decide how tests and gates run.
func (r *Reader) RunnerFiles() lang.RunnerFiles { return r.base.RunnerFiles() }

// Untested lists the folders of the base's projects whose tests are not run.
func (r *Reader) Untested() []string { return r.base.Untested }

// Files returns the files of a commit or tree by path. The caller must not change the map.
func (r *Reader) Files(ctx context.Context, rev string) (map[string]git.Entry, error) {
	v, err := r.View(ctx, rev)
	if err != nil {
		return nil, err
	}
	return v.Entries, nil
}

// Edit is the repository's Edit, but starts no process for a tree that has been read before.
func (r *Reader) Edit(ctx context.Context, onto string, entries []git.Entry) (string, error) {
	files, err := r.Files(ctx, onto)
	if err != nil {
		return "", err
	}
	files = maps.Clone(files)
	for _, entry := range entries {
		files[entry.Path] = entry
		if entry.Blob == "" {
			delete(files, entry.Path)
		}
	}
	r.mu.Lock()
	views := slices.Collect(maps.Values(r.views))
	r.mu.Unlock()
	for _, v := range views {
		if maps.Equal(v.Entries, files) {
			return v.ID, nil
		}
	}
	return r.options.Repo.Edit(ctx, onto, entries)
}

// Write stores other content for a file.
func (r *Reader) Write(ctx context.Context, like git.Entry, content string) (git.Entry, error) {
	var err error
	like.Blob, err = r.options.Repo.WriteBlob(ctx, []byte(content))
	return like, err
}

// View reads a commit or tree, once.
func (r *Reader) View(ctx context.Context, rev string) (*Tree, error) {
	tree, err := r.options.Repo.Tree(ctx, rev)
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	v := r.views[tree]
	r.mu.Unlock()
	if v != nil {
		return v, nil
	}
	v, err = r.readView(ctx, tree)
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.views[tree] = v
	return v, nil
}

// UseOwnCommands has each tree tested from now on by the commands of its own manifests.
func (r *Reader) UseOwnCommands() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ownCommands.Store(true)
	r.views = map[string]*Tree{r.base.ID: r.base}
}

func (r *Reader) readView(ctx context.Context, id string) (*Tree, error) {
	entries, err := r.options.Repo.Files(ctx, id)
	if err != nil {
		return nil, err
	}
	v := &Tree{ID: id, Entries: make(map[string]git.Entry, len(entries))}
	tree := &lang.Tree{Content: map[string][]byte{}, Config: r.options.Config, Planned: r.options.Planned, OnPath: r.options.OnPath, Lacking: r.options.Lacking}
	if r.base != nil && !r.ownCommands.Load() {
		tree.Base = r.base.Tree
	}
	var wanted []git.Entry
	for _, entry := range entries {
		tree.Files = append(tree.Files, entry.Path)
		v.Entries[entry.Path] = entry
		if isAttributes(entry.Path) {
			v.Attributes = append(v.Attributes, entry)
		}
		if all.Languages.Reads(entry.Path) {
			wanted = append(wanted, entry)
		}
	}
	blobs, err := r.Read(ctx, wanted)
	if err != nil {
		return nil, err
	}
	for _, entry := range wanted {
		tree.Content[entry.Path] = blobs[entry.Blob]
	}
	v.Repository = all.Languages.Detect(tree)
	return v, nil
}

// Differences lists the paths that differ between two results of Files, in order.
func Differences(before, after map[string]git.Entry) []git.Change {
	var paths []string
	for file, entry := range before {
		if after[file] != entry {
			paths = append(paths, file)
		}
	}
	for file := range after {
		if _, existed := before[file]; !existed {
			paths = append(paths, file)
		}
	}
	slices.Sort(paths)
	changes := make([]git.Change, len(paths))
	for i, file := range paths {
		changes[i] = git.Change{Path: file, Old: before[file], New: after[file]}
		changes[i].Old.Path, changes[i].New.Path = file, file
	}
	return changes
}

// Linters lists the linters that the base declares.
func (r *Reader) Linters() []lint.Linter { return r.linters() }

// LinterNames lists the linters' names, once each.
func (r *Reader) LinterNames() (names []string) {
	for _, linter := range r.linters() {
		names = append(names, linter.Name)
	}
	return slices.Compact(names)
}

func isAttributes(file string) bool { return path.Base(file) == ".gitattributes" }

// HasFolder reports whether any file lies under a folder.
func (v *Tree) HasFolder(dir string) bool {
	i, _ := slices.BinarySearch(v.Tree.Files, dir+"/")
	return i < len(v.Tree.Files) && strings.HasPrefix(v.Tree.Files[i], dir+"/")
}

// Regular keeps the paths that are plain files of the tree.
func (v *Tree) Regular(files []string) []string {
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		entry := v.Entries[file]
		return entry.Blob == "" || entry.Mode == git.ModeSymlink || entry.Mode == git.ModeSubmodule
	})
}

// OwnLinters lists the linters that another tree declares, as they would be found if it were the base.
func (r *Reader) OwnLinters(ctx context.Context, rev string) ([]lint.Linter, error) {
	v, err := r.View(ctx, rev)
	if err != nil {
		return nil, err
	}
	own := &lang.Tree{Files: v.Tree.Files, Content: v.Tree.Content, Config: r.options.Config, OnPath: v.Tree.OnPath}
	return all.Languages.Detect(own).Linters(), nil
}
