package stage

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	controlFD        = 3
	samplePause      = 200 * time.Millisecond
	shortSamplePause = 25 * time.Millisecond

	exitServiceFailed = 125
	exitNotStarted    = 127
)

// supervise sends one listener per port over the control socket, receives a
// Spec, runs it and answers with a Report.
func supervise(ports []string) error {
	syscall.CloseOnExec(controlFD)
	if err := sendListeners(ports); err != nil {
		return fmt.Errorf("listen on loopback: %w", err)
	}
	control := os.NewFile(controlFD, "control")
	var spec Spec
	if err := json.NewDecoder(control).Decode(&spec); err != nil {
		return fmt.Errorf("read the command: %w", err)
	}
	if err := enter(spec); err != nil {
		return err
	}
	hungUp := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, control) // an error is a hang-up too
		close(hungUp)
	}()
	f := &family{spec: spec, waiting: map[int]chan int{}}
	report := f.watch(hungUp)
	f.kill()
	report.PeakMemory, report.CPU = f.peak(), childrensCPU()
	return json.NewEncoder(control).Encode(report)
}

func childrensCPU() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage) // it fails only for bad arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// sendListeners hands the service sockets on the sandbox's own loopback. It
// accepts on them from outside, so nothing in here has to forward.
func sendListeners(ports []string) error {
	var fds []int
	for _, text := range ports {
		port, err := strconv.Atoi(text)
		if err != nil {
			return err
		}
		fd, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
		if err != nil {
			return err
		}
		syscall.CloseOnExec(fd)
		address := &syscall.SockaddrInet4{Port: port, Addr: [4]byte{127, 0, 0, 1}}
		if err := errors.Join(syscall.Bind(fd, address), syscall.Listen(fd, syscall.SOMAXCONN)); err != nil {
			return err
		}
		fds = append(fds, fd)
	}
	return syscall.Sendmsg(controlFD, []byte{0}, syscall.UnixRights(fds...), nil, 0)
}

func enter(spec Spec) error {
	for _, entry := range spec.Env {
		if path, ok := strings.CutPrefix(entry, "PATH="); ok {
			if err := os.Setenv("PATH", path); err != nil {
				return err
			}
		}
	}
	syscall.Umask(0o022)
	return errors.Join(
		os.Chdir(spec.Dir),
		adopt(spec),
		lowerLimit(syscall.RLIMIT_CORE, 0),
		lowerLimit(syscall.RLIMIT_FSIZE, uint64(spec.FileSize)),
		install(spec.Filter),
	)
}

// disruptive would end or stop a Go program, so they are caught: a stray "kill 1" must not
// end the supervisor. Catching each of the others too would cost a switch of threads apiece.
var disruptive = []os.Signal{
	syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGILL, syscall.SIGTRAP, syscall.SIGABRT, syscall.SIGBUS, syscall.SIGFPE,
	syscall.SIGSEGV, syscall.SIGPIPE, syscall.SIGTERM, syscall.SIGSYS, syscall.SIGTSTP, syscall.SIGTTIN, syscall.SIGTTOU,
}

func (f *family) watch(hungUp <-chan struct{}) Report {
	signals := make(chan os.Signal, 16)
	signal.Notify(signals, append(disruptive, syscall.SIGCHLD)...)
	exit := make(chan int, 1)
	go func() { exit <- f.run() }()
	pause := samplePause
	if f.spec.SampleOften {
		pause = shortSamplePause
	}
	sample := time.NewTicker(pause)
	defer sample.Stop()
	killed := 128 + int(syscall.SIGKILL)
	for {
		select {
		case code := <-exit:
			if code == 0 {
				return Report{}
			}
			return Report{ExitCode: code, Exceeded: f.exceeded()} // a fork that was refused ends a shell before the next sample
		case <-hungUp:
			return Report{ExitCode: killed}
		case <-signals:
			f.reap()
		case <-sample.C:
			if limit := f.exceeded(); limit != "" {
				return Report{ExitCode: killed, Exceeded: limit}
			}
		}
	}
}

func (f *family) run() int {
	for _, service := range f.spec.Services {
		if err := f.startService(service); err != nil {
			fmt.Fprintf(os.Stderr, "service %q: %v\n", service.Name, err)
			return exitServiceFailed
		}
	}
	exit, err := f.start(f.spec.Argv, os.Stdin, os.Stdout, os.Stderr)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return exitNotStarted
	}
	return <-exit
}
