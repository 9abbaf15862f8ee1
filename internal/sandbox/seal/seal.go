// Package seal finds and removes all that untrusted code changed in a folder, so that the rest can be used again.
//
// A file counts as untouched only while its inode and its change time are as they were sealed. The kernel
// moves that time with any change of content, mode, attributes or links, and no process can set it.
// No link is followed, and no process may be running in the folder.
package seal

import (
	"errors"
	"os"
	"path"
	"time"

	"golang.org/x/sys/unix"
)

// ErrUnreliable means that the file system may let a file change while its change time stands still.
var ErrUnreliable = errors.New("the file system's change times cannot be relied on")

// Seal is what a folder held. It goes with the folder if that is renamed.
type Seal struct{ root entry }

type entry struct {
	inode             uint64
	changed, modified int64
	mode              uint32
	// extra marks what Extend added.
	extra bool
	// children is nil for all but a folder.
	children map[string]*entry
}

func entryOf(stat *unix.Stat_t) *entry {
	e := &entry{inode: stat.Ino, changed: stat.Ctim.Nano(), modified: stat.Mtim.Nano(), mode: modeOf(stat)}
	if e.mode&unix.S_IFMT == unix.S_IFDIR {
		e.children = map[string]*entry{}
	}
	return e
}

func (e *entry) matches(stat *unix.Stat_t) bool {
	return e.inode == stat.Ino && e.changed == stat.Ctim.Nano()
}

// New seals the paths under dir that wanted accepts. A folder is sealed if it is wanted or holds what is.
func New(dir string, wanted func(path string) bool) (*Seal, error) {
	var stat unix.Stat_t
	if err := unix.Lstat(dir, &stat); err != nil {
		return nil, err
	}
	if !reliable(dir) {
		return nil, ErrUnreliable
	}
	s := &Seal{root: *entryOf(&stat)}
	return s, s.add(dir, &recorder{wanted: wanted})
}

// Extend seals more paths as extras, which are kept all together or not at all.
func (s *Seal) Extend(dir string, wanted func(path string) bool) error {
	return s.add(dir, &recorder{wanted: wanted, extra: true})
}

func (s *Seal) add(dir string, r *recorder) error {
	folder, err := openFolder(unix.AT_FDCWD, dir)
	if err != nil {
		return err
	}
	defer func() { _ = folder.Close() }()
	if err := r.record(folder, &s.root, ""); err != nil {
		return err
	}
	return awaitTick(int(folder.Fd()), s.root.mode, r.newest)
}

type recorder struct {
	wanted func(path string) bool
	extra  bool
	newest int64
}

func (r *recorder) record(folder *os.File, parent *entry, prefix string) error {
	names, err := folder.Readdirnames(0)
	for i := 0; i < len(names) && err == nil; i++ {
		err = r.recordChild(int(folder.Fd()), parent, path.Join(prefix, names[i]))
	}
	return err
}

func (r *recorder) recordChild(at int, parent *entry, file string) error {
	name := path.Base(file)
	child, known := parent.children[name]
	if known && child.children == nil {
		return nil
	}
	var stat unix.Stat_t
	if err := unix.Fstatat(at, name, &stat, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return err
	}
	if !known {
		child = entryOf(&stat)
		child.extra = r.extra
	}
	if modeOf(&stat)&unix.S_IFMT == unix.S_IFDIR {
		folder, err := openFolder(at, name)
		if err != nil {
			return err
		}
		if err := errors.Join(r.record(folder, child, file), folder.Close()); err != nil {
			return err
		}
	}
	if len(child.children) > 0 || r.wanted(file) {
		parent.children[name], r.newest = child, max(r.newest, child.changed)
	}
	return nil
}

// awaitTick returns once the file system's clock has passed a time, since a change within the same tick would not show.
func awaitTick(folder int, mode uint32, newest int64) error {
	for range 50 {
		var stat unix.Stat_t
		if err := errors.Join(unix.Fchmod(folder, mode&^unix.S_IFMT), unix.Fstat(folder, &stat)); err != nil {
			return err
		}
		if stat.Ctim.Nano() > newest {
			return nil
		}
		time.Sleep(time.Millisecond)
	}
	return ErrUnreliable
}

func openFolder(at int, name string) (*os.File, error) {
	fd, err := unix.Openat(at, name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, &os.PathError{Op: "open", Path: name, Err: err}
	}
	return os.NewFile(uintptr(fd), name), nil
}
