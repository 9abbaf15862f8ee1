//go:build integration

package live_test

import (
	"testing"

	"github.com/redis/go-redis/v9"

	"proofmill/internal/testkit/harness"
	"proofmill/internal/web/live"
)

func TestHintsCrossProcessesAlsoAfterRedisWasLost(t *testing.T) {
	server := harness.Redis(t)
	hub := func() *live.Hub {
		options, err := redis.ParseURL(server.URL)
		harness.Must(t, err)
		client := redis.NewClient(options)
		t.Cleanup(func() { _ = client.Close() })
		return live.New(t.Context(), client)
	}
	worker, intake := hub(), hub()
	crosses := func(runID string) {
		hints, stop := intake.Watch(runID)
		defer stop()
		harness.Until(t, "a hint arrives about "+runID, func() bool {
			worker.Changed(runID)
			return len(hints) > 0
		})
	}
	crosses("before")
	server.Crash()
	server.Start()
	crosses("after")
}
