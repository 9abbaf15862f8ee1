package judge

import (
	"fmt"
	"slices"

	"proofmill/internal/judge/testrun"
	"proofmill/internal/text/usertext"
)

const (
	maxFindings = 200
	maxMessage  = 4 << 10
)

// leftOut is the result of a gate that has nothing to judge.
func leftOut(reason string) Result { return Result{Summary: reason} }

func (r *Result) add(severity Severity, at place, message string) {
	r.Findings = append(r.Findings, Finding{Severity: severity, Path: at.path, Line: at.line, Message: usertext.Clip(message, maxMessage)})
}

// place is where a finding points. The zero value is the whole change.
type place struct {
	path string
	line int
}

func (r *Result) count(severity Severity) int {
	n := 0
	for _, finding := range r.Findings {
		if finding.Severity == severity {
			n++
		}
	}
	return n
}

// conclude fails the result if it has a failure, and otherwise passes it.
func (r Result) conclude(passed, failed string) Result {
	if r.Status, r.Summary = Passed, passed; r.count(Failure) > 0 {
		r.Status, r.Summary = Failed, failed
	}
	return r
}

// unless makes a result that has not failed unverified, for a reason that is not empty.
func (r Result) unless(reason string) Result {
	if r.Status != Failed && reason != "" {
		r.Status, r.Summary = Unverified, reason
	}
	return r
}

// restsOn records the commands of a run.
func (r *Result) restsOn(purpose string, run *testrun.Run) {
	for _, command := range run.Commands {
		if command.Purpose = purpose; !slices.Contains(r.Commands, command) {
			r.Commands = append(r.Commands, command)
		}
	}
}

// label puts the gate's name on a result, and keeps its weightiest findings.
func (r Result) label(gate definition) Result {
	r.Name, r.Advisory = gate.name, gate.advisory
	weight := func(f Finding) int { return slices.Index([]Severity{Failure, Warning, Notice}, f.Severity) }
	r.Findings = append([]Finding{}, r.Findings...)
	slices.SortStableFunc(r.Findings, func(a, b Finding) int { return weight(a) - weight(b) })
	if more := len(r.Findings) - maxFindings; more > 0 {
		r.Findings = r.Findings[:maxFindings]
		r.add(Notice, place{}, plural(more, "more finding")+" left out.")
	}
	for i := range r.Findings {
		r.Findings[i].Gate = gate.name
	}
	return r
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
