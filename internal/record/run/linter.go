package run

import (
	"slices"

	"proofmill/internal/judge/gates"
)

// Linter is one command of a linter, a formatter or a type checker that was found on the base.
type Linter struct {
	// Name is the name of the linter's gate.
	Name    string `json:"name"`
	Command string `json:"command"`
	// Formats is set for a formatter, which code runs after each agent.
	Formats bool `json:"formats,omitempty"`
	// LeftOut says why the linter cannot run on the base; empty if it can.
	LeftOut string `json:"left_out,omitempty"`
}

// LinterNames lists the gates of the linters that can run.
func (s *Setup) LinterNames() (names []string) {
	for _, linter := range s.Linters {
		if linter.LeftOut == "" && !slices.Contains(names, linter.Name) {
			names = append(names, linter.Name)
		}
	}
	return names
}

// RunningLinters lists the linters that can run.
func (s *Setup) RunningLinters() []Linter {
	return slices.DeleteFunc(slices.Clone(s.Linters), func(l Linter) bool { return l.LeftOut != "" })
}

// LeftOutLinters lists the linters that cannot run on the base.
func (s *Setup) LeftOutLinters() []Linter {
	return slices.DeleteFunc(slices.Clone(s.Linters), func(l Linter) bool { return l.LeftOut == "" })
}

// AsksOwnGates reports whether the pipeline runs the repository's linters and gates.
func (s *Setup) AsksOwnGates() bool {
	asked := s.Pipeline.GateNames()
	return slices.Contains(asked, gates.Own) || slices.Contains(asked, gates.Own+gates.Blocking)
}
