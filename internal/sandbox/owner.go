package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"proofmill/internal/sandbox/hostfs"
)

// handOver gives the sandbox's user what the service has written.
func (b *Box) handOver(names ...string) (err error) {
	if !b.sandbox.changesUser() {
		return nil
	}
	for _, name := range names {
		err = errors.Join(err, hostfs.ChownTree(b.path(name), b.sandbox.cfg.UID))
	}
	return err
}

// HandOverCheckout does so for the checkout, as Run would, and reports whether commands run as another user at all.
// A checkout is large, so it looks only into the folders that were written since the Box was opened or it last looked.
func (b *Box) HandOverCheckout() (bool, error) {
	if !b.sandbox.changesUser() {
		return false, nil
	}
	since := b.handedOver
	var err error
	if b.handedOver, err = b.diskTime(); err != nil {
		return true, err
	}
	uid, written := b.sandbox.cfg.UID, map[string]bool{}
	return true, filepath.WalkDir(b.path("checkout"), func(path string, entry fs.DirEntry, _ error) error {
		if entry == nil || !entry.IsDir() && !written[filepath.Dir(path)] {
			return nil
		}
		info, gone := entry.Info()
		if gone == nil && info.IsDir() && !info.ModTime().Before(since) {
			written[path] = true
		}
		if gone == nil && hostfs.OwnerOf(info) != uid {
			return os.Lchown(path, uid, uid)
		}
		return nil
	})
}

// diskTime reads the clock by which the file system dates what is written.
func (b *Box) diskTime() (time.Time, error) {
	if err := b.renew("clock"); err != nil {
		return time.Time{}, err
	}
	info, err := os.Stat(b.path("clock"))
	if err != nil {
		return time.Time{}, err
	}
	return info.ModTime(), nil
}
