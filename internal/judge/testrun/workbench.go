// Package testrun sets up and tests one repository's commits in the sandbox.
//
// How things are run comes from the base, and only the untouched base may
// write the repository's cache. A result is kept under all that can change it,
// and beyond the life of a Workbench only if it holds no failure: a failure
// may be a passing fault of the host.
package testrun

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/singleflight"

	"proofmill/internal/config"
	"proofmill/internal/git"
	"proofmill/internal/lang"
	"proofmill/internal/lang/all"
	"proofmill/internal/lang/lint"
	"proofmill/internal/sandbox"
)

// Options are what a Workbench is made from.
type Options struct {
	Sandbox *sandbox.Sandbox
	Repo    *git.Repo
	Base    string
	Config  config.Config
	// Toolchain is the one planned for a project with no tests yet.
	Toolchain string
	// Cache is the repository's cache folder.
	Cache string
	// Libraries is the cache of compiled standard libraries, which all repositories share. It may be empty.
	Libraries string
	Store     Store
	// Untrusted is set for a stranger's change. Only the base then reaches private registries, and only its results are kept.
	Untrusted bool
	// Trace, if set, is told of each command as it starts. It may be called concurrently.
	Trace func(kind, text string)
}

// Workbench is one repository at one base. It is safe for concurrent use.
type Workbench struct {
	Options
	base *view
	// tags is a digest of the tags that every checkout gets.
	tags string

	mu     sync.Mutex
	views  map[string]*view
	runs   map[string]*Run
	spares []*spare

	blobs blobCache

	running singleflight.Group
	// loopback is held by each command where there is no sandbox to give it a network of its own.
	loopback  sync.Mutex
	measuring sync.Mutex
	baseline  *Baseline
	// checks are those that the base declares, and checked has what each said of it.
	checks  func() []lint.Check
	checked sync.Map
}

// view is what is known of a tree without checking it out.
type view struct {
	*lang.Project
	tree    string
	entries map[string]git.Entry
	// attributes are its .gitattributes files.
	attributes []git.Entry
	// installed names the archive, in the cache, of its packages; empty if set-up must always run.
	installed func() string
}

// New reads the base's manifests, and runs nothing.
func New(ctx context.Context, options Options) (*Workbench, error) {
	if options.Trace == nil {
		options.Trace = func(string, string) {}
	}
	w := &Workbench{Options: options, views: map[string]*view{}, runs: map[string]*Run{}}
	err := options.Repo.Ignore(all.Languages.ByProducts())
	if err != nil {
		return nil, err
	}
	w.base, err = w.view(ctx, options.Base)
	if err != nil {
		return nil, fmt.Errorf("read the base: %w", err)
	}
	w.checks = sync.OnceValue(w.base.Checks)
	w.tags, err = options.Repo.Tags(ctx)
	return w, err
}

// Paths sorts paths by the usual conventions and by the base's config.
func (w *Workbench) Paths() lang.Paths {
	return lang.Paths{Set: all.Languages, Config: w.Config, Folders: w.base.Folders}
}

// TestCommand is how a person runs the base's suite; empty if that is not known.
func (w *Workbench) TestCommand() string { return w.base.TestCommand() }

// RunnerFiles knows which of the base's files decide how tests and gates run.
func (w *Workbench) RunnerFiles() lang.RunnerFiles { return w.base.RunnerFiles() }

// Untested lists the folders of the base's projects whose tests are not run.
func (w *Workbench) Untested() []string { return w.base.Untested }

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
		files[entry.Path] = entry
		if entry.Blob == "" {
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

// Write stores other content for a file.
func (w *Workbench) Write(ctx context.Context, like git.Entry, content string) (git.Entry, error) {
	var err error
	like.Blob, err = w.Repo.WriteBlob(ctx, []byte(content))
	return like, err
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
	v, err = w.readView(ctx, tree)
	if err != nil {
		return nil, err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.views[tree] = v
	return v, nil
}

func (w *Workbench) readView(ctx context.Context, id string) (*view, error) {
	entries, err := w.Repo.Files(ctx, id)
	if err != nil {
		return nil, err
	}
	v := &view{tree: id, entries: make(map[string]git.Entry, len(entries))}
	tree := &lang.Tree{Content: map[string][]byte{}, Config: w.Config, Planned: w.Toolchain}
	if w.base != nil {
		tree.Base = w.base.Tree
	}
	var wanted []git.Entry
	for _, entry := range entries {
		tree.Files = append(tree.Files, entry.Path)
		v.entries[entry.Path] = entry
		if isAttributes(entry.Path) {
			v.attributes = append(v.attributes, entry)
		}
		if all.Languages.Reads(entry.Path) {
			wanted = append(wanted, entry)
		}
	}
	blobs, err := w.Read(ctx, wanted)
	if err != nil {
		return nil, err
	}
	for _, entry := range wanted {
		tree.Content[entry.Path] = blobs[entry.Blob]
	}
	v.Project = all.Languages.Detect(tree)
	v.installed = sync.OnceValue(func() string { return w.archiveOf(context.WithoutCancel(ctx), v) })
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
