package sandbox

import (
	"errors"
	"syscall"

	"proofmill/internal/sandbox/stage"
)

// macOS has no namespaces, so only kind none runs there.

func onDisposableThread(f func()) { f() }

func mountOnThread(stage.Mounts) error { return errors.ErrUnsupported }

func mountNamespace(int) *syscall.SysProcAttr { return nil }

func mayMount() bool { return false }
