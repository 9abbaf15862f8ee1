package judge

import (
	"fmt"
	"strings"
)

// Lines is what the tests make of each changed line of source.
type Lines struct {
	// Changed counts the lines whose running could be seen, and NotRun lists those of them that no test runs.
	Changed int    `json:"changed"`
	NotRun  []Line `json:"not_run,omitempty"`
	// Unmeasured are the files for which there is no coverage.
	Unmeasured []string `json:"unmeasured,omitempty"`
	Faults     []Fault  `json:"faults,omitempty"`
}

// Line is one line of a file.
type Line struct {
	Path   string `json:"path"`
	Number int    `json:"line"`
}

// Outcome is what became of a fault. Only Caught is to the tests' credit.
type Outcome string

// The outcomes.
const (
	Caught   Outcome = "caught"
	Missed   Outcome = "missed"
	NotRun   Outcome = "not run"
	NotBuilt Outcome = "did not build"
	Untried  Outcome = "untried"
)

// Fault is a small break that was put into a changed line.
type Fault struct {
	Line
	Kind    string  `json:"kind"`
	Before  string  `json:"before"`
	After   string  `json:"after"`
	Outcome Outcome `json:"outcome"`
}

// Diff shows the fault in the manner of a patch.
func (f Fault) Diff() string {
	var diff []string
	for _, side := range [][2]string{{"- ", f.Before}, {"+ ", f.After}} {
		for line := range strings.Lines(side[1]) {
			diff = append(diff, side[0]+strings.TrimRight(line, "\r\n"))
		}
	}
	return strings.Join(diff, "\n")
}

// With lists the faults of one outcome.
func (l *Lines) With(outcome Outcome) []Fault {
	var faults []Fault
	for _, fault := range l.Faults {
		if fault.Outcome == outcome {
			faults = append(faults, fault)
		}
	}
	return faults
}

// String is the account in one line, such as "14 of 15 changed lines run; 11 of 12 faults caught".
func (l *Lines) String() string {
	var parts []string
	if l.Changed > 0 {
		parts = append(parts, fmt.Sprintf("%d of %s run", l.Changed-len(l.NotRun), Plural(l.Changed, "changed line")))
	}
	if len(l.Unmeasured) > 0 {
		parts = append(parts, "no coverage for "+Plural(len(l.Unmeasured), "file"))
	}
	var others []string
	for _, outcome := range []Outcome{NotRun, NotBuilt, Untried} {
		if n := len(l.With(outcome)); n > 0 {
			others = append(others, fmt.Sprint(n, " ", outcome))
		}
	}
	faults := fmt.Sprintf("%d of %s caught", len(l.With(Caught)), Plural(len(l.Faults), "fault"))
	switch {
	case len(l.Faults) == 0:
		faults = "no fault to try"
	case len(others) > 0:
		faults += " (" + strings.Join(others, ", ") + ")"
	}
	return strings.Join(append(parts, faults), "; ")
}
