package dashboard

import (
	"fmt"
	"slices"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates/merge"
	"proofmill/internal/store"
	"proofmill/internal/workflow/render"
)

const (
	placesShown = 6
	// reportsSearched bounds the search for an earlier attempt's proofs.
	reportsSearched = 10
)

// summary is what a run's page opens on.
type summary struct {
	Plan *envelope.Plan
	// Criteria are the plan's. A criterion that no gate has judged has no status.
	Criteria []judge.Proof
	// Earlier says what the criteria were judged on, if that was before the latest work.
	Earlier string
	Gates   render.Standing
	Judged  *judgement
	// Look lists the findings on which a reviewer's time is best spent.
	Look []judge.Finding
	// More counts the findings that Look leaves out.
	More int
	// Risks are those of the approved plan that nothing has overtaken.
	Risks  []string
	Review *envelope.Review
}

func (d *Dashboard) summarise(v *visit) (s summary, err error) {
	r := v.run
	s = summary{Gates: render.View{Run: r}.Standing(r.Round()), Judged: judgementOf(r, r.Round())}
	s.Risks, _ = r.RisksAndNotes(nil)
	s.Review = render.View{Run: r}.Opinion()
	verdict := s.Verdict()
	if verdict != nil {
		s.Criteria = slices.Clone(verdict.Criteria)
		s.Look = worthALook(verdict)
		s.More = max(len(s.Look)-placesShown, 0)
		s.Look = s.Look[:len(s.Look)-s.More]
	}
	conflicts := slices.ContainsFunc(s.Gates.Failed, func(result judge.Result) bool { return result.Name == merge.Gate.Name })
	moved := verdict == nil && r.Round() != nil && (len(r.Rounds) > 1 || r.Round().Restarts > 0)
	if len(s.Criteria) == 0 && (conflicts || moved) {
		s.Criteria, s.Earlier, err = d.earlierProofs(v)
	}
	if plan := r.Plan(); plan != nil {
		s.Plan = &plan.Body
		for _, criterion := range plan.Body.Criteria {
			if !slices.ContainsFunc(s.Criteria, func(p judge.Proof) bool { return p.ID == criterion.ID }) {
				s.Criteria = append(s.Criteria, judge.Proof{Criterion: criterion})
			}
		}
	}
	return s, err
}

// earlierProofs finds how the criteria last stood. A conflict keeps the gates from judging them again, and disproves none.
func (d *Dashboard) earlierProofs(v *visit) (proofs []judge.Proof, of string, err error) {
	for _, round := range slices.Backward(v.run.Rounds) {
		if round.Head != "" && round.Verdict != nil && len(round.Verdict.Criteria) > 0 {
			return slices.Clone(round.Verdict.Criteria), fmt.Sprintf("commit `%.10s` on the base `%.10s`", round.Head, round.Base), nil
		}
	}
	attempts := v.runView().Reports()
	for _, b := range slices.Backward(attempts[max(len(attempts)-reportsSearched, 0):]) {
		report, err := d.report(v, b.Index)
		if store.IgnoreNotFound(err) != nil {
			return nil, "", err
		}
		if report.Verdict != nil && len(report.Verdict.Criteria) > 0 {
			return report.Verdict.Criteria, fmt.Sprintf("the work as it stood at %s, attempt %d", nodeName(b.Node), b.Attempt), nil
		}
	}
	return nil, "", nil
}

// Verdict is the latest verdict, or nil.
func (s summary) Verdict() *judge.Verdict {
	if s.Gates.Round == nil {
		return nil
	}
	return s.Gates.Verdict
}

// Proved lists the criteria that are proved.
func (s summary) Proved() []judge.Proof {
	return slices.DeleteFunc(slices.Clone(s.Criteria), func(p judge.Proof) bool { return p.Status != judge.Passed })
}

// Open lists the other criteria.
func (s summary) Open() []judge.Proof {
	return slices.DeleteFunc(slices.Clone(s.Criteria), func(p judge.Proof) bool { return p.Status == judge.Passed })
}

// Passed lists the blocking gates that passed.
func (s summary) Passed() []judge.Result {
	return slices.DeleteFunc(slices.Clone(s.Gates.Blocking), func(r judge.Result) bool { return r.Status != judge.Passed })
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
