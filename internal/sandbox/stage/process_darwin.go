package stage

import (
	"errors"
	"syscall"

	"golang.org/x/sys/unix"
)

func mountAndExec([]string) error { return errors.ErrUnsupported }

// macOS has no subreaper, no per-sandbox process count and no cheap measure of private memory.

func adopt(Spec) error             { return nil }
func install([]Instruction) error  { return nil }
func capForks(int, int)            {}
func privateMemory(int) int64      { return 0 }
func peakOf(*syscall.Rusage) int64 { return 0 }

func allProcesses() []process {
	list, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	var all []process
	for _, p := range list {
		all = append(all, process{pid: int(p.Proc.P_pid), parent: int(p.Eproc.Ppid), threads: 1})
	}
	return all
}
