package sandbox

import (
	"context"
	"fmt"
	"io"
	"sync"
	"syscall"
	"time"

	"proofmill/internal/sandbox/cgroup"
	"proofmill/internal/sandbox/hostfs"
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
	used, free := int64(0), hostfs.FreeSpace(b.dir)
	ticker := time.NewTicker(pause)
	defer ticker.Stop()
	for tick := 1; used <= limit; tick++ {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if now := hostfs.FreeSpace(b.dir); tick%walkEvery == 0 || used+free-now > limit {
			used, free = b.diskUsed(), now
		}
	}
	stop(overDisk)
}

// filledDisk tells whether a command that ended before watchDisk looked had met the limit on disk.
func (b *Box) filledDisk(exitCode int, freeBefore int64) bool {
	limit := int64(b.sandbox.cfg.Limits.Disk)
	return exitCode == 128+int(syscall.SIGXFSZ) || freeBefore-hostfs.FreeSpace(b.dir) >= limit/2 && b.diskUsed() >= limit
}

// describe names a limit with its setting and value.
func (l Limits) describe(what string) string {
	values := map[string]any{"time": l.Time, "memory": l.Memory, "processes": l.Processes, "disk": l.Disk, "output": l.Output}
	return fmt.Sprintf("`sandbox.limits.%s` is %v", what, values[what])
}

// Stopped says which limit ended the command, or is empty if it ended by itself.
func (r Result) Stopped() string {
	text := "it was stopped at its limit on " + r.Exceeded
	switch {
	case r.TimedOut:
		text = fmt.Sprintf("it timed out after %s", r.Duration.Round(time.Second))
	case r.Exceeded == "":
		return ""
	}
	if r.setting != "" {
		text += " (" + r.setting + ")"
	}
	return text
}

// newGroup returns nil on a host that delegates no cgroup.
func (s *Sandbox) newGroup() (*cgroup.Group, error) {
	const ownThreads = 64 // of the supervisor and bubblewrap
	if s.cgroups == nil {
		return nil, nil
	}
	limits := s.cfg.Limits
	return s.cgroups.New(cgroup.Limits{Memory: int64(limits.Memory), Processes: limits.Processes + ownThreads, CPUs: limits.CPUs})
}

// Enforcement says how the limits on memory, processes and CPU are kept, and whether they are hard.
func (s *Sandbox) Enforcement() (how string, hard bool) {
	if s.cgroups != nil {
		return "memory, processes and CPU are hard limits, kept by cgroups", true
	}
	return fmt.Sprintf("memory and processes are sampled, and CPU is not limited: %v", s.noCgroups), false
}
