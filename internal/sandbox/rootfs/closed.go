package rootfs

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"proofmill/internal/sandbox/hostfs"
)

// maxPieces bounds a command line that names each entry of a closed folder.
const maxPieces = 500

// opener shows what the operator listed but only root may read, such as a
// folder made by mktemp, without changing its permissions: a closed folder is
// shown entry by entry, and a closed file as a copy.
type opener struct {
	copies          string
	hidden          []string
	credentialFiles []string
	pieces          []Mount
	links           []Mount
}

// isClosed reports whether other users lack the owner's rights to read and enter or run.
func isClosed(info fs.FileInfo) bool {
	needed := info.Mode().Perm() >> 6 & 0o5
	return info.Mode().Perm()&needed != needed
}

// openUp returns the mounts and links as the sandbox's own user needs them.
func (v FS) openUp(mounts []Mount, request Request) (pieces, links []Mount, err error) {
	o := opener{copies: request.Copies, hidden: v.hidden, credentialFiles: v.hints.CredentialFiles, links: slices.Clone(v.links)}
	listed := slices.Concat(v.listed, request.Programs)
	for i, path := range listed {
		listed[i] = hostfs.Resolve(path)
	}
	for _, m := range mounts {
		if slices.Contains(listed, m.Source) && !m.Linked {
			err = errors.Join(err, o.show(m))
		} else {
			o.pieces = append(o.pieces, m)
		}
	}
	for _, program := range listed[len(v.listed):] { // it may lie in a folder that is open
		shown := slices.ContainsFunc(o.pieces, func(m Mount) bool { return m.Target == program })
		if info, statErr := os.Stat(program); statErr == nil && isClosed(info) && !shown {
			err = errors.Join(err, o.show(Mount{Source: program, Target: program}))
		}
	}
	return o.pieces, o.links, err
}

func (o *opener) show(m Mount) error {
	info, err := os.Lstat(m.Source)
	switch {
	case err != nil || slices.ContainsFunc(o.hidden, func(hidden string) bool { return hostfs.Within(m.Source, hidden) }):
		return nil
	case len(o.pieces)+len(o.links) > maxPieces:
		return fmt.Errorf("only root can read %s and too much beside it; chmod -R a+rX what sandbox.mounts lists", m.Source)
	case info.Mode()&fs.ModeSymlink != 0:
		m.Source, err = os.Readlink(m.Source)
		o.links = append(o.links, m)
		return err
	case isClosed(info) && info.IsDir():
		return o.showEntries(m)
	case isClosed(info) && info.Mode().IsRegular():
		if slices.Contains(o.credentialFiles, info.Name()) {
			return nil
		}
		m.Source, err = o.copy(m.Source)
	}
	o.pieces = append(o.pieces, m)
	return err
}

func (o *opener) showEntries(m Mount) error {
	entries, err := os.ReadDir(m.Source)
	for _, entry := range entries {
		if err := o.show(Mount{Source: filepath.Join(m.Source, entry.Name()), Target: filepath.Join(m.Target, entry.Name())}); err != nil {
			return err
		}
	}
	return err
}

// copy is made once for each Box.
func (o *opener) copy(source string) (string, error) {
	path := fmt.Sprintf("%s/%x", o.copies, sha256.Sum256([]byte(source)))
	if hostfs.Exists(path) {
		return path, nil
	}
	if err := os.MkdirAll(o.copies, 0o700); err != nil {
		return "", err
	}
	from, err := os.Open(source)
	if err != nil {
		return "", err
	}
	defer func() { _ = from.Close() }()
	// A child forked while the copy is open for writing would keep it from being run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	to, err := os.Create(path)
	if err != nil {
		return "", err
	}
	_, err = io.Copy(to, from)
	return path, errors.Join(err, to.Chmod(0o755), to.Close())
}
