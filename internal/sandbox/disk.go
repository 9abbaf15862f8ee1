package sandbox

import (
	"context"
	"fmt"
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
	// timesFull is the sandbox's count when the command started.
	timesFull int64
}

func (b *Box) newDiskWatch() *diskWatch {
	return &diskWatch{box: b, before: hostfs.FreeSpace(b.dir), timesFull: b.sandbox.timesFull.Load()}
}

// freeSpace notes a full disk for every command that runs, since a tool or another box may delete its files before they look.
func (b *Box) freeSpace() int64 {
	free := hostfs.FreeSpace(b.dir)
	if free < noRoom {
		b.sandbox.timesFull.Add(1)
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
		now := d.box.freeSpace()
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
	return exitCode == 128+int(syscall.SIGXFSZ) || d.before-d.box.freeSpace() >= limit/2 && d.box.diskUsed() >= limit
}

// hostIsFull returns an error if the host's disk may be why a command failed, which then says nothing of the code.
func (d *diskWatch) hostIsFull() error {
	if d.box.freeSpace(); d.box.sandbox.timesFull.Load() == d.timesFull || d.before >= fairRoom {
		return nil
	}
	return fmt.Errorf("the disk that holds %s is full: %w", d.box.sandbox.scratch, syscall.ENOSPC)
}
