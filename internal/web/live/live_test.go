package live_test

import (
	"testing"

	"proofmill/internal/web/live"
)

func TestAHintReachesOnlyThoseWhoWatchItsRunAndNeverBlocks(t *testing.T) {
	hub := live.New(t.Context(), nil)
	watching, _ := hub.Watch("a")
	other, _ := hub.Watch("b")
	gone, stop := hub.Watch("a")
	stop()
	for range 1000 {
		hub.Changed("a")
	}
	if len(watching) != 1 || len(other) != 0 || len(gone) != 0 {
		t.Errorf("the hints are %d, %d and %d; want 1, 0 and 0", len(watching), len(other), len(gone))
	}
}
