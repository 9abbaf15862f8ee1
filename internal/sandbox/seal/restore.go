package seal

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// Restore removes from dir whatever is not as it was sealed, and reports whether the extras are whole.
// If they are not, they are removed too. After an error, the folder must not be used again.
func (s *Seal) Restore(dir string) (extras bool, err error) {
	r := &restorer{}
	err = r.restore(unix.AT_FDCWD, dir, dir, &s.root)
	if err != nil || !r.lostExtra {
		return err == nil, err
	}
	return false, s.DropExtras(dir)
}

// DropExtras removes the extras from a folder that has just been restored.
func (s *Seal) DropExtras(dir string) error { return s.root.dropExtras(dir) }

func (e *entry) dropExtras(dir string) (err error) {
	for name, child := range e.children {
		switch {
		case child.extra:
			delete(e.children, name)
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, name)))
		case child.children != nil:
			err = errors.Join(err, child.dropExtras(filepath.Join(dir, name)))
		}
	}
	return err
}

func (e *entry) holdsExtra() bool {
	for _, child := range e.children {
		if child.holdsExtra() {
			return true
		}
	}
	return e.extra
}

type restorer struct{ lostExtra bool }

// restore takes a folder by its name in another, and by its whole path, on which there is no link.
func (r *restorer) restore(at int, name, dir string, sealed *entry) error {
	folder, err := openFolder(at, name)
	if err != nil {
		return err
	}
	defer func() { _ = folder.Close() }()
	fd := int(folder.Fd())
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return err
	}
	touched := !sealed.matches(&stat)
	for name, child := range sealed.children {
		stands := unix.Fstatat(fd, name, &stat, unix.AT_SYMLINK_NOFOLLOW) == nil
		switch {
		case stands && child.children != nil && modeOf(&stat)&unix.S_IFMT == unix.S_IFDIR:
			if err := r.restore(fd, name, filepath.Join(dir, name), child); err != nil {
				return err
			}
		case !stands || !child.matches(&stat):
			touched, r.lostExtra = true, r.lostExtra || child.holdsExtra()
			delete(sealed.children, name)
		}
	}
	if !touched {
		return nil
	}
	return reset(folder, dir, sealed)
}

// reset leaves a folder with only its sealed entries, and with its old mode and times.
func reset(folder *os.File, dir string, sealed *entry) error {
	fd := int(folder.Fd())
	names, err := folder.Readdirnames(0)
	err = errors.Join(err, dropAttributes(fd), unix.Fchmod(fd, sealed.mode&^unix.S_IFMT))
	for _, name := range names {
		if sealed.children[name] == nil {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, name)))
		}
	}
	then := unix.NsecToTimespec(sealed.modified)
	return errors.Join(err, unix.UtimesNano(dir, []unix.Timespec{then, then}))
}

// dropAttributes removes the extended attributes that a folder's owner can set.
func dropAttributes(folder int) error {
	size, err := unix.Flistxattr(folder, nil)
	if size <= 0 {
		return err
	}
	list := make([]byte, size)
	_, err = unix.Flistxattr(folder, list)
	for name := range strings.SplitSeq(string(list), "\x00") {
		if strings.HasPrefix(name, "user.") || strings.HasPrefix(name, "system.posix_acl") {
			err = errors.Join(err, unix.Fremovexattr(folder, name))
		}
	}
	return err
}
