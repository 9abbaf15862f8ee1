package testcmd

import (
	"slices"

	"proofmill/internal/lang/testresult"
)

// Selection is some of a suite. The zero value selects no tests. A runner may run more than was selected.
type Selection struct {
	// Whole selects every test.
	Whole bool
	Files []string
	// Names narrows the files to some tests, where the runner can.
	Names []string
}

// Everything selects the whole suite.
func Everything() Selection { return Selection{Whole: true} }

// All reports whether the selection is the whole suite.
func (s Selection) All() bool { return s.Whole }

// None reports whether no test is selected.
func (s Selection) None() bool { return !s.Whole && len(s.Files) == 0 }

// OrEverything is for a caller that must see some tests run, and could not tell which.
func (s Selection) OrEverything() Selection {
	if s.None() {
		return Everything()
	}
	return s
}

// Equal reports whether two selections are written alike.
func (s Selection) Equal(other Selection) bool {
	return s.Whole == other.Whole && slices.Equal(s.Files, other.Files) && slices.Equal(s.Names, other.Names)
}

// Wider returns the next larger selection: whole files, and then the whole suite.
func (s Selection) Wider() Selection {
	if s.Names != nil && !s.None() {
		return Selection{Files: s.Files}
	}
	return Everything()
}

// SelectionOf selects some tests that have run before. That takes the whole suite if a test's file is not known.
func SelectionOf(tests []testresult.Test) Selection {
	var selection Selection
	for _, test := range tests {
		if test.File == "" {
			return Everything()
		}
		selection.Files = append(selection.Files, test.File)
		selection.Names = append(selection.Names, test.Name())
	}
	slices.Sort(selection.Files)
	selection.Files = slices.Compact(selection.Files)
	return selection
}
