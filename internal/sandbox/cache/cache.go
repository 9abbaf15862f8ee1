// Package cache keeps a repository's downloads and build products between commands.
//
// What a command has borrowed never changes while it is in use: a tool that trusts file times would take
// another command's build for its own. So a cache is a series of generations, each a folder named
// by its number, and a writer's files become visible only as a new generation, after the writer has ended.
package cache

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"proofmill/internal/sandbox/hostfs"
)

// Store is the folder of one cache. Processes share it through locks on its folders.
type Store string

func (s Store) path(name string) string { return filepath.Join(hostfs.Resolve(string(s)), name) }

func (s Store) generation(number int) string { return s.path(strconv.Itoa(number)) }

// newest returns 0 if there is no generation.
func (s Store) newest() (newest int) {
	entries, _ := os.ReadDir(string(s)) // a folder that is absent holds none
	for _, entry := range entries {
		if number, err := strconv.Atoi(entry.Name()); err == nil {
			newest = max(newest, number)
		}
	}
	return newest
}

// Has reports whether the newest generation holds a file or folder. An empty name asks whether there is a generation.
func (s Store) Has(name string) bool {
	lease, _ := s.Borrow() // a cache that cannot be read has nothing
	if lease == nil {
		return false
	}
	defer func() { _ = lease.Release() }()
	_, err := os.Lstat(filepath.Join(lease.Dir(), name))
	return err == nil
}

// Lease keeps one generation as it is.
type Lease struct {
	store  Store
	number int
	lock   *os.File
}

// Borrow leases the newest generation. It returns nil for an empty cache.
func (s Store) Borrow() (*Lease, error) {
	whole, err := hostfs.Lock(string(s), syscall.LOCK_SH)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer func() { _ = whole.Close() }()
	number := s.newest()
	if number == 0 {
		return nil, nil
	}
	lock, err := hostfs.Lock(s.generation(number), syscall.LOCK_SH)
	if err != nil {
		return nil, err
	}
	return &Lease{store: s, number: number, lock: lock}, nil
}

// Dir is the generation's folder, which must only be read.
func (l *Lease) Dir() string { return l.lock.Name() }

// Release ends the lease. The last user of an old generation removes it.
func (l *Lease) Release() error {
	// Closing alone would leave the lock with a child that another goroutine has just forked.
	err := errors.Join(syscall.Flock(int(l.lock.Fd()), syscall.LOCK_UN), l.lock.Close())
	if l.store.newest() == l.number {
		return err
	}
	if whole, busy := hostfs.Lock(string(l.store), syscall.LOCK_EX|syscall.LOCK_NB); busy == nil { // or else the next writer sweeps
		err = errors.Join(err, l.store.sweep(), whole.Close())
	}
	return err
}

// sweep removes all but the newest generation and those in use. The store must be locked.
func (s Store) sweep() error {
	trash := s.path("trash")
	entries, err := os.ReadDir(string(s))
	err = errors.Join(err, hostfs.RemoveTree(trash))
	newest := s.generation(s.newest())
	for _, entry := range entries {
		// Renaming first means that a crash never leaves half a generation.
		if path := s.path(entry.Name()); path != newest && path != trash && !inUse(path) {
			err = errors.Join(err, move(path, trash), hostfs.RemoveTree(trash))
		}
	}
	return err
}

func inUse(generation string) bool {
	lock, err := hostfs.Lock(generation, syscall.LOCK_EX|syscall.LOCK_NB)
	if err == nil {
		_ = syscall.Flock(int(lock.Fd()), syscall.LOCK_UN)
		_ = lock.Close()
	}
	return errors.Is(err, syscall.EWOULDBLOCK)
}

// CopyInto copies a folder of the generation into dir, but for the files that are there already.
func (l *Lease) CopyInto(dir, folder string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	source := os.DirFS(l.Dir())
	return fs.WalkDir(source, folder, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			err = root.Mkdir(name, 0o755)
		} else if err == nil {
			err = copyNew(root, source, name)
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
