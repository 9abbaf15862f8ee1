// Package sandbox runs untrusted commands: agents, set-up and tests.
//
// A command sees its Box, the toolchains and nothing else of the host, has no
// network but the proxy, and leaves no process behind. Whatever it wrote is
// hostile: the host never follows a link in it, and it reaches a shared cache
// only when a Box that was opened with KeepCache closes.
package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"proofmill/internal/sandbox/cgroup"
	"proofmill/internal/sandbox/filter"
	"proofmill/internal/sandbox/hostfs"
	"proofmill/internal/sandbox/network"
	"proofmill/internal/sandbox/registry"
	"proofmill/internal/sandbox/rootfs"
	"proofmill/internal/sandbox/stage"
)

// ErrUnavailable means that bubblewrap cannot work on this host.
var ErrUnavailable = errors.New("the bubblewrap sandbox cannot run here")

// appArmorSwitch is set on Ubuntu 24.04 and later. It is the host's, in a container too.
const appArmorSwitch = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns"

func remedy() string {
	steps := []string{
		"install bubblewrap 0.8 or later, on Linux (apt install bubblewrap)",
		"allow unprivileged user namespaces: sysctl user.max_user_namespaces must be above 0",
		"in Docker, set the security options seccomp, apparmor and systempaths to unconfined",
	}
	if value, _ := os.ReadFile(appArmorSwitch); strings.TrimSpace(string(value)) == "1" {
		steps = slices.Insert(steps, 0, "AppArmor restricts user namespaces on this host: add the profiles in docs/security.md or, "+
			"for a container, run sysctl kernel.apparmor_restrict_unprivileged_userns=0 on the host")
	}
	return "To fix it:\n  - " + strings.Join(steps, ".\n  - ") +
		".\nOr set sandbox.kind: none, which lets agents and repository code do all that this service can"
}

// Init is the first call of a main or TestMain that uses the sandbox. When the
// binary was re-executed as a stage of the sandbox, nothing after it runs.
func Init() { stage.Main() }

// Sandbox opens Boxes. It is safe for concurrent use.
type Sandbox struct {
	cfg      Config
	scratch  string
	self     string // this binary
	bwrap    string // empty for kind none
	overlays bool
	// host is root before any toolchain was chosen.
	host, root rootfs.FS
	filter     []stage.Instruction
	cgroups    *cgroup.Tree
	noCgroups  error // why cgroups is nil
	registries *registry.Finder
	private    []registry.Private
	trust      func() network.Trust
	// timesFull counts how often any box has seen the disk full.
	timesFull *atomic.Int64
}

// New checks that commands can be confined. Boxes are made under scratchDir,
// and hidden paths stay invisible even inside a folder that is mounted.
func New(ctx context.Context, cfg Config, scratchDir string, hidden ...string) (*Sandbox, error) {
	if err := cfg.Validate(); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(scratchDir, 0o700); err != nil {
		return nil, fmt.Errorf("make the sandbox's scratch folder: %w", err)
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	s := &Sandbox{cfg: cfg.withDefaults(), scratch: hostfs.Resolve(scratchDir), self: self, timesFull: new(atomic.Int64)}
	s.registries = registry.NewFinder(s.cfg.Tools.Managers)
	s.trust = sync.OnceValue(func() network.Trust { return network.ReadTrust(s.cfg.Tools.CertificateVariables) })
	s.root = rootfs.Host(append([]string{s.scratch}, hidden...), s.cfg.Mounts, s.cfg.Tools.Hints)
	s.host = s.root
	if s.confined() {
		err = s.probe(ctx)
	}
	if err == nil {
		s.probeCgroups(ctx)
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, fmt.Errorf("%w: %w\n%s", ErrUnavailable, err, remedy())
	}
	return s, nil
}

// probeCgroups keeps to sampling where a command cannot be started in a cgroup, as before Linux 5.7.
func (s *Sandbox) probeCgroups(ctx context.Context) {
	s.cgroups, s.noCgroups = cgroup.Delegated()
	if s.cgroups == nil {
		return
	}
	s.noCgroups = s.runTrue(ctx)
	if s.noCgroups != nil {
		s.cgroups = nil
	}
}

// probe runs a command the way all later ones will be run, with a cache overlay if the host allows it.
func (s *Sandbox) probe(ctx context.Context) error {
	path, err := exec.LookPath("bwrap")
	if err != nil {
		return err
	}
	s.bwrap = hostfs.Resolve(path)
	if info, err := os.Stat(s.self); err == nil && s.changesUser() && info.Mode()&0o001 == 0 {
		return fmt.Errorf("the sandbox's user cannot run %s; chmod a+rx it", s.self)
	}
	program, err := filter.Program(s.cfg.UserNamespaces)
	if err != nil {
		return err
	}
	for _, instruction := range program {
		s.filter = append(s.filter, stage.Instruction(instruction))
	}
	s.overlays = true
	if s.runTrue(ctx) == nil {
		return nil
	}
	s.overlays = false
	return s.runTrue(ctx)
}

func (s *Sandbox) runTrue(ctx context.Context) (err error) {
	box, err := s.Open(Layout{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, box.Close()) }()
	if s.overlays {
		box.lowerCache = box.path("lower")
		if err := os.Mkdir(box.lowerCache, 0o755); err != nil {
			return err
		}
	}
	var output bytes.Buffer
	argv := []string{"/bin/sh", "-c", ": > " + box.Inside(Cache) + "/probe"}
	result, err := box.Run(ctx, Command{Argv: argv, Stderr: &output, Timeout: time.Minute})
	if err == nil && result.ExitCode != 0 {
		err = fmt.Errorf("a trial command failed: %s", strings.TrimSpace(output.String()))
	}
	return err
}

// Kind is "bubblewrap" or "none".
func (s *Sandbox) Kind() string { return s.cfg.Kind }

// SearchPath is the PATH that commands get.
func (s *Sandbox) SearchPath() string { return s.root.SearchPath() }

// Unenforced names the promises and limits that do not hold on this host.
func (s *Sandbox) Unenforced() []string {
	var names []string
	if !s.confined() {
		names = append(names, "file isolation", "network isolation", "system-call filter")
	}
	if runtime.GOOS != "linux" {
		names = append(names, "memory limit", "process limit", "ending processes that detach themselves")
	}
	return names
}

func (s *Sandbox) confined() bool { return s.cfg.Kind == Bubblewrap }

// changesUser is true for root, which would keep its rights over /proc and over root's files inside.
func (s *Sandbox) changesUser() bool { return s.confined() && os.Geteuid() == 0 }
