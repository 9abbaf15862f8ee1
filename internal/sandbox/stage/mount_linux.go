package stage

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// mountAndExec takes Mounts as JSON and then bubblewrap's command line. It
// does what bubblewrap cannot: overlays before version 0.10, and binds from
// folders that the unprivileged user may not traverse.
func mountAndExec(args []string) error {
	if len(args) < 2 {
		return errors.New("the mount stage needs a plan and a command")
	}
	var m Mounts
	if err := json.Unmarshal([]byte(args[0]), &m); err != nil {
		return err
	}
	if err := m.Apply(); err != nil {
		return err
	}
	runtime.LockOSThread() // capabilities belong to the thread that calls exec
	if err := dropPrivileges(m.User); err != nil {
		return fmt.Errorf("drop privileges: %w", err)
	}
	return fmt.Errorf("start bubblewrap: %w", syscall.Exec(args[1], args[1:], os.Environ()))
}

// Apply makes the mounts. The calling thread must have a mount namespace of its own.
func (m Mounts) Apply() error {
	// Also fails when this process was given no mount namespace's privileges.
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, ""); err != nil {
		return fmt.Errorf("detach mounts: %w", err)
	}
	if m.Overlay != nil {
		if err := m.Overlay.mount(); err != nil {
			return fmt.Errorf("mount the cache overlay: %w", err)
		}
	}
	return lend(m.Lend)
}

func (o *Overlay) mount() error {
	// Descriptors spare us from escaping commas and colons in the options.
	dirs, release, err := pin([]string{o.Lower, o.Upper, o.Work})
	defer release()
	if err != nil {
		return err
	}
	// Without "volatile" every unmount syncs the whole disk.
	options := fmt.Sprintf("lowerdir=%s,upperdir=%s,workdir=%s,userxattr,index=off,xino=off,volatile", dirs[0], dirs[1], dirs[2])
	return unix.Mount("overlay", o.Target, "overlay", unix.MS_NOSUID|unix.MS_NODEV, options)
}

// pin returns names for paths that hold whatever is mounted over them later.
func pin(paths []string) (names []string, release func(), err error) {
	var fds []int
	release = func() {
		for _, fd := range fds {
			_ = unix.Close(fd) // nothing was written
		}
	}
	for _, path := range paths {
		fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
		if err != nil {
			return nil, release, fmt.Errorf("open %s: %w", path, err)
		}
		fds, names = append(fds, fd), append(names, fmt.Sprintf("/proc/self/fd/%d", fd))
	}
	return names, release, nil
}

func lend(paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	sources, release, err := pin(paths)
	defer release()
	if err != nil {
		return err
	}
	if err := unix.Mount("tmpfs", lendDir, "tmpfs", 0, "mode=0755"); err != nil {
		return fmt.Errorf("mount a tmpfs on %s: %w", lendDir, err)
	}
	for i, source := range sources {
		if err := bind(source, Lent(i)); err != nil {
			return fmt.Errorf("bind %s: %w", paths[i], err)
		}
	}
	return nil
}

func bind(source, target string) error {
	info, err := os.Stat(source)
	if err != nil {
		return err
	}
	if info.IsDir() {
		err = os.Mkdir(target, 0o755)
	} else {
		err = unix.Mknod(target, unix.S_IFREG|0o644, 0)
	}
	if err != nil {
		return err
	}
	return unix.Mount(source, target, "", unix.MS_BIND|unix.MS_REC, "")
}

func dropPrivileges(user int) error {
	if user == 0 {
		return unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0)
	}
	return errors.Join(syscall.Setgroups(nil), syscall.Setgid(user), syscall.Setuid(user))
}
