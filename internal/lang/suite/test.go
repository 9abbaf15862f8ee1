// Package suite knows how to ask each test runner for results, and how to read them.
//
// It runs nothing itself. A test counts as passed only where its runner said
// so by name, and a report that is absent, cut short or at odds with the exit
// status is never taken for success.
package suite

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Status is how one test ended. A worse status compares greater.
type Status int

// The statuses.
const (
	Skipped Status = iota
	Passed
	Failed
)

// maxOutput is how much of one failed test's output is kept.
const maxOutput = 3 << 10

// Test is one test's result.
type Test struct {
	// Suite is what the runner groups it under: a Go package, a file, a class.
	Suite string `json:"suite"`
	// Path is its name, after those of its parents. It never holds a line number.
	Path []string `json:"path"`
	// File is where it is written, if that is known.
	File string `json:"file,omitempty"`
	// Package is the folder of the code that it belongs to.
	Package string `json:"package,omitempty"`
	Status  Status `json:"status"`
	// Copy tells apart tests of one name in one suite.
	Copy int `json:"copy,omitempty"`
	// Broken marks a stand-in for a file or package that did not build or load.
	Broken bool `json:"broken,omitempty"`
	// Opaque marks a stand-in for a command that gives only an exit status.
	Opaque bool `json:"opaque,omitempty"`
	// Built marks a test that ran from a build's output, so that its File cannot be given to the runner.
	Built bool `json:"built,omitempty"`
	// Parent marks a test that has subtests, and no failure but theirs.
	Parent bool   `json:"parent,omitempty"`
	Output string `json:"output,omitempty"`
}

// Name is the test's name within its suite.
func (t Test) Name() string {
	name := strings.Join(t.Path, " > ")
	if strings.HasSuffix(t.File, ".go") {
		name = strings.Join(t.Path, "/")
	}
	if t.Copy > 0 {
		name += fmt.Sprintf(" #%d", t.Copy+1)
	}
	return name
}

// ID identifies the test from one commit to the next.
func (t Test) ID() string { return t.Suite + "::" + t.Name() }

// Real reports whether this is a test that a runner named, and not a stand-in.
func (t Test) Real() bool { return !t.Broken && !t.Opaque }

// Function is the ID of the function that a subtest or a parameterised case comes from.
func (t Test) Function() string {
	switch {
	case strings.HasSuffix(t.File, ".go"):
		return t.Suite + "::" + t.Path[0]
	case strings.HasSuffix(t.File, ".py"):
		return t.Suite + "::" + withoutParameters(t.Name())
	}
	return t.ID()
}

func withoutParameters(name string) string {
	if before, _, found := strings.Cut(name, "["); found && before != "" && strings.HasSuffix(name, "]") {
		return before
	}
	return name
}

// Report is what one run of some tests came to.
type Report struct {
	Tests []Test `json:"tests"`
	// Incomplete says why the run cannot be trusted to have reached its end.
	Incomplete string `json:"incomplete,omitempty"`
	// Unreported says why a runner that should name its tests named none.
	Unreported string `json:"unreported,omitempty"`
	TimedOut   bool   `json:"timed_out,omitempty"`
	// Testing is how long the tests took, without building where the runner tells them apart.
	Testing time.Duration `json:"testing_ns"`
}

// Add takes in another unit's report.
func (r *Report) Add(other Report) {
	r.Tests = append(r.Tests, other.Tests...)
	r.Incomplete = cmp.Or(r.Incomplete, other.Incomplete)
	r.Unreported = cmp.Or(r.Unreported, other.Unreported)
	r.TimedOut, r.Testing = r.TimedOut || other.TimedOut, r.Testing+other.Testing
}

// Count returns how many named tests ended in a status.
func (r Report) Count(status Status) int {
	count := 0
	for _, t := range r.Tests {
		if t.Status == status && !t.Parent && (t.Real() || status == Failed) {
			count++
		}
	}
	return count
}

// Failures lists what failed of its own accord.
func (r Report) Failures() []Test {
	return Filter(r.Tests, func(t Test) bool { return t.Status == Failed && !t.Parent })
}

// Opaque reports whether some part of the suite gave only an exit status.
func (r Report) Opaque() bool {
	return slices.ContainsFunc(r.Tests, func(t Test) bool { return t.Opaque })
}

// ByID indexes the tests.
func (r Report) ByID() map[string]Test {
	index := make(map[string]Test, len(r.Tests))
	for _, t := range r.Tests {
		if earlier, seen := index[t.ID()]; !seen || t.Status > earlier.Status {
			index[t.ID()] = t
		}
	}
	return index
}

// Filter returns the tests that keep accepts.
func Filter(tests []Test, keep func(Test) bool) []Test {
	var kept []Test
	for _, t := range tests {
		if keep(t) {
			kept = append(kept, t)
		}
	}
	return kept
}

// settle numbers tests of one name, marks parents, and holds the report against the exit status.
func (r *Report) settle(exitCode int) {
	copies := map[string]int{}
	worstChild := map[string]Status{}
	for i := range r.Tests {
		t := &r.Tests[i]
		t.Copy = copies[t.key(len(t.Path))]
		copies[t.key(len(t.Path))]++
		for depth := 1; depth < len(t.Path); depth++ {
			worstChild[t.key(depth)] = max(worstChild[t.key(depth)], t.Status)
		}
	}
	for i := range r.Tests {
		t := &r.Tests[i]
		worst, hasChildren := worstChild[t.key(len(t.Path))]
		if t.Parent = hasChildren && (t.Status != Failed || worst == Failed); t.Parent && worst == Skipped {
			t.Status = Skipped
		}
	}
	if exitCode != 0 && r.Incomplete == "" && len(r.Failures()) == 0 {
		r.Incomplete = fmt.Sprintf("the runner exited with status %d but named no failed test", exitCode)
	}
}

func (t Test) key(depth int) string { return t.Suite + "\x00" + strings.Join(t.Path[:depth], "\x00") }
