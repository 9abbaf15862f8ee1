package lab

import (
	"slices"
	"time"

	"proofmill/internal/judge/testrun"
	"proofmill/internal/lang/testcmd"
)

// A mutant may loop for ever, and allocate as it does. These leave room for a busy host, and for a collector that runs late.
const (
	spareTime    = 10 * time.Second
	timeFactor   = 4
	spareMemory  = 256 << 20
	memoryFactor = 2
)

// cost is what some tests took with no mutant. A zero field was not measured.
type cost struct {
	time   time.Duration
	memory int64
}

func (c cost) max(other cost) cost { return cost{max(c.time, other.time), max(c.memory, other.memory)} }

type measured struct {
	selection testcmd.Selection
	cost
}

// costs has a cost for each selection that was measured.
type costs []measured

func (cs costs) index(selection testcmd.Selection) int {
	return slices.IndexFunc(cs, func(m measured) bool { return m.selection.Equal(selection) })
}

func (cs *costs) note(selection testcmd.Selection, c cost) {
	if i := cs.index(selection); i >= 0 {
		(*cs)[i].cost = c.max((*cs)[i].cost)
		return
	}
	*cs = append(*cs, measured{selection, c})
}

// covers reports whether the memory of a selection, or of the whole suite, has been measured.
func (cs costs) covers(selection testcmd.Selection) bool {
	return slices.ContainsFunc(cs, func(m measured) bool { return m.memory > 0 && (m.selection.All() || m.selection.Equal(selection)) })
}

// limitsFor goes by the selection's own control. Without a control it goes by the dearest that was measured,
// since a run with nothing altered may have had nothing to compile.
func (cs costs) limitsFor(selection testcmd.Selection) testrun.Limits {
	var usual cost
	for _, m := range cs {
		usual = usual.max(m.cost)
	}
	if i := cs.index(selection); i >= 0 && cs[i].time > 0 {
		usual = cs[i].cost
	}
	limits := testrun.Limits{Memory: memoryLimit(usual.memory)}
	if usual.time > 0 {
		limits.Time = spareTime + timeFactor*usual.time
	}
	return limits
}

func memoryLimit(usual int64) int64 {
	if usual == 0 {
		return 0
	}
	return spareMemory + memoryFactor*usual
}

// NoteCost notes what a selection took in a run outside the lab, with nothing altered.
func (l *Lab) NoteCost(selection testcmd.Selection, plain *testrun.Run) {
	usual := cost{plain.Duration, plain.PeakMemory}
	// An experiment on more tests is never bounded more tightly than the controls so far, which compiled altered code.
	for _, m := range l.costs {
		usual = usual.max(m.cost)
	}
	l.costs.note(selection, usual)
}
