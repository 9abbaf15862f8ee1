// Package stage is the code that runs when the binary is re-executed on the
// way into a sandbox: first to arrange mounts, then as the sandbox's first process.
//
// The supervisor lives only as long as its control socket is open, and takes
// every descendant with it. So no process outlives the service, however that ends.
package stage

import (
	"fmt"
	"os"
	"syscall"
	"time"
)

// The first argument that selects each stage.
const (
	MountArg     = "proofmill-sandbox-mount"
	SuperviseArg = "proofmill-sandbox-supervise"
)

// Spec is what the supervisor is asked to run.
type Spec struct {
	Argv, Env []string
	Dir, Temp string
	Services  []Service

	Memory, FileSize int64
	Processes        int
	// SampleOften is set for a command that is likely to meet its limit on memory, and must be stopped soon after.
	SampleOften bool
	// OwnUser says that the kernel counts this sandbox's processes apart from all others.
	OwnUser bool
	// Filter, if there is one, judges every system call of the supervisor and its descendants.
	Filter []Instruction
}

// Instruction is one step of a classic BPF program, laid out as the kernel's.
type Instruction struct {
	Op     uint16
	Jt, Jf uint8
	K      uint32
}

// Service is a shell command started before the main one. Ready, if set, is
// repeated until it succeeds.
type Service struct{ Name, Run, Ready string }

// Report is the supervisor's last word.
type Report struct {
	ExitCode int
	Exceeded string
	// PeakMemory is the most that the command's processes were seen to hold, in bytes.
	PeakMemory int64
	// CPU is the processor time of all those processes.
	CPU time.Duration
}

// Mounts is the mount stage's work.
type Mounts struct {
	Overlay *Overlay
	// Lend lists paths that appear at Lent(i), where User can reach them.
	Lend []string
	// User is the user and group to become; 0 keeps the present user and group.
	User int
}

// Overlay shows Lower at Target and diverts writes to Upper.
type Overlay struct{ Lower, Upper, Work, Target string }

// lendDir is covered with a private tmpfs. It exists everywhere and bubblewrap needs nothing from it.
const lendDir = "/dev/shm"

// Lent is where Mounts.Lend[i] appears.
func Lent(i int) string { return fmt.Sprintf("%s/%d", lendDir, i) }

// A stage starts for every command. Taking over here spares it the set-up of
// the service's large libraries, which Go runs later as long as this package
// imports neither net nor regexp.
func init() { Main() }

// Main runs the stage that the arguments name and exits. If they name none, it returns.
func Main() {
	if len(os.Args) < 2 {
		return
	}
	var err error
	switch os.Args[1] {
	case MountArg:
		err = mountAndExec(os.Args[2:])
	case SuperviseArg:
		err = supervise(os.Args[2:])
	default:
		return
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "sandbox:", err)
		syscall.Exit(1)
	}
	syscall.Exit(0) // os.Exit would wait a second under the race detector
}
