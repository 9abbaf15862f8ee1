// Package hostfs works on folders of the host that untrusted code may have written, so it follows no link below them.
package hostfs

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"syscall"
)

// walk visits what it can of a tree, without following links. The tree may
// be changing, or too deep to name, and neither is the service's failure.
func walk(dir string, visit func(path string, info fs.FileInfo) error) error {
	return filepath.Walk(dir, func(path string, info fs.FileInfo, _ error) error {
		if info == nil {
			return nil
		}
		if err := visit(path, info); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	})
}

// RemoveTree also removes read-only folders, such as those of Go's module cache.
func RemoveTree(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	// Unlike Walk, WalkDir visits a folder before it reads it.
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // RemoveAll reports what is left
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// OwnerOf returns a file's user id.
func OwnerOf(info fs.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Uid) }

// OwnedBy is false of a path that does not exist.
func OwnedBy(path string, uid int) bool {
	info, err := os.Lstat(path)
	return err == nil && OwnerOf(info) == uid
}

// ChownTree gives a tree to a user, and to the group with the same id.
func ChownTree(dir string, uid int) error {
	return walk(dir, func(path string, info fs.FileInfo) error {
		if OwnerOf(info) == uid {
			return nil
		}
		return os.Lchown(path, uid, uid)
	})
}

// MakeReadable undoes a strict umask. The folders above still keep other users out.
func MakeReadable(dir string) error {
	return walk(dir, func(path string, info fs.FileInfo) error {
		mode := info.Mode().Perm() | 0o004
		if info.IsDir() {
			mode |= 0o001
		}
		if mode == info.Mode().Perm() {
			return nil
		}
		return os.Chmod(path, mode)
	})
}

// DiskUsage adds up the blocks of some trees.
func DiskUsage(dirs ...string) (bytes int64) {
	for _, dir := range dirs {
		_ = walk(dir, func(_ string, info fs.FileInfo) error { // the visitor never fails
			bytes += max(info.Sys().(*syscall.Stat_t).Blocks, 1) * 512
			return nil
		})
	}
	return bytes
}

// FreeSpace returns the bytes that are left on a folder's file system, or the largest number if that is not known.
func FreeSpace(dir string) int64 {
	var stat syscall.Statfs_t
	if syscall.Statfs(dir, &stat) != nil {
		return math.MaxInt64
	}
	return int64(stat.Bavail * uint64(stat.Bsize))
}
