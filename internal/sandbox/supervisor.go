package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"proofmill/internal/sandbox/stage"
)

// gracePeriod is how long a supervisor has to end its processes before it is killed itself.
const gracePeriod = 5 * time.Second

// supervisor is the service's end of the sandbox's first process.
type supervisor struct {
	cmd     *exec.Cmd
	control *net.UnixConn
	release func() bool
	stderr  head
}

func startSupervisor(ctx context.Context, cmd *exec.Cmd) (*supervisor, error) {
	control, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer func() { _ = theirs.Close() }()
	s := &supervisor{cmd: cmd, control: control}
	cmd.Stderr = io.MultiWriter(&s.stderr, cmd.Stderr)
	cmd.ExtraFiles = []*os.File{theirs}
	cmd.Env = []string{"GOMAXPROCS=1", "GOGC=400"} // never ours, which could be read from /proc; it need not collect as it starts
	cmd.Dir = "/"
	cmd.WaitDelay = gracePeriod
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, control.Close())
	}
	s.release = context.AfterFunc(ctx, s.hangUp)
	return s, nil
}

func socketPair() (*net.UnixConn, *os.File, error) {
	syscall.ForkLock.RLock() // no other child may inherit either end
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(fds[0])
		syscall.CloseOnExec(fds[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, err
	}
	ours, theirs := os.NewFile(uintptr(fds[0]), "control"), os.NewFile(uintptr(fds[1]), "control")
	defer func() { _ = ours.Close() }()
	conn, err := net.FileConn(ours)
	if err != nil {
		return nil, nil, errors.Join(err, theirs.Close())
	}
	return conn.(*net.UnixConn), theirs, nil
}

// hangUp asks the supervisor to stop. Errors mean that it has.
func (s *supervisor) hangUp() {
	_ = s.control.CloseWrite()
	_ = s.control.SetDeadline(time.Now().Add(gracePeriod))
}

func (s *supervisor) listeners() ([]net.Listener, error) {
	rights := make([]byte, 1024)
	_, n, _, _, err := s.control.ReadMsgUnix(make([]byte, 1), rights)
	if err != nil {
		return nil, err
	}
	messages, err := syscall.ParseSocketControlMessage(rights[:n])
	if err != nil || len(messages) != 1 {
		return nil, errors.New("the supervisor did not start")
	}
	fds, err := syscall.ParseUnixRights(&messages[0])
	var listeners []net.Listener
	for _, fd := range fds {
		file := os.NewFile(uintptr(fd), "listener")
		listener, listenErr := net.FileListener(file)
		err = errors.Join(err, listenErr, file.Close())
		listeners = append(listeners, listener)
	}
	return listeners, err
}

func (s *supervisor) send(spec stage.Spec) error { return json.NewEncoder(s.control).Encode(spec) }

// finish waits for the report, unless the start has already failed.
func (s *supervisor) finish(err error) (stage.Report, error) {
	defer func() { _ = s.control.Close() }()
	defer s.release()
	var report stage.Report
	if err == nil {
		err = json.NewDecoder(s.control).Decode(&report)
	}
	s.hangUp()
	killer := time.AfterFunc(gracePeriod, func() { _ = s.cmd.Process.Kill() })
	defer killer.Stop()
	if exit := s.cmd.Wait(); err != nil {
		return report, fmt.Errorf("%s (%w)", strings.TrimSpace(string(s.stderr)), cmp.Or(exit, err))
	}
	return report, nil
}

// head keeps the start of a stream, where bubblewrap says why it failed.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	*h = append(*h, p[:min(len(p), 1024-len(*h))]...)
	return len(p), nil
}
