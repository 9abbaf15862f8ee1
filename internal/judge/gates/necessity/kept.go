package necessity

import (
	"slices"
	"strings"
)

// keepCaught takes over the earlier commit's result for a mutant that was caught there, if its function and
// the tests are as they were, and a test still runs its line.
func (s *search) keepCaught() {
	if !s.KeepsTests() || Lines.Of(&s.Earlier.Verdict) == nil || !s.own.Holds {
		return
	}
	earlier := Lines.Of(&s.Earlier.Verdict).Mutants
	s.mutants = slices.DeleteFunc(s.mutants, func(m *mutant) bool {
		same := slices.DeleteFunc(slices.Clone(earlier), func(was Mutant) bool { return !was.IsSame(m.Mutant) })
		uncaught := func(was Mutant) bool { return was.Outcome != Caught }
		if len(same) == 0 || slices.ContainsFunc(same, uncaught) || !s.isUnchanged(m) || !s.own.Reaches(m.file.Source, m.statement) {
			return false
		}
		m.Outcome, m.Kept = Caught, true
		s.lines.Mutants = append(s.lines.Mutants, m.Mutant)
		s.creditAsBefore(same[0].place(), m.place())
		return true
	})
}

func (s *search) isUnchanged(m *mutant) bool {
	for _, change := range s.Earlier.Changes {
		if change.Path == m.Path {
			return m.function != "" && strings.Contains(s.Text(change.Old), m.function)
		}
	}
	return true
}

func (s *search) creditAsBefore(was, now string) {
	for i, proof := range s.result.Criteria {
		for _, earlier := range s.Earlier.Verdict.Criteria {
			if earlier.ID == proof.ID && slices.Contains(earlier.Code, was) && !slices.Contains(proof.Code, now) {
				s.result.Criteria[i].Code = append(proof.Code, now)
			}
		}
	}
}
