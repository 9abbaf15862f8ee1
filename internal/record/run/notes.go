package run

import (
	"fmt"
	"slices"
)

// Note is a risk of the plan's or a note of the builder's that people are shown.
type Note struct {
	// ID is such as R1 or N2.
	ID, Text string
}

// StandingNotes lists the risks and the notes that nothing has overtaken, with the latest round's work.
func (p Progress) StandingNotes() (all []Note) {
	risks, notes := p.RisksAndNotes(p.Round())
	for i, text := range risks {
		all = append(all, Note{fmt.Sprint("R", i+1), text})
	}
	for i, text := range notes {
		all = append(all, Note{fmt.Sprint("N", i+1), text})
	}
	return all
}

// RisksAndNotes gathers the approved plan's risks and the builder's notes over the published rounds, and one more round if that is not nil.
func (p Progress) RisksAndNotes(also *Round) (risks, notes []string) {
	if plan := p.Approved(); plan != nil {
		risks = slices.Clone(plan.Body.Risks)
	}
	for _, round := range p.Rounds {
		if round.Head == "" && (also == nil || also.Number != round.Number) {
			continue
		}
		overtaken := func(text string) bool { return slices.Contains(round.Overtaken, text) }
		risks = slices.DeleteFunc(risks, overtaken)
		notes = append(slices.DeleteFunc(notes, func(text string) bool { return overtaken(text) || slices.Contains(round.Notes, text) }), round.Notes...)
	}
	return risks, notes
}
