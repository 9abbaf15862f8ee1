package workdir

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"proofmill/internal/git"
	"proofmill/internal/record/run"
	"proofmill/internal/sandbox/hostfs"
)

// Folders is the data folder. All that nodes keep in it can be made again.
type Folders string

// Boxes is where sandboxes are made.
func (f Folders) Boxes() string { return filepath.Join(string(f), "boxes") }

func (f Folders) work() string { return filepath.Join(string(f), "work") }

func (f Folders) repository(repoKey string) string {
	return filepath.Join(string(f), "repositories", repoKey)
}

func (f Folders) mirror(repoKey string) string { return filepath.Join(f.repository(repoKey), "mirror") }

func (f Folders) cache(repoKey string) string { return filepath.Join(f.repository(repoKey), "cache") }

func (f Folders) libraries() string { return filepath.Join(string(f), "libraries") }

// workFolder holds a session's objects. Its locks tell the living from the dead:
// the kernel lets them go when a process is killed.
type workFolder struct {
	dir             string
	own, repository *flock.Flock
}

func (f Folders) newWorkFolder(r run.Run) (*workFolder, error) {
	if err := errors.Join(os.MkdirAll(f.work(), 0o700), os.MkdirAll(f.repository(r.RepoKey()), 0o755)); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(f.work(), r.ID+"-")
	if err != nil {
		return nil, err
	}
	folder := &workFolder{dir: dir, own: flock.New(filepath.Join(dir, "in-use")), repository: flock.New(f.usedMark(r.RepoKey()))}
	if err := errors.Join(folder.own.Lock(), folder.repository.RLock(), os.Chtimes(folder.repository.Path(), time.Now(), time.Now())); err != nil {
		return nil, errors.Join(err, folder.remove())
	}
	return folder, nil
}

func (f Folders) usedMark(repoKey string) string { return filepath.Join(f.repository(repoKey), "used") }

func (w *workFolder) repo() string { return filepath.Join(w.dir, "git") }

func (w *workFolder) remove() error {
	return errors.Join(hostfs.RemoveTree(w.dir), w.own.Unlock(), w.repository.Unlock())
}

// Sweep removes the work folders of processes that died.
func (f Folders) Sweep() error {
	locks, err := os.ReadDir(f.work())
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	for _, entry := range locks {
		dir := filepath.Join(f.work(), entry.Name())
		// A folder with nothing in it may be one whose maker is about to lock it.
		if _, statErr := os.Stat(filepath.Join(dir, "git")); statErr != nil && !olderThan(dir, time.Second) {
			continue
		}
		err = errors.Join(err, unlessInUse(filepath.Join(dir, "in-use"), func() error { return hostfs.RemoveTree(dir) }))
	}
	return err
}

// Prune removes the mirrors and caches that no run has used for a time, and repacks the other mirrors.
func (f Folders) Prune(ctx context.Context, unused time.Duration) error {
	repositories, err := os.ReadDir(f.repository(""))
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	for _, entry := range repositories {
		key := entry.Name()
		err = errors.Join(err, unlessInUse(f.usedMark(key), func() error {
			if olderThan(f.usedMark(key), unused) {
				return f.removeCopies(key)
			}
			return git.Mirror{Dir: f.mirror(key)}.Repack(ctx)
		}))
	}
	return err
}

// removeCopies removes a repository's mirror, its cache, and its cache for each image.
func (f Folders) removeCopies(repoKey string) error {
	entries, err := os.ReadDir(f.repository(repoKey))
	for _, entry := range entries {
		if dir := filepath.Join(f.repository(repoKey), entry.Name()); dir == f.mirror(repoKey) || strings.HasPrefix(dir, f.cache(repoKey)) {
			err = errors.Join(err, hostfs.RemoveTree(dir))
		}
	}
	return err
}

func olderThan(path string, age time.Duration) bool {
	info, err := os.Stat(path)
	return err == nil && time.Since(info.ModTime()) > age
}

func unlessInUse(lockFile string, do func() error) error {
	lock := flock.New(lockFile)
	if free, _ := lock.TryLock(); !free {
		return nil
	}
	return errors.Join(do(), lock.Unlock())
}
