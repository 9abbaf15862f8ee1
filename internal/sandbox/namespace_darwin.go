package sandbox

import "syscall"

// mountNamespace has nothing to offer on macOS, where only kind none runs.
func mountNamespace(int) *syscall.SysProcAttr { return nil }
