package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// Plain is false of a work tree with submodules or large files filled in, which cannot be shelved.
func (w *Worktree) Plain() bool { return len(w.modules)+len(w.large) == 0 }

// Refresh tells git that the files have only changed their owner. Otherwise it would write them all again.
func (w *Worktree) Refresh(ctx context.Context) error {
	_, err := w.git().run(ctx, "update-index", "-q", "--refresh")
	return err
}

// Remember notes the state that Reopen starts from. git replaces an index and never writes into one, so a link keeps it.
func (w *Worktree) Remember() error { return os.Link(w.index, w.index+".remembered") }

// Shelve moves the files to where they last as long as the Repo. Each must be as it was at Remember, or be gone.
func (w *Worktree) Shelve() error { return w.moveTo(filepath.Join(filepath.Dir(w.index), "files")) }

// Dir is where the files now are.
func (w *Worktree) Dir() string { return w.dir }

func (w *Worktree) moveTo(dir string) error {
	if err := syscall.Rename(w.dir, dir); err != nil { // unlike os.Rename, it replaces an empty folder
		return &os.LinkError{Op: "rename", Old: w.dir, New: dir, Err: err}
	}
	w.dir = dir
	return nil
}

// Reopen is Checkout for a shelved work tree. It writes only the files that differ or are gone.
func (w *Worktree) Reopen(ctx context.Context, commit, dir string) error {
	// git reads again each file that is no older than the index. Here they are known to be unchanged.
	later := time.Now().Add(2 * time.Second)
	err := errors.Join(
		os.RemoveAll(w.index+".lock"), os.RemoveAll(w.index), os.Link(w.index+".remembered", w.index),
		os.Chtimes(w.index, later, later), w.moveTo(dir),
	)
	if err != nil {
		return err
	}
	return w.fill(ctx, commit)
}
