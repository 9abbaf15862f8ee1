package agent

import (
	"bytes"
	"context"
	"strings"
	"sync"

	"proofmill/internal/text/redact"
)

const (
	maxLine     = 16 << 20
	maxText     = 16 << 10
	keptLogs    = 4 << 10
	maxRefusals = 100
)

// trace orders a turn's events, which come from its output and from the proxy, and holds it to its budget.
type trace struct {
	call     Call
	redactor *redact.Redactor
	stop     context.CancelCauseFunc
	dryRun   bool

	mu       sync.Mutex
	room     int64
	spent    Usage
	logs     string
	refusals int
	unpriced string
}

// clean redacts before it cuts, or half a secret could be left.
func (t *trace) clean(text string) string {
	text = t.redactor.String(text)
	if len(text) > maxText {
		text = text[:maxText] + " …"
	}
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "\uFFFD")
}

func (t *trace) add(kind, text string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	text = t.clean(text)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.room -= int64(len(text))
	if t.room < 0 {
		t.stop(&LimitError{What: "output"})
		return
	}
	switch kind {
	case EventLog:
		t.logs += text + "\n"
		t.logs = t.logs[max(len(t.logs)-keptLogs, 0):]
	case EventRefused:
		t.refusals++
		if t.refusals > maxRefusals {
			return
		}
	}
	t.emit(Event{Kind: kind, Text: text})
}

func (t *trace) emit(event Event) {
	if t.call.Trace != nil {
		t.call.Trace(event)
	}
}

func (t *trace) log(line string) { t.add(EventLog, line) }

func (t *trace) lastLogs() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSpace(strings.ToValidUTF8(t.logs, ""))
}

func (t *trace) usage() Usage {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.spent
}

// Admit is asked before a model call, not after, so that an answer already paid for is not thrown away.
func (t *trace) Admit(model string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch limit := t.call.Limit; {
	case t.dryRun:
		return &askedFor{model: model}
	case limit.Tokens != 0 && t.spent.Tokens >= limit.Tokens:
		return &LimitError{What: "tokens"}
	case limit.USD != 0 && t.spent.USD >= limit.USD:
		return &LimitError{What: "money", Unpriced: t.unpriced}
	}
	return nil
}

// Unpriced warns once in a turn.
func (t *trace) Unpriced(model string) {
	text := t.clean(unpriced(model))
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.unpriced == "" {
		t.unpriced = text
		t.emit(Event{Kind: EventWarning, Text: text})
	}
}

func (t *trace) Spent(usage Usage) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.spent = t.spent.Add(usage)
	t.emit(Event{Kind: EventUsage, Usage: usage})
}

func (t *trace) Refused(what string) { t.add(EventRefused, what) }

func (t *trace) Failed(err error) { t.stop(err) }

// lineWriter hands on whole lines, cut at maxLine.
type lineWriter struct {
	each func(string)
	line []byte
}

func (w *lineWriter) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		w.line = append(w.line, part[:min(len(part), maxLine-len(w.line))]...)
		if part[len(part)-1] == '\n' {
			w.flush()
		}
	}
	return len(p), nil
}

func (w *lineWriter) flush() {
	if len(w.line) > 0 {
		w.each(strings.TrimRight(string(w.line), "\r\n"))
		w.line = w.line[:0]
	}
}
