package testrun

import (
	"context"
	"runtime"
	"time"
)

// slots is the most runs that one workbench has going at once.
const slots = 16

// awaitCores waits for a run's turn. The whole suite keeps the cores that it used on the base to itself,
// since a test with a time limit would fail if our own experiments starved it.
func (w *Workbench) awaitCores(ctx context.Context, wholeSuite bool) (release func(), err error) {
	needed := int64(1)
	if wholeSuite {
		base, err := w.Baseline(ctx)
		if err != nil {
			return nil, err
		}
		needed = slotsFor(base.Run, runtime.GOMAXPROCS(0))
	}
	return func() { w.slots.Release(needed) }, w.slots.Acquire(ctx, needed)
}

// slotsFor leaves one slot for each run like the suite's that fits on the other cores. With room for several, it holds no run up.
func slotsFor(suite *Run, cores int) int64 {
	const several = 4
	room := time.Duration(cores)*suite.Duration - suite.CPU/2
	if room >= several*suite.CPU {
		return 1
	}
	return slots - int64(max(0, room/suite.CPU))
}
