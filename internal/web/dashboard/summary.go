package dashboard

import (
	"slices"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/judge"
	"proofmill/internal/record/run"
	"proofmill/internal/text/usertext"
	"proofmill/internal/workflow/render"
)

const (
	briefExcerpt = 500
	placesShown  = 6
)

// summary is what a run's page opens on.
type summary struct {
	// Asked is the start of the brief.
	Asked string
	// Cut is set when the brief is longer than Asked.
	Cut  bool
	Plan *envelope.Plan
	// Criteria are the plan's. A criterion that no gate has judged has no status.
	Criteria []judge.Proof
	Gates    render.Standing
	// Look lists the findings on which a reviewer's time is best spent.
	Look []judge.Finding
	// More counts the findings that Look leaves out.
	More int
}

func summarise(r run.Run) summary {
	s := summary{Asked: usertext.Clip(r.Brief.Body, briefExcerpt), Gates: render.View{Run: r}.Standing(r.Round())}
	s.Cut = s.Asked != r.Brief.Body
	verdict := s.Verdict()
	if verdict != nil {
		s.Criteria = slices.Clone(verdict.Criteria)
		s.Look = worthALook(verdict)
		s.More = max(len(s.Look)-placesShown, 0)
		s.Look = s.Look[:len(s.Look)-s.More]
	}
	if plan := r.Plan(); plan != nil {
		s.Plan = &plan.Body
		for _, criterion := range plan.Body.Criteria {
			if !slices.ContainsFunc(s.Criteria, func(p judge.Proof) bool { return p.ID == criterion.ID }) {
				s.Criteria = append(s.Criteria, judge.Proof{Criterion: criterion})
			}
		}
	}
	return s
}

// Verdict is the latest verdict, or nil.
func (s summary) Verdict() *judge.Verdict {
	if s.Gates.Round == nil {
		return nil
	}
	return s.Gates.Verdict
}

// Proved counts the criteria that are proved.
func (s summary) Proved() int { return len(s.Criteria) - len(s.open()) }

func (s summary) open() []judge.Proof {
	return slices.DeleteFunc(slices.Clone(s.Criteria), func(p judge.Proof) bool { return p.Status == judge.Passed })
}

// Passed counts the blocking gates that passed.
func (s summary) Passed() int {
	return len(s.Gates.Blocking) - len(s.Gates.Failed) - len(s.Gates.Unverified) - len(s.Gates.Waived)
}

// TestFiles hold the tests that the criteria rest on.
func (s summary) TestFiles() (paths []string) {
	for _, proof := range s.Criteria {
		for _, test := range proof.Tests {
			if test.Path != "" && !slices.Contains(paths, test.Path) {
				paths = append(paths, test.Path)
			}
		}
	}
	return paths
}

// worthALook puts what refuses the change before what only warns.
func worthALook(verdict *judge.Verdict) []judge.Finding {
	var refusing, warning []judge.Finding
	for _, result := range verdict.Results {
		for _, finding := range result.Findings {
			switch {
			case result.Blocks() && finding.Severity == judge.Failure:
				refusing = append(refusing, finding)
			case finding.Severity != judge.Notice:
				warning = append(warning, finding)
			}
		}
	}
	return append(refusing, warning...)
}
