package cgroup

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

const mountPoint = "/sys/fs/cgroup"

// Delegated returns the Tree that the host gave this process, or why there is none.
var Delegated = sync.OnceValues(func() (*Tree, error) {
	membership, _ := os.ReadFile("/proc/self/cgroup")
	own, unified := strings.CutPrefix(strings.TrimSpace(string(membership)), "0::")
	if !unified || strings.Contains(own, "\n") {
		return nil, errors.New("this host does not use cgroup v2 alone")
	}
	dir := filepath.Join(mountPoint, own)
	if !isOurs(dir) {
		return nil, errors.New("no cgroup is delegated to this process")
	}
	return adopt(dir)
})

// isOurs asks more of root, which can write to every cgroup: systemd's mark, or a container's own root.
func isOurs(dir string) bool {
	if unix.Access(filepath.Join(dir, "cgroup.subtree_control"), unix.W_OK) != nil {
		return false
	}
	_, unmarked := unix.Getxattr(dir, "trusted.delegate", nil)
	return os.Geteuid() != 0 || unmarked == nil || dir == mountPoint
}

// Admit makes a process start inside the Group, so that nothing it forks is ever outside.
func (g *Group) Admit(attr *syscall.SysProcAttr) {
	attr.UseCgroupFD, attr.CgroupFD = true, int(g.dir.Fd())
}
