package node

import (
	"context"
	"sync"
	"time"
	"unicode/utf8"

	"proofmill/internal/store"
	"proofmill/internal/text/redact"
	"proofmill/internal/text/usertext"
)

// The kinds of trace event, beside an agent's.
const (
	EventNode     = "node"
	EventPrompt   = "prompt"
	EventEnvelope = "envelope"
	EventCommand  = "command"
	EventGate     = "gate"
	EventPassed   = "passed"
	EventFailed   = "failed"
)

const (
	traceInterval = 250 * time.Millisecond
	maxEventSize  = 32 << 10
	maxPromptSize = 512 << 10
	// maxTraceSize bounds what one node's agent and commands add to the trace.
	maxTraceSize = 16 << 20
)

// tracer writes a node's events in batches, while it runs.
type tracer struct {
	session *Session
	step    int
	stop    chan struct{}
	stopped chan struct{}

	// writing is held while events go to the store.
	writing sync.Mutex
	mu      sync.Mutex
	pending []store.Event
	size    int
}

func (s *Session) startTrace(ctx context.Context, step int) *tracer {
	t := &tracer{session: s, step: step, stop: make(chan struct{}), stopped: make(chan struct{})}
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

func (t *tracer) add(kind, text string) {
	limit := maxEventSize
	ours := kind == EventPrompt || kind == EventEnvelope || kind == EventPassed || kind == EventFailed
	if ours {
		limit = maxPromptSize
	}
	event := store.Event{Step: t.step, At: time.Now().UnixMilli(), Kind: kind, Text: usertext.Clip(t.session.Redactor.String(text), limit)}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.size > maxTraceSize && !ours {
		return
	}
	t.size += len(event.Text) + 100
	if t.size > maxTraceSize && !ours {
		event.Text = "The trace of this node is full; its later events are not kept."
	}
	t.pending = append(t.pending, event)
	if t.session.Watch != nil {
		t.session.Watch(t.session.lease.Run, event)
	}
}

// flush keeps what it could not write for the next time: a trace must never fail a node.
func (t *tracer) flush(ctx context.Context) {
	t.writing.Lock()
	defer t.writing.Unlock()
	t.mu.Lock()
	batch := t.pending
	t.mu.Unlock()
	if len(batch) == 0 || t.session.Store.Trace(ctx, t.session.lease, batch) != nil {
		return
	}
	t.mu.Lock()
	t.pending = t.pending[len(batch):]
	t.mu.Unlock()
}

// retell redacts again all that the run's trace holds.
func (t *tracer) retell(ctx context.Context) error {
	t.writing.Lock()
	defer t.writing.Unlock()
	t.mu.Lock()
	for i, event := range t.pending {
		t.pending[i].Text = t.session.Redactor.String(event.Text)
	}
	t.mu.Unlock()
	return t.session.Store.Retell(ctx, t.session.lease.Run, t.session.Redactor.String)
}

func (t *tracer) close() {
	close(t.stop)
	<-t.stopped
}

// redacted keeps secrets out of stored logs.
type redacted struct {
	store.Shared
	redactor *redact.Redactor
	// fresh ignores kept results, for a person who asked to run the gates again.
	fresh bool
}

func (r redacted) KeepBlob(ctx context.Context, content []byte) (string, error) {
	if utf8.Valid(content) {
		content = []byte(r.redactor.String(string(content)))
	}
	return r.Shared.KeepBlob(ctx, content)
}

func (r redacted) Result(ctx context.Context, key string) ([]byte, error) {
	if r.fresh {
		return nil, nil
	}
	return r.Shared.Result(ctx, key)
}
