package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	"proofmill/internal/sandbox/cgroup"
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

// OutOfMemory reports whether the command was stopped at its limit on memory.
func (r Result) OutOfMemory() bool { return r.Exceeded == "memory" }

func (s *Sandbox) memoryFor(c Command) int64 {
	limit := int64(s.cfg.Limits.Memory)
	return min(cmp.Or(c.Memory, limit), limit)
}

// newGroup returns nil on a host that delegates no cgroup.
func (s *Sandbox) newGroup(c Command) (*cgroup.Group, error) {
	const ownThreads = 64 // of the supervisor and bubblewrap
	if s.cgroups == nil {
		return nil, nil
	}
	limits := s.cfg.Limits
	return s.cgroups.New(cgroup.Limits{Memory: s.memoryFor(c), Processes: limits.Processes + ownThreads, CPUs: limits.CPUs})
}

// Enforcement says how the limits on memory, processes and CPU are enforced, and whether they are hard.
func (s *Sandbox) Enforcement() (how string, hard bool) {
	if s.cgroups != nil {
		return "memory, processes and CPU are hard limits, kept by cgroups", true
	}
	return fmt.Sprintf("memory and processes are sampled, and CPU is not limited: %v", s.noCgroups), false
}
