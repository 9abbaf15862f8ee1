package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"

	"proofmill/internal/sandbox/hostfs"
)

// open opens a regular file, without following a link out of the place.
func (b *Box) open(p Place, name string) (*os.File, error) {
	root, err := os.OpenRoot(b.Host(p))
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a FIFO would block
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, errors.Join(fmt.Errorf("%s is not a regular file", name), file.Close())
	}
	return file, nil
}

// ReadFile reads a regular file of at most limit bytes, without following a link out of the place.
func (b *Box) ReadFile(p Place, name string, limit int64) ([]byte, error) {
	file, err := b.open(p, name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("%s is larger than %d bytes", name, limit)
	}
	return data, err
}

// CopyOut copies a regular file to a new one that has no name, and so takes no room once it is closed.
func (b *Box) CopyOut(p Place, name string) (copied *os.File, size int64, err error) {
	file, err := b.open(p, name)
	if err != nil {
		return nil, 0, err
	}
	defer func() { _ = file.Close() }()
	if copied, err = os.CreateTemp(b.dir, "copy"); err != nil {
		return nil, 0, err
	}
	size, err = io.Copy(copied, io.LimitReader(file, int64(b.sandbox.cfg.Limits.Disk)))
	if err = errors.Join(err, os.Remove(copied.Name())); err != nil {
		return nil, 0, errors.Join(err, copied.Close())
	}
	return copied, size, nil
}

// WriteFile replaces whatever has that name, without following a link out of the place.
func (b *Box) WriteFile(p Place, name string, data []byte) error {
	return b.CopyIn(p, name, bytes.NewReader(data))
}

// CopyIn is WriteFile from a reader.
func (b *Box) CopyIn(p Place, name string, content io.Reader) error {
	root, err := os.OpenRoot(b.Host(p))
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	if err := errors.Join(root.MkdirAll(filepath.Dir(name), 0o755), root.RemoveAll(name)); err != nil {
		return err
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o644)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// Remove deletes a top-level entry of a place, with all that it holds.
func (b *Box) Remove(p Place, name string) error {
	return hostfs.RemoveTree(filepath.Join(b.Host(p), filepath.Base(name)))
}
