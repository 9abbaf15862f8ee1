package judge

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"proofmill/internal/judge/testrun"
	"proofmill/internal/text/usertext"
	"proofmill/internal/workspace"
)

const (
	maxFindings = 200
	// MaxMessage is the longest that a finding may be.
	MaxMessage = 4 << 10
)

// Status is what a gate or a proof came to.
type Status string

// The statuses. Unverified means that what is needed is missing on the base
// too, or that only a person can judge.
const (
	Passed     Status = "passed"
	Failed     Status = "failed"
	Unverified Status = "unverified"
)

// Severity is how much a finding weighs.
type Severity string

// The severities, spelled as check annotations spell them.
const (
	Failure Severity = "failure"
	Warning Severity = "warning"
	Notice  Severity = "notice"
)

// Finding is one thing that a gate saw.
type Finding struct {
	Gate     string   `json:"gate" redact:"-"`
	Severity Severity `json:"severity"`
	Path     string   `json:"path,omitempty"` // from the repository root; empty if about the whole change
	Line     int      `json:"line,omitempty"` // counted from 1; 0 if about the whole file
	Message  string   `json:"message"`
	// Diff shows the lines that it is about, in the manner of a patch.
	Diff string `json:"diff,omitempty"`
}

// Text is the message with its diff.
func (f Finding) Text() string { return strings.TrimSpace(f.Message + "\n" + f.Diff) }

// Diff shows one text replaced by another, in the manner of a patch.
func Diff(before, after string) string {
	var diff []string
	for _, side := range [][2]string{{"- ", before}, {"+ ", after}} {
		for line := range strings.Lines(side[1]) {
			diff = append(diff, side[0]+strings.TrimRight(line, "\r\n"))
		}
	}
	return strings.Join(diff, "\n")
}

// Place is where a finding points. The zero value is the whole change.
type Place struct {
	Path string
	Line int
}

// Result is one gate's outcome.
type Result struct {
	Name     string    `json:"name" redact:"-"`
	Status   Status    `json:"status"`
	Advisory bool      `json:"advisory,omitempty"`
	Summary  string    `json:"summary"` // one plain sentence
	Findings []Finding `json:"findings"`
	// Commands are the executions that the result rests on.
	Commands []workspace.Execution `json:"commands,omitempty"`
	// Artifacts are files that the gate stored, such as screenshots.
	Artifacts []Artifact `json:"artifacts,omitempty"`

	// Waiver is set when a person has let the failure pass. The status stays what was seen.
	Waiver *Waiver `json:"waiver,omitempty"`

	// Inherited is set when the gate's command fails, though only as it does on the base.
	Inherited bool `json:"inherited,omitempty"`
	// AllPlaced is set when the findings name every place that fails the gate, so that each can go to whoever may fix it.
	AllPlaced bool `json:"-"`
	// Criteria are moved into the verdict.
	Criteria []Proof `json:"-"`
	// data is moved into the verdict.
	data map[string]any
}

// Waiver is a person's decision to let one failed gate pass.
type Waiver struct {
	By     string    `json:"by" redact:"-"`
	ByID   int64     `json:"by_id,omitempty"`
	Reason string    `json:"reason"`
	At     time.Time `json:"at"`
	// URL is the comment that gave the waiver.
	URL string `json:"url,omitempty" redact:"-"`
}

// Waivers holds waivers by the name of their gate.
type Waivers map[string]Waiver

// Artifact is a stored file.
type Artifact struct {
	Name   string `json:"name"`
	SHA256 string `json:"sha256" redact:"-"`
}

// LeftOut is the result of a gate that has nothing to judge.
func LeftOut(reason string) Result { return Result{Summary: reason} }

// Add adds a finding.
func (r *Result) Add(severity Severity, at Place, message string) {
	r.Findings = append(r.Findings, Finding{Severity: severity, Path: at.Path, Line: at.Line, Message: usertext.Clip(message, MaxMessage)})
}

// Count returns how many findings have a severity.
func (r Result) Count(severity Severity) int {
	count := 0
	for _, finding := range r.Findings {
		if finding.Severity == severity {
			count++
		}
	}
	return count
}

// Conclude fails the result if it has a failure, and otherwise passes it.
func (r Result) Conclude(passed, failed string) Result {
	r.Status, r.Summary = Passed, passed
	if r.Count(Failure) > 0 {
		r.Status, r.Summary = Failed, failed
	}
	return r
}

// Unless makes a result that has not failed unverified, for a reason that is not empty.
func (r Result) Unless(reason string) Result {
	if r.Status != Failed && reason != "" {
		r.Status, r.Summary = Unverified, reason
	}
	return r
}

// Blocks reports whether the result refuses the change.
func (r Result) Blocks() bool { return r.Status == Failed && !r.Advisory && r.Waiver == nil }

// RestsOn records the commands of some runs.
func (r *Result) RestsOn(purpose string, runs ...*testrun.Run) {
	for _, run := range runs {
		for _, command := range run.Commands {
			command.Purpose = purpose
			if !slices.Contains(r.Commands, command) {
				r.Commands = append(r.Commands, command)
			}
		}
	}
}

// Labelled puts a gate's name on a result, and keeps its weightiest findings.
func (r Result) Labelled(gate Gate) Result {
	r.Name, r.Advisory = gate.Name, gate.Advisory || r.Advisory
	weight := func(f Finding) int { return slices.Index([]Severity{Failure, Warning, Notice}, f.Severity) }
	r.Findings = append([]Finding{}, r.Findings...)
	slices.SortStableFunc(r.Findings, func(a, b Finding) int { return weight(a) - weight(b) })
	if more := len(r.Findings) - maxFindings; more > 0 {
		r.Findings = r.Findings[:maxFindings]
		r.Add(Notice, Place{}, Plural(more, "more finding")+" left out.")
	}
	for i := range r.Findings {
		r.Findings[i].Gate = gate.Name
	}
	return r
}

// Plural counts a noun.
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
