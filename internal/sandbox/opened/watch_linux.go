package opened

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

// maxFolders leaves most of the user's inotify watches to other work.
const maxFolders = 20_000

const writes = unix.IN_CLOSE_WRITE | unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE

// Watch follows one folder.
type Watch struct {
	events *os.File
	// folders are by their watch descriptors.
	folders    map[uint32]string
	seen       Paths
	overflowed bool
	stopped    chan struct{}
}

// Start watches the folders that exist now, less the inside of those that skip accepts.
func Start(root string, skip func(folder string) bool) (*Watch, error) {
	// Walking opens the folders, so it is over before any is watched.
	folders, err := foldersIn(root, skip)
	if err != nil {
		return nil, err
	}
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return nil, err
	}
	w := &Watch{
		events: os.NewFile(uintptr(fd), "inotify"), folders: map[uint32]string{}, stopped: make(chan struct{}),
		seen: Paths{Files: map[string]bool{}, Folders: map[string]bool{}, Written: map[string]bool{}},
	}
	for _, folder := range folders {
		descriptor, err := unix.InotifyAddWatch(fd, filepath.Join(root, folder), unix.IN_OPEN|writes|unix.IN_ONLYDIR|unix.IN_DONT_FOLLOW)
		if err != nil {
			return nil, errors.Join(err, w.events.Close())
		}
		w.folders[uint32(descriptor)] = folder
	}
	go func() {
		defer close(w.stopped)
		w.drain(w.events.Read)
	}()
	return w, nil
}

func foldersIn(root string, skip func(string) bool) (folders []string, err error) {
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || !entry.IsDir():
			return err
		case skip(name):
			return fs.SkipDir
		case len(folders) == maxFolders:
			return errors.New("there are too many folders to watch")
		}
		folders = append(folders, name)
		return nil
	})
	return folders, err
}

func (w *Watch) drain(read func([]byte) (int, error)) {
	buffer := make([]byte, 64<<10)
	for n, err := read(buffer); err == nil && n > 0; n, err = read(buffer) {
		for rest := buffer[:n]; len(rest) > 0; {
			end := unix.SizeofInotifyEvent + binary.NativeEndian.Uint32(rest[12:])
			name := bytes.TrimRight(rest[unix.SizeofInotifyEvent:end], "\x00")
			w.note(path.Join(w.folders[binary.NativeEndian.Uint32(rest)], string(name)), binary.NativeEndian.Uint32(rest[4:]))
			rest = rest[end:]
		}
	}
}

func (w *Watch) note(name string, mask uint32) {
	switch {
	case mask&unix.IN_Q_OVERFLOW != 0:
		w.overflowed = true
	case mask&writes != 0:
		w.seen.Written[name] = true
	case mask&unix.IN_OPEN == 0:
	case mask&unix.IN_ISDIR != 0:
		w.seen.Folders[name] = true
	default:
		w.seen.Files[name] = true
	}
}

// Stop returns all that happened since Start, or nil if some of it was lost.
func (w *Watch) Stop() *Paths {
	defer func() { _ = w.events.Close() }()
	raw, err := w.events.SyscallConn()
	if errors.Join(err, w.events.SetReadDeadline(time.Now())) != nil {
		return nil
	}
	<-w.stopped
	err = raw.Control(func(fd uintptr) {
		w.drain(func(buffer []byte) (int, error) { return unix.Read(int(fd), buffer) })
	})
	if err != nil || w.overflowed {
		return nil
	}
	return &w.seen
}
