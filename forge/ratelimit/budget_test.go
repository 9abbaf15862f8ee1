package ratelimit_test

import (
	"testing"
	"testing/synctest"
	"time"

	"proofmill/forge/ratelimit"
)

func TestMemoryPacesWritesAndPausesEverything(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var b ratelimit.Memory
		expect := func(key string, interval, want time.Duration) {
			t.Helper()
			if got := b.Reserve(t.Context(), key, interval); got != want {
				t.Errorf("the wait is %s, want %s", got, want)
			}
		}
		const turn = 6 * time.Second
		expect("a", turn, 0)
		expect("a", turn, turn)
		expect("a", 0, 0)
		expect("b", turn, 0)
		// A caller that will not wait so long books no turn.
		expect("a", turn, 2*turn)
		expect("a", turn, 2*turn)

		b.Pause(t.Context(), "a", time.Minute)
		b.Pause(t.Context(), "a", time.Second)
		expect("a", 0, time.Minute)
		expect("b", 0, 0)
		time.Sleep(time.Minute)
		expect("a", turn, 0)
	})
}
