package sandbox

import (
	"context"
	"fmt"
	"sync/atomic"
	"syscall"
	"time"

	"proofmill/internal/sandbox/hostfs"
)

const (
	// noRoom is the free space below which a disk counts as full.
	noRoom = 1 << 20
	// fairRoom is the free space that a command may count on. A command that fills more is itself to blame.
	fairRoom = 1 << 30
)

// diskWatch follows the free space during one command.
type diskWatch struct {
	box *Box
	// before is the free space when the command started.
	before int64
	// filled is set once the disk has been seen full, since a tool may delete its files when it fails.
	filled atomic.Bool
}

func (b *Box) newDiskWatch() *diskWatch { return &diskWatch{box: b, before: hostfs.FreeSpace(b.dir)} }

func (d *diskWatch) free() int64 {
	free := hostfs.FreeSpace(d.box.dir)
	if free < noRoom {
		d.filled.Store(true)
	}
	return free
}

// watch stops the command when the Box outgrows its limit. Walking a tree
// is slow, so it is done only now and then, or when the disk has filled by
// enough for the limit to be in reach. A walk opens every folder, so only the
// latter is done where it would be taken for the command's own doing.
func (d *diskWatch) watch(ctx context.Context, stop context.CancelCauseFunc, nowAndThen bool) {
	const pause, walkEvery = 250 * time.Millisecond, 120
	limit := int64(d.box.sandbox.cfg.Limits.Disk)
	// filled counts all that the disk has lost since the last walk, whatever others have freed.
	used, filled, free := int64(0), int64(0), d.before
	ticker := time.NewTicker(pause)
	defer ticker.Stop()
	for tick := 1; used <= limit; tick++ {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		now := d.free()
		filled, free = filled+max(0, free-now), now
		if nowAndThen && tick%walkEvery == 0 || used+filled > limit {
			used, filled = d.box.diskUsed(), 0
		}
	}
	stop(overDisk)
}

// metLimit tells whether a command that ended before watch looked had met the limit on disk.
func (d *diskWatch) metLimit(exitCode int) bool {
	limit := int64(d.box.sandbox.cfg.Limits.Disk)
	return exitCode == 128+int(syscall.SIGXFSZ) || d.before-d.free() >= limit/2 && d.box.diskUsed() >= limit
}

// hostIsFull returns an error if the host's disk may be why a command failed, which then says nothing of the code.
func (d *diskWatch) hostIsFull() error {
	if d.free(); !d.filled.Load() || d.before >= fairRoom {
		return nil
	}
	return fmt.Errorf("the disk that holds %s is full: %w", d.box.sandbox.scratch, syscall.ENOSPC)
}
