package sandbox_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"proofmill/internal/sandbox"
	"proofmill/internal/testkit/testenv"
)

const serviceArg = "act-as-service"

// serviceProcess runs a script from a process of its own, which a test may look into or kill.
func serviceProcess(t *testing.T, kind, script string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	check(t, err)
	cmd := exec.CommandContext(t.Context(), self, serviceArg, kind, t.TempDir(), script)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "SERVICE_SECRET=1"}
	return cmd
}

func actAsService(kind, scratch, script string) (int, error) {
	ctx := context.Background()
	s, err := sandbox.New(ctx, sandbox.Config{Kind: kind}, scratch)
	if err != nil {
		return 1, err
	}
	box, err := s.Open(sandbox.Layout{})
	if err != nil {
		return 1, err
	}
	result, err := box.Run(ctx, sandbox.Command{
		Argv: []string{"sh", "-c", script}, Env: []string{"SERVICE_PID=" + strconv.Itoa(os.Getpid())}, Stdout: os.Stdout, Stderr: os.Stderr,
	})
	return result.ExitCode, errors.Join(err, box.Close())
}

// detach starts a process that leaves its session, loses its parent and ignores polite signals.
// It holds a named pipe open, so reading that ends only when the process has.
const detach = `mkfifo line; exec 9>line; (setsid sh -c 'trap "" HUP TERM; echo $$ >&9; : > started; exec sleep 600' >/dev/null 2>&1 &)
	until [ -e started ]; do sleep 0.01; done`

// awaitDetached opens the pipe that detach makes, and returns it with the process's id.
func awaitDetached(t *testing.T, path func() string) (*os.File, int) {
	t.Helper()
	for {
		line, err := os.Open(path())
		if err != nil {
			time.Sleep(5 * time.Millisecond)
			continue
		}
		t.Cleanup(func() { _ = line.Close() })
		var pid int
		_, err = fmt.Fscanln(bufio.NewReader(line), &pid)
		check(t, err)
		return line, pid
	}
}

func stillHeld(line *os.File, patience time.Duration) bool {
	_ = line.SetReadDeadline(time.Now().Add(patience))
	_, err := io.ReadAll(line)
	return err != nil
}

func TestDetachedProcessSurvivesWithoutTheSandbox(t *testing.T) {
	testenv.Need(t, "setsid")
	shell := exec.Command("sh", "-c", detach)
	shell.Dir = t.TempDir()
	check(t, shell.Start())
	line, pid := awaitDetached(t, func() string { return shell.Dir + "/line" })
	check(t, shell.Wait())
	if !stillHeld(line, 50*time.Millisecond) {
		t.Fatal("the probe of the next two tests proves nothing")
	}
	check(t, syscall.Kill(pid, syscall.SIGKILL))
}

func TestNoProcessOutlivesItsCommand(t *testing.T) {
	testenv.Need(t, "setsid")
	eachKind(t, func(t *testing.T, cfg sandbox.Config) {
		box := newBox(t, cfg)
		done := make(chan error)
		go func() {
			_, err := box.Run(t.Context(), sandbox.Command{Argv: []string{"sh", "-c", detach}})
			done <- err
		}()
		line, _ := awaitDetached(t, func() string { return box.Host(sandbox.Checkout) + "/line" })
		check(t, <-done)
		if stillHeld(line, time.Minute) {
			t.Error("the detached process is still running")
		}
	})
}

func TestNoProcessOutlivesAKilledService(t *testing.T) {
	testenv.Need(t, "setsid")
	eachKind(t, func(t *testing.T, cfg sandbox.Config) {
		newSandbox(t, cfg)
		service := serviceProcess(t, cfg.Kind, detach+"; sleep 600")
		check(t, service.Start())
		line, _ := awaitDetached(t, func() string {
			matches, _ := filepath.Glob(service.Args[3] + "/*/checkout/line")
			return strings.Join(matches, "")
		})
		check(t, service.Process.Kill())
		_ = service.Wait()
		if stillHeld(line, time.Minute) {
			t.Error("the detached process is still running")
		}
	})
}

