package sandbox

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
	pieces          []mount
	links           []mount
}

// isClosed reports whether other users lack the owner's rights to read and enter or run.
func isClosed(info fs.FileInfo) bool {
	needed := info.Mode().Perm() >> 6 & 0o5
	return info.Mode().Perm()&needed != needed
}

// openUp returns the view's mounts and links as the sandbox's own user needs them.
func (b *Box) openUp(v view, programs []string) (mounts, links []mount, err error) {
	mounts = v.mounts()
	if !b.sandbox.changesUser() {
		return mounts, v.links, nil
	}
	o := opener{copies: b.path("copies"), hidden: v.hidden, credentialFiles: v.tools.CredentialFiles, links: slices.Clone(v.links)}
	listed := slices.Concat(b.sandbox.cfg.Mounts, programs)
	for i, path := range listed {
		listed[i] = resolve(path)
	}
	for _, m := range mounts {
		if slices.Contains(listed, m.source) && !m.linked {
			err = errors.Join(err, o.show(m))
		} else {
			o.pieces = append(o.pieces, m)
		}
	}
	for _, program := range listed[len(b.sandbox.cfg.Mounts):] { // it may lie in a folder that is open
		shown := slices.ContainsFunc(o.pieces, func(m mount) bool { return m.target == program })
		if info, statErr := os.Stat(program); statErr == nil && isClosed(info) && !shown {
			err = errors.Join(err, o.show(mount{source: program, target: program}))
		}
	}
	return o.pieces, o.links, err
}

func (o *opener) show(m mount) error {
	info, err := os.Lstat(m.source)
	switch {
	case err != nil || slices.ContainsFunc(o.hidden, func(hidden string) bool { return within(m.source, hidden) }):
		return nil
	case len(o.pieces)+len(o.links) > maxPieces:
		return fmt.Errorf("only root can read %s and too much beside it; chmod -R a+rX what sandbox.mounts lists", m.source)
	case info.Mode()&fs.ModeSymlink != 0:
		m.source, err = os.Readlink(m.source)
		o.links = append(o.links, m)
		return err
	case isClosed(info) && info.IsDir():
		return o.showEntries(m)
	case isClosed(info) && info.Mode().IsRegular():
		if slices.Contains(o.credentialFiles, info.Name()) {
			return nil
		}
		m.source, err = o.copy(m.source)
	}
	o.pieces = append(o.pieces, m)
	return err
}

func (o *opener) showEntries(m mount) error {
	entries, err := os.ReadDir(m.source)
	for _, entry := range entries {
		if err := o.show(mount{source: filepath.Join(m.source, entry.Name()), target: filepath.Join(m.target, entry.Name())}); err != nil {
			return err
		}
	}
	return err
}

// copy is made once for each Box.
func (o *opener) copy(source string) (string, error) {
	path := fmt.Sprintf("%s/%x", o.copies, sha256.Sum256([]byte(source)))
	if exists(path) {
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
