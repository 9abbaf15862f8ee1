package sandbox

import (
	"context"
	"io"
	"sync"
	"time"
)

// overLimit is the cause with which a command's context ends.
type overLimit string

func (o overLimit) Error() string { return "over the limit on " + string(o) }

const (
	overTime   overLimit = "time"
	overDisk   overLimit = "disk"
	overOutput overLimit = "output"
)

// outputMeter counts standard output and error together. It also orders their
// writes, so that a caller may give the same writer for both.
type outputMeter struct {
	mu   sync.Mutex
	left int64
	stop context.CancelCauseFunc
}

type meteredWriter struct {
	meter *outputMeter
	to    io.Writer
}

func (w meteredWriter) Write(p []byte) (int, error) {
	m := w.meter
	m.mu.Lock()
	defer m.mu.Unlock()
	kept := p[:min(int64(len(p)), m.left)]
	m.left -= int64(len(kept))
	if len(kept) < len(p) {
		m.stop(overOutput)
	}
	if w.to != nil && len(kept) > 0 {
		if _, err := w.to.Write(kept); err != nil {
			m.stop(err)
		}
	}
	return len(p), nil
}

// watchDisk stops the command when the Box outgrows its limit. Walking a tree
// is slow, so it is done only now and then, or when the disk has filled by
// enough for the limit to be in reach.
func (b *Box) watchDisk(ctx context.Context, stop context.CancelCauseFunc) {
	const pause, walkEvery = 250 * time.Millisecond, 120
	limit := int64(b.sandbox.cfg.Limits.Disk)
	dirs := []string{b.dir}
	if b.keepsCache() {
		dirs = append(dirs, b.layout.Cache)
	}
	used, free := int64(0), freeSpace(b.dir)
	ticker := time.NewTicker(pause)
	defer ticker.Stop()
	for tick := 1; used <= limit; tick++ {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if now := freeSpace(b.dir); tick%walkEvery == 0 || used+free-now > limit {
			used, free = diskUsage(dirs...), now
		}
	}
	stop(overDisk)
}
