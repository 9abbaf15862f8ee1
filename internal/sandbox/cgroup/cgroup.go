// Package cgroup has the kernel keep a command's limits, where the host delegates cgroups.
//
// It writes only below the cgroup that this process has to itself, and never to one that it shares.
package cgroup

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// serviceLeaf holds this process, since a cgroup with limited children may hold none itself.
const serviceLeaf = "proofmill-service"

var controllers = []string{"memory", "pids", "cpu"}

// Tree is a cgroup below which commands get their own.
type Tree struct{ dir string }

// adopt takes over dir, the cgroup that this process is in.
func adopt(dir string) (*Tree, error) {
	offered := words(dir, "cgroup.controllers")
	for _, name := range controllers {
		if !slices.Contains(offered, name) {
			return nil, fmt.Errorf("the %s controller is not delegated", name)
		}
	}
	self := strconv.Itoa(os.Getpid())
	if !slices.Equal(words(dir, "cgroup.procs"), []string{self}) {
		return nil, errors.New("this process shares its cgroup with others")
	}
	leaf := filepath.Join(dir, serviceLeaf)
	if err := os.MkdirAll(leaf, 0o755); err != nil {
		return nil, err
	}
	if err := set(leaf, "cgroup.procs", self); err != nil {
		return nil, err
	}
	if err := set(dir, "cgroup.subtree_control", "+"+strings.Join(controllers, " +")); err != nil {
		return nil, err
	}
	return &Tree{dir: dir}, nil
}

// Limits bound all the processes of a Group together.
type Limits struct {
	Memory    int64
	Processes int
	CPUs      float64
}

// Group is one command's cgroup.
type Group struct{ dir *os.File }

// New makes an empty Group.
func (t *Tree) New(limits Limits) (*Group, error) {
	const period, leastQuota = 100_000, 1000 // microseconds
	dir, err := os.MkdirTemp(t.dir, "command-")
	if err != nil {
		return nil, err
	}
	_ = set(dir, "memory.swap.max", "0") // a kernel without swap has no such file
	err = errors.Join(
		set(dir, "memory.max", strconv.FormatInt(limits.Memory, 10)),
		set(dir, "memory.oom.group", "1"), // half a test run would give a result that means nothing
		set(dir, "pids.max", strconv.Itoa(limits.Processes)),
		set(dir, "cpu.max", fmt.Sprintf("%d %d", max(int(limits.CPUs*period), leastQuota), period)),
	)
	var file *os.File
	if err == nil {
		file, err = os.Open(dir)
	}
	if err != nil {
		return nil, errors.Join(err, os.Remove(dir))
	}
	return &Group{dir: file}, nil
}

// Reached returns "memory" or "processes" if the kernel had to enforce that limit, and otherwise "".
func (g *Group) Reached() string {
	switch {
	case g.counted("memory.events", "oom") && g.counted("memory.events", "oom_kill"): // a kill alone may be the host's
		return "memory"
	case g.counted("pids.events", "max"):
		return "processes"
	}
	return ""
}

func (g *Group) counted(file, event string) bool {
	pairs := words(g.dir.Name(), file)
	at := slices.Index(pairs, event)
	return at >= 0 && at+1 < len(pairs) && pairs[at+1] != "0"
}

// Close ends what is left in the Group, and removes it.
func (g *Group) Close() error {
	_ = set(g.dir.Name(), "cgroup.kill", "1") // older kernels lack it, and the supervisor has ended its processes anyway
	_ = g.dir.Close()
	err := os.Remove(g.dir.Name())
	for tries := 0; err != nil && tries < 500; tries++ { // the dying take a moment to leave
		time.Sleep(10 * time.Millisecond)
		err = os.Remove(g.dir.Name())
	}
	return err
}

func words(dir, file string) []string {
	text, _ := os.ReadFile(filepath.Join(dir, file)) // a file that is missing offers nothing
	return strings.Fields(string(text))
}

func set(dir, file, value string) error {
	return os.WriteFile(filepath.Join(dir, file), []byte(value), 0o644)
}
