package cgroup

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// folder stands in for a cgroup. The sandbox's own tests meet the kernel, on a host that delegates one.
func folder(t *testing.T, offered, members string) string {
	dir := t.TempDir()
	if set(dir, "cgroup.controllers", offered) != nil || set(dir, "cgroup.procs", members) != nil {
		t.Fatal("the folder cannot be written")
	}
	return dir
}

func TestACgroupThatIsNotWhollyOursIsLeftAlone(t *testing.T) {
	self := strconv.Itoa(os.Getpid())
	for want, dir := range map[string]string{
		"shares its cgroup":               folder(t, "cpu memory pids", "1\n"+self),
		"cpu controller is not delegated": folder(t, "memory pids", self),
	} {
		_, err := adopt(dir)
		entries, _ := os.ReadDir(dir)
		if err == nil || !strings.Contains(err.Error(), want) || len(entries) != 2 {
			t.Errorf("want %q and no change; got %v and %v", want, err, entries)
		}
	}
}

func TestLimitsAreWrittenAndEventsRead(t *testing.T) {
	tree, err := adopt(folder(t, "cpu io memory pids", strconv.Itoa(os.Getpid())))
	if err != nil {
		t.Fatal(err)
	}
	group, err := tree.New(Limits{Memory: 4096, Processes: 7, CPUs: 1.5})
	if err != nil {
		t.Fatal(err)
	}
	dir := group.dir.Name()
	written := slices.Concat(words(dir, "memory.max"), words(dir, "pids.max"), words(dir, "cpu.max"))
	if got := strings.Join(written, " "); got != "4096 7 150000 100000" {
		t.Errorf("limits = %s", got)
	}
	for _, tc := range []struct{ file, events, want string }{
		{"memory.events", "max 9\noom 0\noom_kill 1\n", ""},
		{"pids.events", "max 2\n", "processes"},
		{"memory.events", "max 9\noom 1\noom_kill 1\n", "memory"},
	} {
		if err := set(dir, tc.file, tc.events); err != nil || group.Reached() != tc.want {
			t.Errorf("after %q in %s: %q, %v", tc.events, tc.file, group.Reached(), err)
		}
	}
}
