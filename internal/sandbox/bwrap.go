package sandbox

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"proofmill/internal/sandbox/hostfs"
	"proofmill/internal/sandbox/network"
	"proofmill/internal/sandbox/rootfs"
	"proofmill/internal/sandbox/stage"
)

const (
	insideSelf = "/run/proofmill"
	insideUID  = "1000"
	shmSize    = 1 << 30
)

// command builds the chain of programs that ends in the supervisor. It must be
// called, and the chain started, on a disposable thread.
func (b *Box) command(c Command, link *network.Link) (*exec.Cmd, error) {
	s := b.sandbox
	supervise := append([]string{stage.SuperviseArg}, link.Ports()...)
	if !s.confined() {
		cmd := exec.Command(s.self, supervise...)
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		return cmd, nil
	}
	line := &bwrapLine{lends: s.changesUser()}
	line.add(line.program(s.bwrap))
	line.isolate(s.cfg.UserNamespaces)
	b.mountPlaces(line)
	request := rootfs.Request{Programs: c.Programs, Dirs: link.Dirs()}
	if s.changesUser() {
		request.Copies = b.path("copies")
	}
	plan, err := s.root.Plan(request)
	if err != nil {
		return nil, err
	}
	line.show(plan)
	var loader []string
	if image := s.root.Image(); image == nil {
		line.add("--dir", "/home", "--dir", "/opt")
	} else {
		loader = line.showLoader()
		if err := line.showImage(image); err != nil {
			return nil, err
		}
	}
	line.add("--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/", "--")
	line.add(slices.Concat(loader, []string{insideSelf}, supervise)...)
	if !s.changesUser() && !b.overlaysCache() {
		return exec.Command(line.args[0], line.args[1:]...), nil
	}
	return b.afterMountStage(line)
}

func (b *Box) afterMountStage(line *bwrapLine) (*exec.Cmd, error) {
	mounts := stage.Mounts{Lend: line.lent}
	if b.sandbox.changesUser() {
		mounts.User = b.sandbox.cfg.UID
	}
	if b.overlaysCache() {
		mounts.Overlay = &stage.Overlay{Lower: b.lowerCache, Upper: b.Host(Cache), Work: b.path("work"), Target: b.path("merged")}
	}
	if mounts.User != 0 && mayMount() { // then this thread can do it, which saves starting a process
		cmd := exec.Command(line.args[0], line.args[1:]...)
		user := uint32(mounts.User)
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Credential: &syscall.Credential{Uid: user, Gid: user}}
		return cmd, mountOnThread(mounts)
	}
	plan, err := json.Marshal(mounts)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(b.sandbox.self, slices.Concat([]string{stage.MountArg, string(plan)}, line.args)...)
	cmd.SysProcAttr = mountNamespace(mounts.User)
	return cmd, nil
}

func (b *Box) mountPlaces(line *bwrapLine) {
	line.bind("--bind", b.path("tmp"), "/tmp")
	for p, place := range places {
		source := b.Host(Place(p))
		if Place(p) == Cache && b.overlaysCache() {
			source = b.path("merged")
		}
		line.bind("--bind", source, place.inside)
	}
	if b.layout.Mirror != "" {
		line.bind("--ro-bind", b.layout.Mirror, "/mirror")
	}
	line.bind("--ro-bind", b.sandbox.self, insideSelf)
	line.bind("--ro-bind", b.path("etc"), "/run/etc")
	for name := range etcFiles {
		if slices.Contains(regularEtcFiles, name) {
			line.bind("--ro-bind", b.path("etc", name), "/etc/"+name)
		} else {
			line.link("/run/etc/"+name, "/etc/"+name)
		}
	}
	for name := range b.sandbox.cfg.Tools.Above {
		line.bind("--ro-bind", b.path(name), "/"+name)
	}
}

// skeleton has the links that any Linux machine has.
var skeleton = []rootfs.Mount{
	{Source: "/tmp", Target: "/var/tmp"},
	{Source: "/run", Target: "/var/run"},
	{Source: "/tmp", Target: "/run/postgresql"}, // where Debian's PostgreSQL puts its socket
	{Source: "/proc/self/mounts", Target: "/etc/mtab"},
	{Source: "/usr/share/zoneinfo/Etc/UTC", Target: "/etc/localtime"},
}

// bwrapLine is a bubblewrap command line under construction.
type bwrapLine struct {
	args []string
	// lends is set when bubblewrap runs as a user who may not reach the sources by their own paths.
	lends bool
	lent  []string
	// taken are the paths inside at which something stands.
	taken []string
}

func (l *bwrapLine) add(args ...string) { l.args = append(l.args, args...) }

func (l *bwrapLine) source(path string) string {
	if !l.lends || hostfs.Within(path, "/usr") || hostfs.Within(path, "/etc") {
		return path
	}
	l.lent = append(l.lent, path)
	return stage.Lent(len(l.lent) - 1)
}

// program lends a whole prefix, since a program may find its libraries relative to itself.
func (l *bwrapLine) program(path string) string {
	bin := filepath.Dir(path)
	return filepath.Join(l.source(filepath.Dir(bin)), filepath.Base(bin), filepath.Base(path))
}

func (l *bwrapLine) bind(flag, source, target string) {
	l.add(flag, l.source(source), target)
	l.taken = append(l.taken, target)
}

func (l *bwrapLine) link(source, target string) {
	l.add("--symlink", source, target)
	l.taken = append(l.taken, target)
}

func (l *bwrapLine) isolate(userNamespaces bool) {
	l.add("--unshare-all", "--unshare-user", "--uid", insideUID, "--gid", insideUID, "--hostname", "sandbox",
		"--as-pid-1", "--die-with-parent", "--new-session", "--cap-drop", "ALL",
		"--proc", "/proc", "--dev", "/dev", "--perms", "1777", "--size", strconv.Itoa(shmSize), "--tmpfs", "/dev/shm",
	)
	l.taken = append(l.taken, "/proc", "/dev", "/run")
	for _, link := range skeleton {
		l.link(link.Source, link.Target)
	}
	if !userNamespaces {
		l.add("--disable-userns")
	}
}

func (l *bwrapLine) show(plan rootfs.Plan) {
	for _, link := range plan.Links {
		l.link(link.Source, link.Target)
	}
	for _, m := range plan.Mounts {
		if m.Linked {
			l.link(m.Source, m.Target)
		} else {
			l.bind("--ro-bind", m.Source, m.Target)
		}
	}
	var seal []string
	for _, m := range plan.Masks {
		if hostfs.IsDir(m.Source) {
			l.add("--tmpfs", m.Target)
			seal = append(seal, "--remount-ro", m.Target)
		} else {
			l.add("--dev-bind", "/dev/null", m.Target)
		}
	}
	for _, m := range plan.Installs {
		l.bind("--ro-bind", m.Source, m.Target)
	}
	l.add(seal...)
}
