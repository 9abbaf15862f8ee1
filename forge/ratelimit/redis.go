package ratelimit

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	redisTimeout = time.Second
	// redisRest keeps a lost server from costing every call a timeout.
	redisRest = 5 * time.Second
)

// Waits are kept as the lifetimes of keys, so that only the server's clock counts.
var (
	reserve = redis.NewScript(`
local wait = math.max(redis.call('PTTL', KEYS[1]), 0)
local interval = tonumber(ARGV[1])
if interval > 0 then
  wait = math.max(wait, redis.call('PTTL', KEYS[2]))
  if wait <= tonumber(ARGV[2]) then redis.call('SET', KEYS[2], 1, 'PX', wait + interval) end
end
return wait`)
	pause = redis.NewScript(`
if tonumber(ARGV[1]) > math.max(redis.call('PTTL', KEYS[1]), 0) then redis.call('SET', KEYS[1], 1, 'PX', ARGV[1]) end
return 0`)
)

// Redis is a budget shared between processes. While the server is lost, each process keeps its own budget.
type Redis struct {
	client redis.Scripter
	own    Memory
	lostAt atomic.Int64
}

// NewRedis makes no call to the server.
func NewRedis(client redis.Scripter) *Redis { return &Redis{client: client} }

// Reserve implements Budget.
func (r *Redis) Reserve(ctx context.Context, key string, interval time.Duration) time.Duration {
	if wait, ok := r.run(ctx, reserve, key, interval); ok {
		// A server that restarted has forgotten the pauses that this process knows.
		return max(wait, r.own.Reserve(ctx, key, 0))
	}
	return r.own.Reserve(ctx, key, interval)
}

// Pause implements Budget.
func (r *Redis) Pause(ctx context.Context, key string, length time.Duration) {
	r.own.Pause(ctx, key, length)
	r.run(ctx, pause, key, length)
}

func (r *Redis) run(ctx context.Context, script *redis.Script, key string, length time.Duration) (wait time.Duration, ok bool) {
	if time.Since(time.Unix(0, r.lostAt.Load())) < redisRest {
		return 0, false
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), redisTimeout)
	defer cancel()
	prefix := "proofmill:budget:{" + key + "}:"
	millis, err := script.Run(ctx, r.client, []string{prefix + "pause", prefix + "turn"}, length.Milliseconds(), Patience.Milliseconds()).Int64()
	if err != nil {
		r.lostAt.Store(time.Now().UnixNano())
		slog.Warn("Redis is unreachable; this process paces its forge calls alone", "error", err)
	}
	return time.Duration(millis) * time.Millisecond, err == nil
}
