package sandbox

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// mountNamespace gives the mount stage a namespace of its own and the right to
// mount in it. A user other than 0 is whom a service running as root becomes.
func mountNamespace(user int) *syscall.SysProcAttr {
	attr := &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNS, Setsid: true}
	if user != 0 && mayMount() {
		return attr
	}
	same := func(id int) syscall.SysProcIDMap { return syscall.SysProcIDMap{ContainerID: id, HostID: id, Size: 1} }
	attr.Cloneflags |= syscall.CLONE_NEWUSER
	attr.UidMappings = []syscall.SysProcIDMap{same(os.Geteuid())}
	attr.GidMappings = []syscall.SysProcIDMap{same(os.Getegid())}
	if user == 0 {
		// Overlayfs keeps using the rights of whoever mounted it, and its work folder has mode 0.
		attr.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER}
		return attr
	}
	attr.UidMappings = append(attr.UidMappings, same(user))
	attr.GidMappings = append(attr.GidMappings, same(user))
	attr.GidMappingsEnableSetgroups = true
	return attr
}

// mayMount is false for root in most containers.
func mayMount() bool {
	var caps [2]unix.CapUserData
	err := unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &caps[0])
	return err == nil && caps[0].Effective&(1<<unix.CAP_SYS_ADMIN) != 0
}
