package testcmd

import (
	"maps"
	"slices"
	"strings"
)

// RunningLog is the scratch file to which a reporter adds "+NAME" as a test starts, and "-NAME" as it ends.
const RunningLog = "running"

// Running reads that file, and so serves as a Job's Running.
func (s Site) Running() []string {
	data, _ := s.ReadScratch(RunningLog) // until a test starts there is none
	open := map[string]int{}
	for line := range strings.Lines(string(data)) {
		name := strings.TrimSpace(line[1:])
		switch line[0] {
		case '+':
			open[strings.Replace(name, s.Root+"/", "", 1)]++
		case '-':
			open[strings.Replace(name, s.Root+"/", "", 1)]--
		}
	}
	maps.DeleteFunc(open, func(_ string, count int) bool { return count <= 0 })
	return Innermost(slices.Collect(maps.Keys(open)), "::", " > ")
}

// Innermost sorts some names, and leaves out each that is only the parent of another.
func Innermost(names []string, joiners ...string) []string {
	parents := map[string]bool{}
	for _, name := range names {
		for i := range name {
			if slices.ContainsFunc(joiners, func(joiner string) bool { return strings.HasPrefix(name[i:], joiner) }) {
				parents[name[:i]] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Sorted(slices.Values(names)), func(name string) bool { return parents[name] })
}
