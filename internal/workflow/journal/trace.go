package journal

import (
	"context"
	"sync"
	"time"

	"proofmill/internal/store"
	"proofmill/internal/text/usertext"
)

const (
	traceInterval = 250 * time.Millisecond
	maxEventSize  = 32 << 10
	maxPromptSize = 512 << 10
	// maxTraceSize bounds what one node's agent and commands add to the trace.
	maxTraceSize = 16 << 20
)

// trace writes a node's events in batches, while it runs.
type trace struct {
	store   *store.Store
	lease   store.Lease
	step    int
	stop    chan struct{}
	stopped chan struct{}

	// writing is held while events go to the store.
	writing sync.Mutex
	mu      sync.Mutex
	pending []store.Event
	size    int
}

func startTrace(ctx context.Context, db *store.Store, lease store.Lease, step int) *trace {
	t := &trace{store: db, lease: lease, step: step, stop: make(chan struct{}), stopped: make(chan struct{})}
	go func() {
		defer close(t.stopped)
		tick := time.NewTicker(traceInterval)
		defer tick.Stop()
		for open := true; open; {
			select {
			case <-tick.C:
			case _, open = <-t.stop:
			}
			t.flush(ctx)
		}
	}()
	return t
}

func (t *trace) add(kind, text string, watch func(runID string, event store.Event)) {
	limit := maxEventSize
	essential := kind == EventPrompt || kind == EventEnvelope || kind == EventPassed || kind == EventFailed
	if essential {
		limit = maxPromptSize
	}
	event := store.Event{Step: t.step, At: time.Now().UnixMilli(), Kind: kind, Text: usertext.Clip(text, limit)}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.size > maxTraceSize && !essential {
		return
	}
	t.size += len(event.Text) + 100
	if t.size > maxTraceSize && !essential {
		event.Text = "The trace of this node is full; its later events are not kept."
	}
	t.pending = append(t.pending, event)
	if watch != nil {
		watch(t.lease.Run, event)
	}
}

// flush keeps what it could not write for the next time: a trace must never fail a node.
func (t *trace) flush(ctx context.Context) {
	t.writing.Lock()
	defer t.writing.Unlock()
	t.mu.Lock()
	batch := t.pending
	t.mu.Unlock()
	if len(batch) == 0 || t.store.Traces.Add(ctx, t.lease, batch) != nil {
		return
	}
	t.mu.Lock()
	t.pending = t.pending[len(batch):]
	t.mu.Unlock()
}

// redactAgain rewrites all that the run's trace holds.
func (t *trace) redactAgain(ctx context.Context, redact func(string) string) error {
	t.writing.Lock()
	defer t.writing.Unlock()
	t.mu.Lock()
	for i, event := range t.pending {
		t.pending[i].Text = redact(event.Text)
	}
	t.mu.Unlock()
	return t.store.Traces.Rewrite(ctx, t.lease.Run, redact)
}

func (t *trace) close() {
	close(t.stop)
	<-t.stopped
}
