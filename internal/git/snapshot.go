package git

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Expected is what a plan may write.
type Expected struct {
	Patterns []string
	// Match reports whether any of some patterns covers a path.
	Match func(patterns []string, path string) bool
}

// Expect has snapshots take what a plan names, even where .gitignore covers it.
func (r *Repo) Expect(expected Expected) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.expected = expected
}

// Snapshot returns the tree of the files as they now stand, less the ignored ones that nobody expects.
// A changed file over MaxChangedFile is not read: a small one stands in for it, which Sizes sees through.
// No process may be running in the work tree.
func (w *Worktree) Snapshot(ctx context.Context) (string, error) {
	large, err := w.tidy()
	if err != nil {
		return "", err
	}
	if err := w.releaseChanged(ctx); err != nil {
		return "", err
	}
	oversize, err := w.addAll(ctx, large)
	if err != nil {
		return "", err
	}
	expected, err := w.expectedButIgnored(ctx)
	if err != nil {
		return "", err
	}
	var small []string
	for _, path := range expected {
		if large[path] > 0 {
			oversize = append(oversize, path)
		} else {
			small = append(small, path)
		}
	}
	if err := w.add(ctx, small); err != nil {
		return "", err
	}
	tree, err := w.git().line(ctx, "write-tree")
	if err == nil && len(oversize) > 0 {
		tree, err = w.repo.standIn(ctx, tree, oversize, large)
	}
	if err != nil {
		return "", err
	}
	return w.keepUntouched(ctx, tree, large)
}

// addAll returns the large files that it left out.
func (w *Worktree) addAll(ctx context.Context, large map[string]int64) (oversize []string, err error) {
	if len(large) == 0 {
		_, err := w.git().run(ctx, "add", "--all")
		return nil, err
	}
	out, err := w.git().run(ctx, "ls-files", "-z", "--modified", "--others", "--exclude-standard")
	if err != nil {
		return nil, err
	}
	oversize = slices.DeleteFunc(splitNUL(out), func(path string) bool { return large[path] == 0 })
	return oversize, w.add(ctx, slices.DeleteFunc(splitNUL(out), func(path string) bool { return large[path] > 0 }))
}

func (w *Worktree) add(ctx context.Context, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	git := w.git()
	git.stdin = strings.NewReader(strings.Join(paths, "\x00") + "\x00")
	_, err := git.run(ctx, "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
	return err
}

// expectedButIgnored lists what add left behind and a pattern names outright. So build/** takes the files
// of an ignored build folder, while src/** does not take a log that lies among the sources.
func (w *Worktree) expectedButIgnored(ctx context.Context) (paths []string, err error) {
	w.repo.mu.Lock()
	expected := w.repo.expected
	w.repo.mu.Unlock()
	if len(expected.Patterns) == 0 {
		return nil, nil
	}
	out, err := w.git().run(ctx, "ls-files", "-z", "--others", "--exclude-from="+filepath.Join(w.repo.dir, "info", "exclude"))
	if err != nil {
		return nil, err
	}
	left := splitNUL(out)
	for _, pattern := range expected.Patterns {
		if slices.Contains(left, pattern) {
			paths = append(paths, pattern)
			continue
		}
		matched := slices.DeleteFunc(slices.Clone(left), func(path string) bool { return !expected.Match([]string{pattern}, path) })
		if len(matched) > 0 && w.ignoresAll(ctx, pattern) {
			paths = append(paths, matched...)
		}
	}
	return paths, nil
}

var firstChoice = regexp.MustCompile(`\{([^,{}]*),[^{}]*\}`)

// ignoresAll asks about a made-up path that the pattern matches.
func (w *Worktree) ignoresAll(ctx context.Context, pattern string) bool {
	git := w.git()
	git.env = append(git.env, "GIT_LITERAL_PATHSPECS=0") // check-ignore refuses to run under it
	example := firstChoice.ReplaceAllString(pattern, "$1")
	example = strings.NewReplacer("**/", "any/", "**", "any/", "*", "any", "?", "a", `\`, "").Replace(example)
	_, err := git.run(ctx, "check-ignore", "--quiet", "--no-index", "--", "./"+example)
	return err == nil
}

// tidy keeps git add from opening a .git that untrusted code made, whose config could name programs to run.
// It also removes pipes and sockets, since git would wait for ever on a .gitignore that is a pipe.
// It returns the size of each file over MaxChangedFile.
func (w *Worktree) tidy() (large map[string]int64, err error) {
	own, large := filepath.Join(w.dir, ".git"), map[string]int64{}
	return large, filepath.WalkDir(w.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		special := entry.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0
		if special || strings.EqualFold(entry.Name(), ".git") {
			return discard(path, entry, path != own)
		}
		info, err := entry.Info()
		if err == nil && info.Mode().IsRegular() && info.Size() > MaxChangedFile {
			large[strings.TrimPrefix(path, filepath.Clean(w.dir)+"/")] = info.Size()
		}
		return err
	})
}

func discard(path string, entry fs.DirEntry, remove bool) (err error) {
	if remove {
		err = os.RemoveAll(path)
	}
	if err == nil && entry.IsDir() {
		return filepath.SkipDir
	}
	return err
}
