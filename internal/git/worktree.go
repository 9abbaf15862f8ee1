package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
)

const throwawayConfig = "[core]\nbare = false\n" +
	"[user]\nname = agent\nemail = agent@localhost\n[gc]\nauto = 0\n"

// Worktree is a commit's files on disk, which untrusted code may change.
type Worktree struct {
	repo  *Repo
	dir   string
	index string
	// at is the commit or tree that was last checked out.
	at string
	// modules and large are what was filled in beyond the tree's own files.
	modules map[Submodule]*Worktree
	large   map[string]filled
}

// Checkout fills the empty folder dir with a commit's files and a throwaway
// .git. That .git holds only what the commit can reach, and borrows the rest
// from "mirror" beside dir.
func (r *Repo) Checkout(ctx context.Context, commit, dir string) (*Worktree, error) {
	indexDir, err := os.MkdirTemp(r.dir, "worktree")
	if err != nil {
		return nil, err
	}
	w := &Worktree{repo: r, dir: dir, index: filepath.Join(indexDir, "index")}
	return w, w.fill(ctx, commit)
}

func (w *Worktree) fill(ctx context.Context, commit string) error {
	r := w.repo
	tags, err := r.Tags(ctx)
	if err != nil {
		return err
	}
	gitDir := filepath.Join(w.dir, ".git")
	r.mu.Lock()
	ignored := r.ignored
	r.mu.Unlock()
	if err := writeGitDir(gitDir, map[string]string{
		"HEAD":                    "ref: refs/heads/work\n",
		"refs/heads/work":         commit + "\n",
		"packed-refs":             tags,
		"config":                  r.format.config() + throwawayConfig,
		"objects/info/alternates": "../../../mirror\n",
		"info/exclude":            ignored,
	}); err != nil {
		return err
	}
	if err := copyShallow(r.dir, gitDir); err != nil {
		return err
	}
	if err := w.Switch(ctx, commit); err != nil {
		return err
	}
	index, err := os.ReadFile(w.index)
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(gitDir, "index"), index, 0o644); err != nil {
		return err
	}
	return r.packInto(ctx, commit, gitDir)
}

func (r *Repo) packInto(ctx context.Context, commit, gitDir string) error {
	r.mu.Lock()
	borrowed := slices.Contains(r.mirrored, commit)
	r.mu.Unlock()
	if borrowed {
		return nil
	}
	git := r.packer()
	git.stdin = r.revisions([]string{commit})
	// The pack goes with the work tree, so its size is not worth any time.
	_, err := git.run(ctx, "pack-objects", "--revs", "--quiet", "--window=0", "--compression=0", filepath.Join(gitDir, "objects", "pack", "pack"))
	return err
}

func (w *Worktree) git() call {
	return call{gitDir: w.repo.dir, dir: w.dir, env: []string{"GIT_WORK_TREE=" + w.dir, "GIT_INDEX_FILE=" + w.index}}
}
