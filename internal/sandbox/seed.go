package sandbox

import (
	"errors"
	"io"
	"io/fs"
	"os"
)

// SeedCache copies a folder of another Box's cache into this one's, but for the files that are there already.
// Both must keep their caches, and the other's must be one that no untrusted code has written.
func (b *Box) SeedCache(from *Box, folder string) error {
	root, err := os.OpenRoot(b.Host(Cache))
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	source := os.DirFS(from.Host(Cache))
	return fs.WalkDir(source, folder, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			err = root.Mkdir(name, 0o755)
		} else if err == nil {
			err = copyNew(root, source, name)
		}
		if uid := b.sandbox.cfg.UID; err == nil && b.sandbox.changesUser() {
			err = root.Lchown(name, uid, uid)
		}
		if errors.Is(err, fs.ErrExist) {
			return nil
		}
		return err
	})
}

func copyNew(root *os.Root, source fs.FS, name string) error {
	from, err := source.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = from.Close() }()
	to, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}
