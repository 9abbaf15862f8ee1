package cgroup

import (
	"errors"
	"syscall"
)

// Delegated always fails.
func Delegated() (*Tree, error) { return nil, errors.New("macOS has no cgroups") }

// Admit is never reached, since there is no Tree.
func (*Group) Admit(*syscall.SysProcAttr) {}
