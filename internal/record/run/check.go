package run

import "slices"

// Check is one command of a formatter, a linter or a type checker that was found on the base.
type Check struct {
	// Name is its gate's.
	Name    string `json:"name"`
	Command string `json:"command"`
	// Formats is set when code runs it after each agent.
	Formats bool `json:"formats,omitempty"`
	// LeftOut says why it cannot run on the base, if it cannot.
	LeftOut string `json:"left_out,omitempty"`
}

// CheckNames lists the gates of the checks that can run.
func (s *Setup) CheckNames() (names []string) {
	for _, check := range s.Checks {
		if check.LeftOut == "" && !slices.Contains(names, check.Name) {
			names = append(names, check.Name)
		}
	}
	return names
}

// RunningChecks lists the checks that can run.
func (s *Setup) RunningChecks() []Check {
	return slices.DeleteFunc(slices.Clone(s.Checks), func(c Check) bool { return c.LeftOut != "" })
}

// LeftOutChecks lists the checks that cannot run on the base.
func (s *Setup) LeftOutChecks() []Check {
	return slices.DeleteFunc(slices.Clone(s.Checks), func(c Check) bool { return c.LeftOut == "" })
}
