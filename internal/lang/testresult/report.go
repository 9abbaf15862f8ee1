package testresult

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Report is what one run of some tests came to. A report that is absent, cut short
// or at odds with the exit status is never taken for success.
type Report struct {
	Tests []Test `json:"tests"`
	// Incomplete says why the run cannot be trusted to have reached its end.
	Incomplete string `json:"incomplete,omitempty"`
	// Unreported says why a runner that should name its tests named none.
	Unreported string `json:"unreported,omitempty"`
	// Unseen says what a failure may have kept from running.
	Unseen   string `json:"unseen,omitempty"`
	TimedOut bool   `json:"timed_out,omitempty"`
	// Testing is how long the tests took, without building where the runner tells them apart.
	Testing time.Duration `json:"testing_ns"`
}

// NoReport is the report of a runner that left none.
func NoReport(exitCode int) Report {
	return Report{Incomplete: fmt.Sprintf("the runner exited with status %d and left no complete report", exitCode)}
}

// Add takes in another runner's report.
func (r *Report) Add(other Report) {
	r.Tests = append(r.Tests, other.Tests...)
	r.Incomplete = cmp.Or(r.Incomplete, other.Incomplete)
	r.Unreported = cmp.Or(r.Unreported, other.Unreported)
	r.Unseen = cmp.Or(r.Unseen, other.Unseen)
	r.TimedOut = r.TimedOut || other.TimedOut
	r.Testing += other.Testing
}

// Count returns how many named tests ended in a status. Every failure counts, named or not.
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

// Clean reports whether the run reached its end with no failure.
func (r Report) Clean() bool {
	return r.Incomplete == "" && r.Unreported == "" && !slices.ContainsFunc(r.Tests, Is(Failed))
}

// Opaque reports whether some part of the suite gave only an exit status.
func (r Report) Opaque() bool {
	return slices.ContainsFunc(r.Tests, func(t Test) bool { return t.Kind == Opaque })
}

// HoldAgainst marks a report as incomplete if nothing in it explains a bad exit status.
func (r *Report) HoldAgainst(exitCode int) {
	if exitCode != 0 && r.Incomplete == "" && len(r.Failures()) == 0 {
		r.Incomplete = fmt.Sprintf("the runner exited with status %d but named no failed test", exitCode)
	}
}

// Settle numbers tests of one name, and marks parents.
func (r *Report) Settle(dir string) {
	copies := map[string]int{}
	worstChild := map[string]Status{}
	for i := range r.Tests {
		t := &r.Tests[i]
		t.Package = cmp.Or(t.Package, dir)
		t.Copy = copies[t.key(len(t.Path))]
		copies[t.key(len(t.Path))]++
		for depth := 1; depth < len(t.Path); depth++ {
			worstChild[t.key(depth)] = max(worstChild[t.key(depth)], t.Status)
		}
	}
	for i := range r.Tests {
		t := &r.Tests[i]
		worst, hasChildren := worstChild[t.key(len(t.Path))]
		if !hasChildren || t.Status == Failed && worst != Failed {
			continue
		}
		t.Parent = true
		if worst == Skipped {
			t.Status = Skipped
		}
	}
}

func (t Test) key(depth int) string { return t.Suite + "\x00" + strings.Join(t.Path[:depth], "\x00") }
