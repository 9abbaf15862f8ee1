package render

import (
	"slices"
	"strings"

	"proofmill/internal/agent/envelope"
	"proofmill/internal/judge"
	"proofmill/internal/judge/gates/tests"
	"proofmill/internal/record/run"
)

// Standing is a round's verdict, sorted for a reader with two minutes.
type Standing struct {
	*run.Round
	// Open are the criteria that are not proved.
	Open     []judge.Proof
	Blocking []judge.Result
	// Failed lists the blocking gates that failed, and were not waived.
	Failed []judge.Result
	Waived []judge.Result
	// Unverified lists the blocking gates that could not tell.
	Unverified []judge.Result
	// Look lists what the advisory gates found.
	Look []judge.Finding
}

// Standing sorts a round's verdict.
func (View) Standing(round *run.Round) Standing {
	standing := Standing{Round: round}
	if round == nil || round.Verdict == nil {
		return standing
	}
	for _, proof := range round.Verdict.Criteria {
		if proof.Status != judge.Passed {
			standing.Open = append(standing.Open, proof)
		}
	}
	for _, result := range round.Verdict.Results {
		standing.add(result)
	}
	return standing
}

func (s *Standing) add(result judge.Result) {
	if result.Advisory {
		if result.Status != judge.Passed {
			s.Look = append(s.Look, result.Findings...)
		}
		return
	}
	s.Blocking = append(s.Blocking, result)
	switch {
	case result.Waiver != nil:
		s.Waived = append(s.Waived, result)
	case result.Status == judge.Failed:
		s.Failed = append(s.Failed, result)
	case result.Status == judge.Unverified:
		s.Unverified = append(s.Unverified, result)
	}
}

// Untested says that no test ran or none passed, if that is so. A suite that gives only an exit status ran if it passed.
func (s Standing) Untested() string {
	if s.Round == nil || s.Verdict == nil {
		return ""
	}
	suite, _ := s.Verdict.Result(tests.Gate.Name)
	switch counts := tests.Suite.Of(s.Verdict); {
	case counts == nil && (suite.Status == judge.Passed || suite.Status == judge.Failed), counts != nil && counts.Passed > 0:
		return ""
	case counts != nil && counts.Failed > 0, len(tests.Excuses.Of(s.Verdict)) > 0:
		return "no test passed"
	}
	return "no test ran"
}

// Disputed lists what agents said against gates, less the gates that have passed since.
func (s Standing) Disputed() []run.GateDispute {
	if s.Round == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.GateDisputes), func(dispute run.GateDispute) bool {
		return s.Verdict != nil && slices.ContainsFunc(s.Verdict.Results, func(r judge.Result) bool {
			return strings.EqualFold(r.Name, dispute.Gate) && r.Status == judge.Passed
		})
	})
}

// TestPaths lists the test files that the tester wrote for the published commit.
func (v View) TestPaths() (paths []string) {
	for _, entry := range v.Published().TesterFiles {
		if entry.Blob != "" {
			paths = append(paths, entry.Path)
		}
	}
	return paths
}

// Corrections is every published change to a held-out test that had failed.
func (v View) Corrections() (diff string) {
	for _, round := range v.Rounds {
		if round.Head != "" {
			diff += round.Correction
		}
	}
	return diff
}

// Opinion is the latest review of published work.
func (v View) Opinion() *envelope.Review {
	for _, round := range slices.Backward(v.Rounds) {
		if round.Head != "" && round.Opinion != nil {
			return round.Opinion
		}
	}
	return nil
}

// LatestSteps lists the last few steps, oldest first.
func (v View) LatestSteps() []run.Step { return v.Steps[max(0, len(v.Steps)-8):] }
