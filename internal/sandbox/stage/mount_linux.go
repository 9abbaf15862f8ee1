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
	// Also fails when this process was given no mount namespace's privileges.
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, ""); err != nil {
		return fmt.Errorf("detach mounts: %w", err)
	}
	if m.Overlay != nil {
		if err := m.Overlay.mount(); err != nil {
			return fmt.Errorf("mount the cache overlay: %w", err)
		}
	}
	if err := lend(m.Lend); err != nil {
		return err
	}
	runtime.LockOSThread() // capabilities belong to the thread that calls exec
	if err := dropPrivileges(m.User); err != nil {
		return fmt.Errorf("drop privileges: %w", err)
	}
	return fmt.Errorf("start bubblewrap: %w", syscall.Exec(args[1], args[1:], nil))
}

func (o *Overlay) mount() error {
	// Descriptors spare us from escaping commas and colons in the options.
	dirs, err := pin([]string{o.Lower, o.Upper, o.Work})
	if err != nil {
		return err
	}
	options := fmt.Sprintf("lowerdir=%s,upperdir=%s,workdir=%s,userxattr,index=off,xino=off,volatile", dirs[0], dirs[1], dirs[2])
	// Without "volatile" every unmount syncs the whole disk. It leaves a marker that bars the next mount.
	if err := os.RemoveAll(o.Work + "/work/incompat"); err != nil {
		return err
	}
	return unix.Mount("overlay", o.Target, "overlay", unix.MS_NOSUID|unix.MS_NODEV, options)
}

// pin returns names for paths that hold whatever is mounted over them later.
func pin(paths []string) ([]string, error) {
	var names []string
	for _, path := range paths {
		fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
		if err != nil {
			return nil, fmt.Errorf("open %s: %w", path, err)
		}
		names = append(names, fmt.Sprintf("/proc/self/fd/%d", fd))
	}
	return names, nil
}

func lend(paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	sources, err := pin(paths)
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
		err = os.WriteFile(target, nil, 0o644)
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
