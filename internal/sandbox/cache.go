package sandbox

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"

	"proofmill/internal/sandbox/cache"
	"proofmill/internal/sandbox/hostfs"
)

// borrowCache gives the Box the cache as it now stands: under an overlay, or else as a copy.
func (b *Box) borrowCache() (err error) {
	if b.layout.Cache == "" {
		return nil
	}
	if b.lease, err = cache.Store(b.layout.Cache).Borrow(); b.lease == nil {
		return err
	}
	if uid := b.sandbox.cfg.UID; b.sandbox.changesUser() && !hostfs.OwnedBy(b.lease.Dir(), uid) {
		if err := hostfs.ChownTree(b.lease.Dir(), uid); err != nil {
			return err
		}
	}
	if b.sandbox.overlays {
		b.lowerCache = b.lease.Dir()
		return nil
	}
	if exec.Command("cp", "-RPp", b.lease.Dir()+"/.", b.Host(Cache)).Run() != nil {
		return b.renew(places[Cache].name) // an empty cache is slow; half a cache may be wrong
	}
	b.copiedCache = hostfs.DiskUsage(b.Host(Cache))
	return nil
}

func (b *Box) overlaysCache() bool { return b.lowerCache != "" }

// returnCache publishes what a Box that keeps its cache has written. No command may be running.
func (b *Box) returnCache() error {
	writes := cache.Writes{Dir: b.Host(Cache)}
	var err error
	if b.lease != nil {
		if !b.overlaysCache() {
			writes.CopyOf = b.lease.Dir()
		}
		err = b.lease.Release()
	}
	if b.layout.Cache != "" && b.layout.KeepCache {
		// Without these writes, later set-ups are only slower.
		_ = cache.Store(b.layout.Cache).Publish(writes, int64(b.sandbox.cfg.Limits.Cache))
	}
	return err
}

// Cached describes a file of the cache as it was when the Box was opened.
func (b *Box) Cached(name string) (os.FileInfo, error) {
	if b.lease == nil {
		return nil, os.ErrNotExist
	}
	return os.Lstat(filepath.Join(b.lease.Dir(), name))
}

// SeedCache copies a folder of another cache, which no untrusted code has written, into the Box's. It skips the files that the Box has written.
func (b *Box) SeedCache(from cache.Store, folder string) error {
	lease, err := from.Borrow()
	if lease == nil {
		return err
	}
	return errors.Join(lease.CopyInto(b.Host(Cache), folder), lease.Release())
}

// diskUsed leaves out what the cache held when it was borrowed, which is not this Box's doing.
func (b *Box) diskUsed() int64 { return hostfs.DiskUsage(b.dir) - b.copiedCache }
