package behaviour

import (
	"proofmill/internal/judge"
)

// Coverage is what "no difference" speaks for.
type Coverage struct {
	Functions   int          `json:"functions"`
	Inputs      int          `json:"inputs"`
	NotCompared []Uncompared `json:"not_compared,omitempty"`
}

// Uncompared is a changed function that was not called on both sides.
type Uncompared struct {
	Function string `json:"function"`
	Path     string `json:"path"`
	Line     int    `json:"line"`
	// Reason is a clause.
	Reason string `json:"reason"`
}

func (c Coverage) String() string {
	return judge.Plural(c.Inputs, "input") + " of " + judge.Plural(c.Functions, "function")
}

func (s *search) coverage(outOfTime bool) (c Coverage) {
	for id, t := range s.targets {
		compared, seen := s.compared(id)
		if compared > 0 {
			c.Functions, c.Inputs = c.Functions+1, c.Inputs+compared
		}
		if reason := s.whyNot(t, id, compared, seen, outOfTime); reason != "" && t.oldIn != nil && (t.changed || t.called && seen && !t.entry) {
			c.NotCompared = append(c.NotCompared, Uncompared{Function: t.title(), Path: t.in.Path, Line: t.in.Line(t.Start), Reason: reason})
		}
	}
	return c
}

func (s *search) whyNot(t *target, id, compared int, seen, outOfTime bool) string {
	switch {
	case s.isNoisy(id):
		return "its results vary from run to run, so only crashes count"
	case compared > 0 || s.ranInside(t):
		return ""
	case t.Obstacle != "":
		return t.Obstacle
	case !t.canBeCalled():
		return "its parameters changed"
	case outOfTime:
		return "the time budget ran out"
	case s.broken && !seen:
		return unbuilt
	case !seen && s.recorded != nil && failedToLoad(s.recorded):
		return "some tests do not build, on the base either, and none of the others calls it"
	case !t.called:
		return "it is not public, and no call of a public function reached it"
	case !seen:
		return "none of the tests nearest to it calls it"
	}
	return "its arguments could not be made alike on both sides"
}
