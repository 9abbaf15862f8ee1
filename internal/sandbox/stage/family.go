package stage

import (
	"errors"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

type process struct{ pid, parent, threads int }

// family starts, reaps, measures and kills the supervisor's descendants.
type family struct {
	spec Spec

	mu      sync.Mutex
	waiting map[int]chan int
	killed  bool
	// peakMemory is the largest sample, or the peak of the largest process that has ended, which may have lived between samples.
	peakMemory int64
}

// start returns a channel that receives the exit code.
func (f *family) start(argv []string, files ...*os.File) (<-chan int, error) {
	path, err := exec.LookPath(argv[0])
	if err != nil {
		return nil, err
	}
	attr := &syscall.ProcAttr{Env: f.spec.Env, Sys: &syscall.SysProcAttr{Setpgid: true}}
	for _, file := range files {
		attr.Files = append(attr.Files, file.Fd())
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.killed {
		return nil, errors.New("stopped")
	}
	pid, err := syscall.ForkExec(path, argv, attr)
	if err != nil {
		return nil, &os.PathError{Op: "start", Path: path, Err: err}
	}
	if f.spec.OwnUser {
		capForks(pid, f.spec.Processes)
	}
	exit := make(chan int, 1)
	f.waiting[pid] = exit
	return exit, nil
}

// reap collects every child that has ended, adopted ones too, and reports whether any is left.
func (f *family) reap() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	for {
		var status syscall.WaitStatus
		var usage syscall.Rusage
		pid, err := syscall.Wait4(-1, &status, syscall.WNOHANG, &usage)
		if pid <= 0 {
			return !errors.Is(err, syscall.ECHILD)
		}
		f.peakMemory = max(f.peakMemory, peakOf(&usage))
		code := status.ExitStatus()
		if status.Signaled() {
			code = 128 + int(status.Signal())
		}
		select {
		case f.waiting[pid] <- code:
		default:
		}
	}
}

// exceeded names the limit that the descendants are over, if any.
func (f *family) exceeded() string {
	var memory int64
	var threads int
	if f.spec.OwnUser {
		memory = usedSpace("/dev/shm")
	}
	for _, p := range descendants() {
		memory += privateMemory(p.pid)
		threads += p.threads
	}
	f.mu.Lock()
	f.peakMemory = max(f.peakMemory, memory)
	f.mu.Unlock()
	switch {
	case threads > f.spec.Processes:
		return "processes"
	case memory > f.spec.Memory:
		return "memory"
	}
	return ""
}

func (f *family) peak() int64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.peakMemory
}

func usedSpace(dir string) int64 {
	var stat syscall.Statfs_t
	if syscall.Statfs(dir, &stat) != nil {
		return 0
	}
	return int64((stat.Blocks - stat.Bfree) * uint64(stat.Bsize))
}

func (f *family) kill() {
	f.mu.Lock()
	f.killed = true
	f.mu.Unlock()
	if os.Getpid() == 1 {
		return // the kernel empties a PID namespace when its first process ends
	}
	// Errors mean that the process has gone already. Groups catch orphans where nothing adopts them.
	for f.reap() {
		for _, p := range descendants() {
			_ = syscall.Kill(p.pid, syscall.SIGKILL)
		}
		time.Sleep(time.Millisecond)
	}
	for leader := range f.waiting {
		if syscall.Kill(leader, 0) != nil { // else the id has been reused
			_ = syscall.Kill(-leader, syscall.SIGKILL)
		}
	}
}

func descendants() []process {
	children := map[int][]process{}
	for _, p := range allProcesses() {
		children[p.parent] = append(children[p.parent], p)
	}
	found := children[os.Getpid()]
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i].pid]...)
		delete(children, found[i].pid)
	}
	return found
}

func lowerLimit(resource int, to uint64) error {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(resource, &limit); err != nil {
		return err
	}
	to = min(to, limit.Max)
	return syscall.Setrlimit(resource, &syscall.Rlimit{Cur: to, Max: to})
}
