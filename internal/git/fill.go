package git

import (
	"context"
	"os"
	"path/filepath"
)

// A tree only points to its submodules and large files. Their content is taken from
// the git folder beside the borrowed objects, a mirror's or a user's, and never from the network.

// FillFrom names another git folder to take submodules and large files from. It must be called before any checkout.
func (r *Repo) FillFrom(gitDir string) { r.fillFrom = gitDir }

func (r *Repo) fetched() string {
	if r.fillFrom != "" {
		return r.fillFrom
	}
	return filepath.Dir(r.objects)
}

// Switch makes the tracked files those of a commit or tree, and leaves ignored
// files, such as installed packages, in place. No process may be running in the work tree.
func (w *Worktree) Switch(ctx context.Context, rev string) error {
	if err := w.releaseChanged(ctx); err != nil {
		return err
	}
	if err := w.hideSubmodules(ctx, rev); err != nil {
		return err
	}
	if _, err := w.git().run(ctx, "read-tree", "--reset", "-u", rev); err != nil {
		return err
	}
	w.at = rev
	if err := w.showLargeFiles(ctx, rev); err != nil {
		return err
	}
	return w.showSubmodules(ctx, rev)
}

// Unchanged reports whether the tracked files are known to be as Switch left them. It writes none of them, so a process may be running.
func (w *Worktree) Unchanged(ctx context.Context) bool {
	if !w.Plain() {
		return false
	}
	_, err := w.git().run(ctx, "diff", "--quiet", "--ignore-submodules")
	return err == nil
}

// leadsStraightTo reports whether a path exists with no link on the way, which untrusted code could have put there.
func (w *Worktree) leadsStraightTo(path string) bool {
	root, err := filepath.EvalSymlinks(w.dir)
	if err != nil {
		return false
	}
	target, err := filepath.EvalSymlinks(filepath.Join(root, path))
	return err == nil && target == filepath.Join(root, path)
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
