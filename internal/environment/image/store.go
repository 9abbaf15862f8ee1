package image

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"proofmill/internal/sandbox/hostfs"
	"proofmill/internal/sandbox/rootfs"
)

const (
	// notes is the folder of what names stand for.
	notes = "names"
	// envFile is written last, so an image that was cut short is never used. Its time is that of the last use.
	envFile = "env.json"
	// longestUse is more than any step takes, so that no image is pruned from under a command.
	longestUse = 24 * time.Hour
)

// store is a folder of unpacked images, by digest.
type store string

func (s store) path(digest string, names ...string) string {
	return filepath.Join(string(s), strings.ReplaceAll(digest, ":", "-"), filepath.Join(names...))
}

func (s store) has(digest string) bool { return digest != "" && hostfs.Exists(s.path(digest, envFile)) }

func (s store) lock(digest string) *flock.Flock { return flock.New(s.path(digest) + ".lock") }

// add has fill make an image's root folder and give its variables, unless the image is there.
func (s store) add(ctx context.Context, digest string, fill func(root string) (env []string, err error)) (err error) {
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return err
	}
	lock := s.lock(digest)
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()
	if s.has(digest) {
		return nil
	}
	root := s.path(digest, "root")
	if err := errors.Join(hostfs.RemoveTree(s.path(digest)), os.MkdirAll(root, 0o755)); err != nil {
		return err
	}
	env, err := fill(root)
	if err != nil {
		return errors.Join(err, hostfs.RemoveTree(s.path(digest)))
	}
	encoded, _ := json.Marshal(slices.DeleteFunc(env, func(entry string) bool { return strings.Contains(entry, "\x00") })) // text always encodes
	part := s.path(digest, "part")
	if err := os.WriteFile(part, encoded, 0o600); err != nil {
		return err
	}
	return os.Rename(part, s.path(digest, envFile))
}

func (s store) open(digest string) (image rootfs.Image, err error) {
	file, now := s.path(digest, envFile), time.Now()
	encoded, err := os.ReadFile(file)
	if err != nil {
		return image, err
	}
	image.Dir = hostfs.Resolve(s.path(digest, "root"))
	return image, errors.Join(json.Unmarshal(encoded, &image.Env), os.Chtimes(file, now, now))
}

// Prune removes from a Puller's folder the images that nothing has used for a time, and those that were cut short.
func Prune(dir string, unused time.Duration) error {
	s := store(dir)
	entries, err := os.ReadDir(dir)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		digest := entry.Name()
		if !entry.IsDir() || digest == notes {
			continue
		}
		lock := s.lock(digest)
		if free, _ := lock.TryLock(); !free {
			continue
		}
		if olderThan(s.path(digest, envFile), max(unused, longestUse)) {
			err = errors.Join(err, os.RemoveAll(s.path(digest, envFile)), hostfs.RemoveTree(s.path(digest)))
		}
		err = errors.Join(err, lock.Unlock())
	}
	return err
}

// olderThan is true of a file that is not there.
func olderThan(file string, age time.Duration) bool {
	info, err := os.Stat(file)
	return err != nil || time.Since(info.ModTime()) > age
}
