// Package live tells those who watch a run that it may have changed.
//
// A hint carries only a run's id and may be lost: watchers read the database,
// and also do so on a timer. Giving a hint never blocks.
package live

import (
	"context"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	channel = "proofmill:changed"
	// PollInterval bounds how late a watcher is when no hint reaches it.
	PollInterval = time.Second
)

// Hub passes hints on within a process, and with Redis between processes.
type Hub struct {
	watchers sync.Map // chan struct{} to a run's id
	outgoing chan string
}

// New returns a hub that works until ctx ends. The client may be nil.
func New(ctx context.Context, client *redis.Client) *Hub {
	h := &Hub{}
	if client != nil {
		h.outgoing = make(chan string, 256)
		go h.publish(ctx, client)
		go h.subscribe(ctx, client)
	}
	return h
}

// Changed hints that a run's record or trace grew.
func (h *Hub) Changed(runID string) {
	h.wake(runID)
	select {
	case h.outgoing <- runID:
	default:
	}
}

// Watch returns a channel that receives after each hint about a run.
func (h *Hub) Watch(runID string) (hints <-chan struct{}, stop func()) {
	own := make(chan struct{}, 1)
	h.watchers.Store(own, runID)
	return own, func() { h.watchers.Delete(own) }
}

func (h *Hub) wake(runID string) {
	for watcher, watched := range h.watchers.Range {
		if watched != runID {
			continue
		}
		select {
		case watcher.(chan struct{}) <- struct{}{}:
		default:
		}
	}
}

func (h *Hub) publish(ctx context.Context, client *redis.Client) {
	for {
		select {
		case runID := <-h.outgoing:
			client.Publish(ctx, channel, runID)
		case <-ctx.Done():
			return
		}
	}
}

// subscribe leaves reconnecting to the client.
func (h *Hub) subscribe(ctx context.Context, client *redis.Client) {
	subscription := client.Subscribe(ctx, channel)
	context.AfterFunc(ctx, func() { _ = subscription.Close() })
	for message := range subscription.Channel() {
		h.wake(message.Payload)
	}
}
