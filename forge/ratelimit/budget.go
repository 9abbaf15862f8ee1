// Package ratelimit paces the calls that share one of a forge's rate limits.
//
// A budget never fails: what it holds may be lost, at the price of meeting the forge's own limit.
package ratelimit

import (
	"context"
	"sync"
	"time"
)

// Patience is the longest that a caller waits. No turn is booked further ahead.
const Patience = 10 * time.Second

// Budget is kept by key, one for each installation.
type Budget interface {
	// Reserve returns the wait before a call. A positive interval books a turn, and holds the
	// next turn back for that long. With an interval of 0, the caller waits only for a pause.
	Reserve(ctx context.Context, key string, interval time.Duration) time.Duration
	// Pause holds back every call. It never shortens a pause.
	Pause(ctx context.Context, key string, length time.Duration)
}

// Memory is the budget of one process. The zero value is ready.
type Memory struct {
	mu    sync.Mutex
	turns map[string]*turns
}

type turns struct{ next, resume time.Time }

func (m *Memory) of(key string) *turns {
	if m.turns == nil {
		m.turns = map[string]*turns{}
	}
	if m.turns[key] == nil {
		m.turns[key] = &turns{}
	}
	return m.turns[key]
}

// Reserve implements Budget.
func (m *Memory) Reserve(_ context.Context, key string, interval time.Duration) time.Duration {
	m.mu.Lock()
	defer m.mu.Unlock()
	now, t := time.Now(), m.of(key)
	wait := max(t.resume.Sub(now), 0)
	if interval > 0 {
		wait = max(wait, t.next.Sub(now))
		if wait <= Patience {
			t.next = now.Add(wait + interval)
		}
	}
	return wait
}

// Pause implements Budget.
func (m *Memory) Pause(_ context.Context, key string, length time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if t, until := m.of(key), time.Now().Add(length); until.After(t.resume) {
		t.resume = until
	}
}