func TestLimitsStopWhatRunsWithoutThem(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("most limits need Linux")
	}
	for _, tc := range []struct {
		want   string
		limits sandbox.Limits
		script string
	}{
		{"time", sandbox.Limits{Time: 20 * time.Millisecond}, "true"},
		{"memory", sandbox.Limits{Memory: 8 << 20}, `held=$(head -c 16000000 /dev/zero | tr '\0' x)`},
		{"processes", sandbox.Limits{Processes: 8}, "for i in $(seq 16); do sleep 60 & done"},
		{"disk", sandbox.Limits{Disk: 1 << 20}, "for i in 1 2 3 4; do head -c 900000 /dev/zero > $i; done"},
		{"output", sandbox.Limits{Output: 1000}, "seq 1000"},
	} {
		t.Run(tc.want, func(t *testing.T) {
			t.Parallel()
			succeeds(t, newBox(t, sandbox.Config{}), tc.script+"; sleep 0.5")
			eachKind(t, func(t *testing.T, cfg sandbox.Config) {
				cfg.Limits = tc.limits
				result, output := run(t, newBox(t, cfg), sandbox.Command{}, tc.script+"; sleep 120; true")
				if !strings.Contains(result.Stopped(), "(`sandbox.limits."+tc.want+"` is ") {
					t.Errorf("the limit is not named in %q", result.Stopped())
				}
				if result.TimedOut {
					result.Exceeded = "time"
				}
				if result.Exceeded != tc.want || result.ExitCode == 0 || len(output) > 1000 {
					t.Errorf("result %+v, output of %d bytes", result, len(output))
				}
			})
		})
	}
}

func TestSharedMemoryCountsToo(t *testing.T) {
	box := newBox(t, sandbox.Config{Limits: sandbox.Limits{Memory: 8 << 20}})
	if result, _ := run(t, box, sandbox.Command{}, "head -c 16000000 /dev/zero > /dev/shm/held; sleep 120"); result.Exceeded != "memory" {
		t.Errorf("result = %+v", result)
	}
}

func TestLimitIsNamedWhenItEndsTheCommandBeforeASample(t *testing.T) {
	box := newBox(t, sandbox.Config{Limits: sandbox.Limits{Processes: 8, Disk: 1 << 20}})
	for want, script := range map[string]string{
		"processes": "for i in $(seq 100); do sleep 60 & done",
		"disk":      "head -c 2000000 /dev/zero > $TMPDIR/big",
	} {
		if result, output := run(t, box, sandbox.Command{}, script); result.Exceeded != want {
			t.Errorf("%s: result %+v, output %q", script, result, output)
		}
	}
}

// To run it: go test -c, then start the binary with systemd-run --scope -p Delegate=yes.
func TestCgroupsMakeLimitsHard(t *testing.T) {
	s := newSandbox(t, sandbox.Config{Limits: sandbox.Limits{Memory: 64 << 20, CPUs: 0.5}})
	if how, hard := s.Enforcement(); !hard {
		t.Skip(how)
	}
	box := open(t, s, sandbox.Layout{})
	result, output := run(t, box, sandbox.Command{}, "head -c 200000000 /dev/zero > /dev/shm/held; rm /dev/shm/held; echo survived")
	if result.Exceeded != "memory" || output != "" {
		t.Errorf("result %+v, output %q", result, output)
	}
	var quota []byte
	noteQuota := writerFunc(func() {
		files, _ := filepath.Glob("/sys/fs/cgroup" + ownCgroup(t) + "/../command-*/cpu.max")
		quota, _ = os.ReadFile(strings.Join(files, ""))
	})
	_, err := box.Run(t.Context(), sandbox.Command{Argv: []string{"echo"}, Stdout: noteQuota})
	if err != nil || string(quota) != "50000 100000\n" {
		t.Errorf("cpu.max holds %q; error %v", quota, err)
	}
}

func ownCgroup(t *testing.T) string {
	membership, err := os.ReadFile("/proc/self/cgroup")
	check(t, err)
	return strings.TrimPrefix(strings.TrimSpace(string(membership)), "0::")
}

type writerFunc func()

func (f writerFunc) Write(p []byte) (int, error) {
	f()
	return len(p), nil
}
