// Package tap reads the Test Anything Protocol, up to version 14.
//
// A line that it does not know is passed over, as the protocol asks, so the
// report may be mixed with other output. Only a plan shows that a run was whole.
package tap

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"proofmill/internal/lang/testresult"
)

const (
	// indent is how far each level of subtests stands in.
	indent = 4
	// maxDepth bounds the levels that a line's indentation can open.
	maxDepth = 32
)

// Point is one result: a test, or a single assertion.
type Point struct {
	Name string
	// Status is Skipped for one that is marked SKIP or TODO, however it ended.
	Status testresult.Status
	// Subtest is set when it has a report of its own, whose results are Children.
	Subtest  bool
	Children []*Point
	// detail is the YAML or the comments that follow a failure.
	detail []string
}

// Stream is the report so far. The zero value is empty.
type Stream struct {
	// levels are the results that wait for their parent's, by depth; nil where none has begun.
	levels [maxDepth + 1][]*Point
	last   *Point
	// margin is the indentation of the YAML that is being read, or 0.
	margin  int
	planned int
	hasPlan bool
	bailed  string
}

var (
	result    = regexp.MustCompile(`^(not )?ok(?:\s+\d+\b)?(?:\s+(?:-(?:\s+|$))?(.*))?$`)
	plan      = regexp.MustCompile(`^1\.\.(\d{1,9})(?:\s*#.*)?$`)
	directive = regexp.MustCompile(`(?i)(?:^|\s)#\s*(skip|todo|time=).*$`)
	unescape  = strings.NewReplacer(`\#`, "#", `\\`, `\`)
)

// Parse reads a whole report.
func Parse(text string) *Stream {
	s := &Stream{}
	for line := range strings.Lines(text) {
		s.Line(line)
	}
	return s
}

// Line takes the next line of output.
func (s *Stream) Line(line string) {
	line = strings.TrimRight(testresult.Plain(strings.TrimPrefix(line, "\uFEFF")), " \t\r\n")
	text := strings.TrimLeft(line, " ")
	margin := len(line) - len(text)
	if text == "" || s.takeDetail(text, margin) || margin%indent != 0 || margin/indent >= maxDepth {
		return
	}
	depth := margin / indent
	if m := result.FindStringSubmatch(text); m != nil {
		s.add(depth, pointOf(m[2], m[1] == ""))
	} else if m := plan.FindStringSubmatch(text); m != nil {
		s.plan(depth, m[1])
	} else if text == "}" && len(s.levels[depth]) > 0 {
		s.adopt(depth, s.levels[depth][len(s.levels[depth])-1])
	} else if strings.HasPrefix(text, "Bail out!") {
		s.bailed = text
	}
}

// takeDetail reports whether a line belongs to the result before it.
func (s *Stream) takeDetail(text string, margin int) bool {
	if margin < s.margin {
		s.margin = 0
	}
	switch {
	case s.last == nil:
		return false
	case s.margin == 0 && text == "---" && margin > 0:
		s.margin = margin
	case s.margin == margin && text == "...":
		s.margin, s.last = 0, nil
	case s.margin > 0:
		s.last.note(strings.Repeat(" ", margin-s.margin) + text)
	case strings.HasPrefix(text, "# Subtest"):
		s.last = nil
	case strings.HasPrefix(text, "#"):
		s.last.note(strings.TrimSpace(text[1:]))
	default:
		return false
	}
	return true
}

func pointOf(description string, ok bool) *Point {
	p := &Point{Status: testresult.Failed}
	if ok {
		p.Status = testresult.Passed
	}
	description = strings.TrimSuffix(description, " {")
	if m := directive.FindStringSubmatch(description); m != nil {
		description = strings.TrimSuffix(description, m[0])
		// The protocol excuses a failure that is marked TODO, but not one that is marked SKIP.
		if word := strings.ToLower(m[1]); word == "todo" || word == "skip" && ok {
			p.Status = testresult.Skipped
		}
	}
	p.Name = unescape.Replace(strings.TrimSpace(description))
	return p
}

func (s *Stream) add(depth int, p *Point) {
	s.adopt(depth, p)
	s.levels[depth] = append(s.levels[depth], p)
	s.last = p
}

func (s *Stream) adopt(depth int, p *Point) {
	if children := s.levels[depth+1]; children != nil {
		p.Subtest, p.Children = true, children
	}
	clear(s.levels[depth+1:])
}

func (s *Stream) plan(depth int, count string) {
	s.last = nil
	if s.levels[depth] == nil {
		s.levels[depth] = []*Point{}
	}
	if depth == 0 {
		planned, _ := strconv.Atoi(count) // the pattern allows only digits
		s.planned, s.hasPlan = s.planned+planned, true
	}
}

// Points returns the outermost results.
func (s *Stream) Points() []*Point { return s.levels[0] }

// HasPlan tells a report from output that only happens to hold the word "ok".
func (s *Stream) HasPlan() bool { return s.hasPlan }

// Incomplete says why the report is not a whole one, or is empty.
func (s *Stream) Incomplete() string {
	switch {
	case s.bailed != "":
		return fmt.Sprintf("the runner gave up with %q", s.bailed)
	case !s.hasPlan:
		return "its TAP report has no plan"
	case len(s.Points()) < s.planned:
		return fmt.Sprintf("it planned %d tests and reported %d", s.planned, len(s.Points()))
	}
	return ""
}
