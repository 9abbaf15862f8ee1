package excuse

import (
	"slices"

	"proofmill/internal/judge/suite"
	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/testresult"
)

// maxCompared bounds the base's failures that one failure is compared with.
const maxCompared = 50

// excuseFollowed excuses the base's failures that the change has moved, renamed or renumbered. Each excuses one at most.
func (j *judgement) excuseFollowed(head *testrun.Run) {
	failures := head.Failures()
	if len(failures) == 0 {
		return
	}
	shifted, used := j.shifted(head), map[string]bool{}
	gone := testresult.Filter(j.OnBase.Failures(), func(old testresult.Test) bool {
		_, stays := head.Get(old)
		return !stays
	})
	for _, test := range failures {
		candidates := slices.Concat(j.rewritten(head, test, gone[:min(len(gone), maxCompared)]), shifted[suite.ShapeOf(test)])
		for _, old := range candidates[:min(len(candidates), maxCompared)] {
			if old.Status == testresult.Failed && !used[old.ID()] && j.sameWay(old, test) {
				j.excuses[test.ID()], used[old.ID()] = FailsOnBase, true
				break
			}
		}
	}
}

// rewritten lists the base's tests that a test may be, but for its place and for the names that it uses.
func (j *judgement) rewritten(head *testrun.Run, test testresult.Test, gone []testresult.Test) []testresult.Test {
	candidates := j.Formers(test)
	if len(candidates) == 0 && j.Touches(test.File) {
		candidates = gone
	}
	return testresult.Filter(candidates, func(old testresult.Test) bool {
		if _, stays := head.Get(old); stays && old.ID() != test.ID() || old.Kind != test.Kind || !j.Touches(old.File) {
			return false
		}
		_, renamed := j.Renames(old, test)
		return renamed || j.WrittenAlike(old, test)
	})
}

// shifted groups the base's failures whose names hold an address, or a place in a list that has grown or shrunk.
func (j *judgement) shifted(head *testrun.Run) map[suite.Shape][]testresult.Test {
	differs := map[suite.Shape]bool{}
	for _, pair := range [][2]*testrun.Run{{head, j.OnBase}, {j.OnBase, head}} {
		for _, test := range pair[0].Tests {
			if _, both := pair[1].Get(test); !both {
				differs[suite.ShapeOf(test)] = true
			}
		}
	}
	shifted := map[suite.Shape][]testresult.Test{}
	for _, old := range j.OnBase.Failures() {
		now, _ := head.Get(old)
		stays := now.Status == testresult.Failed && j.sameWay(old, now)
		if shape := suite.ShapeOf(old); differs[shape] && !stays && old.Real() && j.MayBeRenumbered(old) {
			shifted[shape] = append(shifted[shape], old)
		}
	}
	return shifted
}
