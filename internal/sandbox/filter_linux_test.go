package sandbox_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"proofmill/internal/sandbox"
)

const callsArg = "try-system-calls"

// tryCalls makes calls whose arguments are wrong, so that an unfiltered kernel does nothing but say so.
func tryCalls() {
	const nonsense = ^uintptr(0)
	for _, number := range []uintptr{unix.SYS_KEYCTL, unix.SYS_IO_URING_SETUP, unix.SYS_SETNS} {
		_, _, errno := unix.Syscall(number, nonsense, nonsense, nonsense)
		fmt.Println(unix.ErrnoName(errno))
	}
	for _, family := range []int{unix.AF_PACKET, unix.AF_INET} {
		_, _, errno := unix.Syscall(unix.SYS_SOCKET, uintptr(family), nonsense, 0)
		fmt.Println(unix.ErrnoName(errno))
	}
}

func TestSystemCallsAreFiltered(t *testing.T) {
	self, err := os.Executable()
	check(t, err)
	errors := func(cfg sandbox.Config) string {
		_, output := run(t, newBox(t, cfg), sandbox.Command{Programs: []string{self}}, self+" "+callsArg)
		return strings.Join(strings.Fields(output), " ")
	}
	if got := errors(sandbox.Config{}); got != "EPERM ENOSYS EPERM EAFNOSUPPORT EINVAL" {
		t.Errorf("by default: %s", got)
	}
	if got := errors(sandbox.Config{UserNamespaces: true}); got != "EPERM ENOSYS EBADF EAFNOSUPPORT EINVAL" {
		t.Errorf("with user namespaces: %s", got)
	}
	if got := errors(sandbox.Config{Kind: sandbox.None}); !strings.HasSuffix(got, "EINVAL EINVAL") {
		t.Errorf("the probe proves nothing, since without the sandbox it gives %s", got)
	}
}
