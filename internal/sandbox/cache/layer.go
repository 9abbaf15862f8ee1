package cache

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"

	"proofmill/internal/sandbox/hostfs"
)

// Untrusted code wrote the trees that these functions walk, so none of them follows a link.

// applyLayer moves the files of an overlay's upper layer into a folder. It replaces files and never
// writes into one, since an older generation may share it.
func applyLayer(layer, dir string) error {
	info, err := os.Lstat(layer)
	if err != nil {
		return err
	}
	if err := errors.Join(os.Chmod(layer, 0o700), os.Chmod(dir, 0o700)); err != nil {
		return err
	}
	entries, err := os.ReadDir(layer)
	for i := 0; i < len(entries) && err == nil; i++ {
		err = applyEntry(entries[i], filepath.Join(layer, entries[i].Name()), filepath.Join(dir, entries[i].Name()))
	}
	return errors.Join(err, os.Chmod(dir, info.Mode().Perm()))
}

func applyEntry(entry fs.DirEntry, from, to string) error {
	if old, err := os.Lstat(to); err == nil && old.IsDir() && entry.IsDir() && !isOpaque(from) {
		return applyLayer(from, to)
	}
	// An overlay marks a deletion with a character device.
	if err := hostfs.RemoveTree(to); err != nil || entry.Type()&fs.ModeCharDevice != 0 {
		return err
	}
	return move(from, to)
}

// isOpaque is true of a folder that was deleted and made again, and so hides the one below it.
func isOpaque(dir string) bool {
	value := make([]byte, 1)
	n, err := unix.Lgetxattr(dir, "user.overlay.opaque", value)
	return err == nil && n == 1 && value[0] == 'y'
}

// move is os.Rename, which also works on a read-only folder.
func move(from, to string) error {
	info, err := os.Lstat(from)
	if err != nil || !info.IsDir() || info.Mode()&0o200 != 0 {
		return os.Rename(from, to)
	}
	return errors.Join(os.Chmod(from, 0o700), os.Rename(from, to), os.Chmod(to, info.Mode().Perm()))
}

// linkTree makes a tree whose files are hard links to another's.
func linkTree(from, to string) error {
	info, err := os.Lstat(from)
	switch {
	case err != nil:
		return err
	case !info.IsDir():
		return unix.Linkat(unix.AT_FDCWD, from, unix.AT_FDCWD, to, 0)
	}
	entries, err := os.ReadDir(from)
	err = errors.Join(err, os.Mkdir(to, 0o700))
	for i := 0; i < len(entries) && err == nil; i++ {
		err = linkTree(filepath.Join(from, entries[i].Name()), filepath.Join(to, entries[i].Name()))
	}
	if owner := info.Sys().(*syscall.Stat_t); err == nil && os.Geteuid() == 0 {
		err = os.Lchown(to, int(owner.Uid), int(owner.Gid))
	}
	return errors.Join(err, os.Chmod(to, info.Mode().Perm()), os.Chtimes(to, info.ModTime(), info.ModTime()))
}
