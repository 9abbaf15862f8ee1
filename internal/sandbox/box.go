package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"proofmill/internal/sandbox/cache"
	"proofmill/internal/sandbox/hostfs"
	"proofmill/internal/sandbox/opened"
)

// Layout says what a Box is lent.
type Layout struct {
	// Mirror is a git objects folder, lent read-only. It may be empty.
	Mirror string
	// Cache is the repository's cache folder. It may be empty.
	Cache string
	// KeepCache publishes the Box's writes to the cache when it closes. It is only for an unmodified base.
	KeepCache bool
}

// Place is one of the folders that a command may write.
type Place int

// The places. IO carries files between the service and a command, outside the checkout.
const (
	Checkout Place = iota
	Home
	IO
	Cache
)

var places = [...]struct{ name, inside string }{
	Checkout: {"checkout", "/checkout"},
	Home:     {"home", "/scratch/home"},
	IO:       {"io", "/scratch/io"},
	Cache:    {"cache", "/cache"},
}

// IsWritable reports whether a path, as a confined command sees it, is in a folder where that command may write.
func IsWritable(file string) bool {
	for _, place := range places {
		if strings.HasPrefix(file, place.inside) {
			return true
		}
	}
	return strings.HasPrefix(file, "/tmp/")
}

// Box is a set of folders in which commands run, one at a time.
type Box struct {
	sandbox *Sandbox
	layout  Layout
	dir     string
	claim   *os.File // its lock tells Sweep that the Box is in use
	// lease is nil if the cache was empty.
	lease *cache.Lease
	// lowerCache is the folder under the cache's overlay, if there is an overlay.
	lowerCache string
	// copiedCache is the size of the copy that stands in for an overlay.
	copiedCache int64
	running     sync.Mutex
	// handedOver is when the checkout was last given to the sandbox's user.
	handedOver time.Time
	// watch follows the running command, if that is asked for.
	watch *opened.Watch
}

// Open makes an empty Box. The caller fills Host(Checkout).
func (s *Sandbox) Open(layout Layout) (*Box, error) {
	claim, err := s.claimDir()
	if err != nil {
		return nil, fmt.Errorf("open a sandbox: %w", err)
	}
	b := &Box{sandbox: s, layout: layout, dir: claim.Name(), claim: claim}
	if err := errors.Join(b.makeFolders(), b.borrowMirror(), b.borrowCache(), b.writeSettings()); err != nil {
		return nil, fmt.Errorf("open a sandbox: %w", errors.Join(err, b.Close()))
	}
	return b, nil
}

func (b *Box) makeFolders() (err error) {
	b.handedOver, err = b.diskTime()
	for _, place := range places {
		err = errors.Join(err, os.Mkdir(b.path(place.name), 0o755))
	}
	return err
}

func (b *Box) borrowMirror() error {
	if b.layout.Mirror == "" {
		return nil
	}
	b.layout.Mirror = hostfs.Resolve(b.layout.Mirror)
	if b.sandbox.changesUser() {
		if err := hostfs.MakeReadable(b.layout.Mirror); err != nil {
			return err
		}
	}
	// A relative alternate then finds the mirror from inside and from outside.
	return os.Symlink(b.layout.Mirror, b.path("mirror"))
}

func (b *Box) path(names ...string) string {
	return filepath.Join(b.dir, filepath.Join(names...))
}

// Host is where the service finds a place. The cache may show only this Box's writes there.
func (b *Box) Host(p Place) string { return b.path(places[p].name) }

// Inside is where a command finds a place.
func (b *Box) Inside(p Place) string {
	if b.sandbox.confined() {
		return places[p].inside
	}
	return b.Host(p)
}

// Confined is false for kind none.
func (b *Box) Confined() bool { return b.sandbox.confined() }

// OutputLimit is the bound that the caller of a Streamed command keeps by itself.
func (b *Box) OutputLimit() int64 { return int64(b.sandbox.cfg.Limits.Output) }

// Clear empties a place.
func (b *Box) Clear(p Place) error { return b.renew(places[p].name) }

func (b *Box) renew(name string) error {
	return errors.Join(hostfs.RemoveTree(b.path(name)), os.Mkdir(b.path(name), 0o755))
}

// Close removes the Box. It may be called again.
func (b *Box) Close() error {
	b.running.Lock()
	defer b.running.Unlock()
	if b.claim == nil {
		return nil
	}
	b.freeSpace() // this box may have filled the disk for another
	err := errors.Join(b.returnCache(), hostfs.RemoveTree(b.dir), b.claim.Close())
	b.claim = nil
	return err
}

// mask moves top-level entries out of the checkout until restore is called.
// Mounting over them would follow a symbolic link, and needs bubblewrap.
func (b *Box) mask(names []string) (restore func() error, err error) {
	var moved []string
	restore = func() (err error) {
		for _, name := range moved {
			original := b.path("checkout", name)
			err = errors.Join(err, hostfs.RemoveTree(original), os.Rename(b.path("masked-"+name), original))
		}
		return err
	}
	for _, name := range names {
		switch err := os.Rename(b.path("checkout", name), b.path("masked-"+name)); {
		case err == nil:
			moved = append(moved, name)
		case !errors.Is(err, os.ErrNotExist):
			return nil, errors.Join(err, restore())
		}
	}
	return restore, nil
}
