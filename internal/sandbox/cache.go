package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
)

// evicted is where a part of a cache waits to be removed, so that no tool ever finds half of one.
const evicted = ".evicted"

// cacheLease is a Box's hold on a cache. It is a shared lock on a file beside
// the cache, which also notes the cache's size so that few Boxes have to measure it.
type cacheLease struct {
	dir   string
	limit int64
	file  *os.File
	// borrowed is the cache's size when the lease began.
	borrowed int64
}

// leaseCache returns nil for a cache that is over its limit and still in use. Doing
// without it lets its users dwindle, and the last of them makes room.
func leaseCache(dir string, limit int64) (*cacheLease, error) {
	file, err := os.OpenFile(dir+".size", os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	l := &cacheLease{dir: dir, limit: limit, file: file}
	if entries, _ := os.ReadDir(dir); len(entries) == 0 { // it was removed since it was measured
		l.measure()
	}
	err = errors.Join(l.makeRoom(), l.lock(syscall.LOCK_SH))
	l.borrowed = l.size()
	if err != nil || l.borrowed > limit {
		return nil, errors.Join(err, file.Close())
	}
	return l, nil
}

func (l *cacheLease) release(written bool) error {
	if written {
		l.measure()
	}
	return errors.Join(l.lock(syscall.LOCK_UN), l.makeRoom(), l.file.Close())
}

func (l *cacheLease) lock(how int) error { return syscall.Flock(int(l.file.Fd()), how) }

const sizeDigits = 20

func (l *cacheLease) size() int64 {
	text := make([]byte, sizeDigits)
	_, _ = l.file.ReadAt(text, 0) // a new file holds no number
	var size int64
	if _, err := fmt.Sscan(string(text), &size); err != nil {
		return l.measure()
	}
	return size
}

func (l *cacheLease) measure() int64 {
	size := diskUsage(l.dir)
	_, _ = l.file.WriteAt(fmt.Appendf(nil, "%*d", sizeDigits, size), 0) // on a full disk it is measured again
	return size
}

// makeRoom evicts whole top-level entries, the largest first. Each is one
// tool's, and only that tool could tell which of its files belong together.
func (l *cacheLease) makeRoom() error {
	if l.size() <= l.limit || l.lock(syscall.LOCK_EX|syscall.LOCK_NB) != nil {
		return nil
	}
	defer l.measure()
	trash := filepath.Join(l.dir, evicted)
	if err := errors.Join(os.Chmod(l.dir, 0o700), RemoveTree(trash)); err != nil {
		return err
	}
	entries, err := os.ReadDir(l.dir)
	sizes, total := map[string]int64{}, int64(0)
	for _, entry := range entries {
		path := filepath.Join(l.dir, entry.Name())
		sizes[path] = diskUsage(path)
		total += sizes[path]
	}
	for _, path := range slices.SortedFunc(maps.Keys(sizes), func(a, b string) int { return cmp.Compare(sizes[b], sizes[a]) }) {
		if total <= l.limit/4*3 { // some slack, or the next set-up would evict again
			break
		}
		err = errors.Join(err, os.Rename(path, trash), RemoveTree(trash))
		total -= sizes[path]
	}
	return err
}

func (b *Box) borrowCache() error {
	if b.layout.Cache == "" {
		return nil
	}
	if err := os.MkdirAll(b.layout.Cache, 0o700); err != nil {
		return err
	}
	dir := resolve(b.layout.Cache)
	var err error
	b.layout.Cache = ""
	b.lease, err = leaseCache(dir, int64(b.sandbox.cfg.Limits.Cache))
	if b.lease == nil {
		return err
	}
	if uid := b.sandbox.cfg.UID; b.sandbox.changesUser() && !ownedBy(dir, uid) {
		if err := chownTree(dir, uid); err != nil {
			return err
		}
	}
	if entries, _ := os.ReadDir(dir); len(entries) == 0 && !b.layout.KeepCache {
		return nil // there is nothing to borrow
	}
	b.layout.Cache = dir
	if b.layout.KeepCache || b.sandbox.overlays {
		return nil
	}
	if exec.Command("cp", "-RPp", dir+"/.", b.Host(Cache)).Run() == nil {
		return nil
	}
	// A writer got in the way. An empty cache is slow; half a cache may be wrong.
	return b.renew(places[Cache].name)
}

func (b *Box) keepsCache() bool { return b.layout.Cache != "" && b.layout.KeepCache }

func (b *Box) overlaysCache() bool {
	return b.layout.Cache != "" && !b.layout.KeepCache && b.sandbox.overlays
}

func (b *Box) returnCache() error {
	if b.lease == nil {
		return nil
	}
	return b.lease.release(b.keepsCache())
}

// diskUsed leaves out what the cache held when it was borrowed, which is not this Box's doing.
func (b *Box) diskUsed() int64 {
	used := diskUsage(b.dir)
	if b.keepsCache() {
		used += diskUsage(b.layout.Cache)
	}
	if b.layout.Cache != "" && !b.overlaysCache() {
		used -= b.lease.borrowed
	}
	return used
}
