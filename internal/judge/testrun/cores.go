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
	if !wholeSuite {
		return func() { w.slots.Release(1) }, w.slots.Acquire(ctx, 1)
	}
	base, err := w.Baseline(ctx)
	if err != nil {
		return nil, err
	}
	needed := slotsFor(base.Run, runtime.GOMAXPROCS(0))
	if w.suites.Add(1) > 1 && needed < slots {
		needed = 1 // it is one of the runs for which the first leaves room
	}
	if err := w.slots.Acquire(ctx, needed); err != nil {
		w.suites.Add(-1)
		return nil, err
	}
	return func() { w.suites.Add(-1); w.slots.Release(needed) }, nil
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
