package stage

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strconv"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// adopt makes orphans ours, and keeps them from tracing us.
func adopt(spec Spec) error {
	// Best effort: when the host runs out of memory, the sandbox should go before the service.
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)
	err := errors.Join(
		unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0),
		unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0),
	)
	if spec.OwnUser {
		// Above the children's cap, so that the supervisor can still start threads during a fork bomb.
		err = errors.Join(err, lowerLimit(unix.RLIMIT_NPROC, uint64(spec.Processes)+256))
	}
	return err
}

// install filters the system calls of every thread, for good. Bubblewrap has already given up new privileges.
func install(filter []Instruction) error {
	if len(filter) == 0 {
		return nil
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: (*unix.SockFilter)(unsafe.Pointer(&filter[0]))}
	unsynced, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC, uintptr(unsafe.Pointer(&program)))
	if errno != 0 || unsynced != 0 {
		return fmt.Errorf("install the system-call filter: %w", errno)
	}
	return nil
}

// capForks lets a child go just past the limit, where the next sample will find it.
func capForks(pid, limit int) {
	n := uint64(limit) + 32
	_ = unix.Prlimit(pid, unix.RLIMIT_NPROC, &unix.Rlimit{Cur: n, Max: n}, nil) // it may have ended already
}

func allProcesses() []process {
	entries, _ := os.ReadDir("/proc")
	var all []process
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
		if len(fields) < 18 {
			continue
		}
		parent, _ := strconv.Atoi(string(fields[1]))
		threads, _ := strconv.Atoi(string(fields[17]))
		all = append(all, process{pid: pid, parent: parent, threads: threads})
	}
	return all
}

// privateMemory leaves out shared pages, which would be counted once for each process.
func privateMemory(pid int) int64 {
	statm, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	var size, resident, shared int64
	if _, err := fmt.Sscan(string(statm), &size, &resident, &shared); err != nil {
		return 0
	}
	return (resident - shared) * int64(os.Getpagesize())
}

// peakOf is the largest resident size of a process, or of any that it waited for.
func peakOf(usage *syscall.Rusage) int64 { return usage.Maxrss << 10 }
