//go:build integration

package ratelimit_test

import (
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"proofmill/forge/ratelimit"
	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/testenv"
)

func TestRedisIsSharedAndMayBeLost(t *testing.T) {
	ctx, socket := t.Context(), filepath.Join(harness.Dir(t), "redis")
	server := exec.CommandContext(ctx, testenv.Need(t, "redis-server"), "--port", "0", "--unixsocket", socket, "--save", "")
	harness.Must(t, server.Start())
	client := redis.NewClient(&redis.Options{Network: "unix", Addr: socket})
	defer client.Close()
	harness.Until(t, "Redis answers", func() bool { return client.Ping(ctx).Err() == nil })

	one, other := ratelimit.NewRedis(client), ratelimit.NewRedis(client)
	one.Pause(ctx, "paused", time.Hour)
	if other.Reserve(ctx, "paused", 0) < time.Minute {
		t.Error("a pause is not shared")
	}
	if one.Reserve(ctx, "paced", time.Hour) != 0 || other.Reserve(ctx, "paced", time.Hour) < time.Minute || other.Reserve(ctx, "paced", 0) != 0 {
		t.Error("turns are not shared, or hold up reads")
	}

	harness.Must(t, server.Process.Kill())
	_ = server.Wait()
	if one.Reserve(ctx, "paused", 0) < time.Minute {
		t.Error("a process forgot its own pause")
	}
	if one.Reserve(ctx, "alone", time.Hour) != 0 || one.Reserve(ctx, "alone", time.Hour) < time.Minute {
		t.Error("a process does not pace itself")
	}
}
