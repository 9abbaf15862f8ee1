package testrun

import (
	"context"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sync/semaphore"
)

func TestOnlyAsManyRunsJoinTheSuiteAsItLeavesCoresFor(t *testing.T) {
	allCores := time.Duration(runtime.GOMAXPROCS(0)) * time.Minute
	for cpu, want := range map[time.Duration]int{allCores: 0, allCores * 9 / 10: 0, allCores / 2: 1, allCores / 3: 2, allCores / 10: slots - 1, 0: slots - 1} {
		synctest.Test(t, func(t *testing.T) {
			w := &Workbench{slots: semaphore.NewWeighted(slots), baseline: &Baseline{Run: &Run{CPU: cpu, Duration: time.Minute}}}
			ctx, stop := context.WithTimeout(t.Context(), time.Hour)
			defer stop()
			endSuite, err := w.awaitCores(ctx, true)
			joined := -1 // every other one is a whole suite too
			for ; err == nil; joined++ {
				_, err = w.awaitCores(ctx, joined%2 != 0)
			}
			endSuite()
			if _, err := w.awaitCores(t.Context(), false); joined != want || err != nil {
				t.Errorf("with %s of CPU in a minute, %d runs joined, want %d; %v", cpu, joined, want, err)
			}
		})
	}
}
