package lang

import (
	"fmt"
	"slices"
)

// Outlook is what runs on a repository will prove, and what they will not and why, a sentence each.
type Outlook struct {
	Will    []string `json:"will_prove"`
	WillNot []string `json:"will_not_prove"`
}

// Outlook goes by the files alone.
func (p *Repository) Outlook() Outlook {
	o := Outlook{Will: []string{}, WillNot: []string{}}
	for _, unit := range p.Projects {
		test := p.Tree.Config.Test
		if unit.Opaque && !unit.NamesTests && test.JUnit == "" && test.TAP == "" {
			o.WillNot = append(o.WillNot, fmt.Sprintf("Single tests of `%s`, unless it prints TAP: its runner is not one that proofmill knows. Name a report under test.junit.", unit.Command()))
		} else {
			o.Will = append(o.Will, fmt.Sprintf("Each test of `%s`: new ones fail before the change and pass after it, and old ones still pass.", unit.Command()))
		}
	}
	if len(p.Projects) == 0 {
		o.WillNot = append(o.WillNot, "That existing behaviour is kept: no tests were found. If there are some, name their command under test.run.")
	}
	for _, dir := range p.Untested {
		why := "it is an example with packages of its own"
		if !p.Tree.Config.Chooses(dir) {
			why = "the config's projects leave it out"
		}
		o.WillNot = append(o.WillNot, fmt.Sprintf("The tests in %s/: %s.", dir, why))
	}
	for _, linter := range p.Linters() {
		if linter.Why != "" {
			o.WillNot = append(o.WillNot, fmt.Sprintf("`%s`: %s.", linter.Typed(), linter.Why))
		} else {
			o.Will = append(o.Will, fmt.Sprintf("No new finding of `%s`, if it runs on the base: the gate %s.", linter.Typed(), linter.Name))
		}
	}
	for _, step := range p.Uncovered() {
		o.WillNot = append(o.WillNot, step+": no gate covers this step of the project's CI.")
	}
	o.WillNot = append(o.WillNot, p.Caveats()...)
	o.Will = slices.Compact(o.Will)
	return o
}
