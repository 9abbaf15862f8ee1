package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"proofmill/internal/sandbox/hostfs"
)

const boxPrefix = "box-"

// claimDir makes a Box's folder and locks it. The kernel drops the lock when the process dies.
func (s *Sandbox) claimDir() (*os.File, error) {
	// Keeps Sweep away while the folder exists and is not yet locked.
	scratch, err := hostfs.Lock(s.scratch, syscall.LOCK_SH)
	if err != nil {
		return nil, err
	}
	defer func() { _ = scratch.Close() }()
	dir, err := os.MkdirTemp(s.scratch, boxPrefix)
	if err != nil {
		return nil, err
	}
	return hostfs.Lock(dir, syscall.LOCK_EX)
}

// Sweep removes the Boxes of processes that have died.
func (s *Sandbox) Sweep() error {
	scratch, err := hostfs.Lock(s.scratch, syscall.LOCK_EX)
	if err != nil {
		return err
	}
	names, err := scratch.Readdirnames(0)
	err = errors.Join(err, scratch.Close())
	for _, name := range names {
		if !strings.HasPrefix(name, boxPrefix) {
			continue
		}
		if claim, busy := hostfs.Lock(filepath.Join(s.scratch, name), syscall.LOCK_EX|syscall.LOCK_NB); busy == nil {
			err = errors.Join(err, hostfs.RemoveTree(claim.Name()), claim.Close())
		}
	}
	return err
}
