package sandbox

import (
	"os"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"

	"proofmill/internal/sandbox/stage"
)

// onDisposableThread runs f on a thread that lives exactly as long. Bubblewrap
// dies with the thread that started it, and the thread's mounts go with it too.
func onDisposableThread(f func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		if unix.Gettid() != os.Getpid() {
			f()
			return
		}
		// Go never ends the main thread. Holding it makes the next try land elsewhere.
		defer runtime.UnlockOSThread()
		onDisposableThread(f)
	}()
	<-done
}

func mountOnThread(mounts stage.Mounts) error {
	if err := unix.Unshare(unix.CLONE_NEWNS); err != nil {
		return os.NewSyscallError("unshare", err)
	}
	return mounts.Apply()
}

// mountNamespace gives the mount stage a namespace of its own and the right to
// mount in it. A user other than 0 is whom a service running as root becomes.
func mountNamespace(user int) *syscall.SysProcAttr {
	attr := &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNS | syscall.CLONE_NEWUSER, Setsid: true}
	same := func(id int) syscall.SysProcIDMap { return syscall.SysProcIDMap{ContainerID: id, HostID: id, Size: 1} }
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
