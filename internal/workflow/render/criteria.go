package render

import (
	"slices"

	"proofmill/internal/judge"
	"proofmill/internal/record/run"
)

// CriterionRow is a criterion as a plan's table shows it.
type CriterionRow struct {
	judge.Criterion
	// Obstacle says why its proof cannot be had on this base. It is empty if nothing is known to stand in the way.
	Obstacle string
}

// Rows tells a person, before they approve, which criteria will stay unverified.
func (v View) Rows(criteria []judge.Criterion) []CriterionRow {
	rows := make([]CriterionRow, len(criteria))
	for i, criterion := range criteria {
		rows[i].Criterion = criterion
		leftOut := func(linter run.Linter) bool { return judge.GatePrefix+linter.Name == criterion.ProvedBy() }
		switch base := v.Setup.Baseline; {
		case base != nil && !base.PerTest && criterion.NeedsTests():
			rows[i].Obstacle = "the suite gives only an exit status"
		case slices.ContainsFunc(v.Setup.LeftOutLinters(), leftOut) && !slices.ContainsFunc(v.Setup.RunningLinters(), leftOut):
			rows[i].Obstacle = "that linter does not run on the base"
		}
	}
	return rows
}
