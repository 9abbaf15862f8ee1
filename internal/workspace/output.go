package workspace

import (
	"bytes"
	"fmt"
	"strings"
	"sync/atomic"
)

const (
	logHead = 32 << 10
	logTail = 224 << 10
	// maxLine bounds a line that a runner's reader is shown; the rest of it is dropped.
	maxLine = 64 << 10
	// MaxOutput is how much of a command's output is handed to callers.
	MaxOutput = 16 << 10
)

// Log keeps the start and the end of a command's output, in constant memory.
type Log struct {
	head, tail []byte
	total      int64
	// Watch, if set, turns each line into what is kept.
	Watch func(line []byte) []byte
	line  []byte
	// Written, if set, counts the bytes, for a reader on another goroutine.
	Written *atomic.Int64
}

func (l *Log) Write(p []byte) (int, error) {
	if l.Written != nil {
		l.Written.Add(int64(len(p)))
	}
	if l.Watch == nil {
		l.Keep(p)
		return len(p), nil
	}
	for part := range bytes.Lines(p) {
		l.line = append(l.line, part[:min(len(part), maxLine-len(l.line))]...)
		if part[len(part)-1] == '\n' {
			l.Keep(l.Watch(l.line))
			l.line = l.line[:0]
		}
	}
	return len(p), nil
}

// Keep adds output without showing it to Watch.
func (l *Log) Keep(p []byte) {
	l.total += int64(len(p))
	room := min(len(p), logHead-len(l.head))
	l.head, p = append(l.head, p[:room]...), p[room:]
	l.tail = append(l.tail, p[max(0, len(p)-logTail):]...)
	if len(l.tail) > 2*logTail {
		l.tail = append(l.tail[:0], l.tail[len(l.tail)-logTail:]...)
	}
}

// flush hands on a last line that has no end.
func (l *Log) flush() {
	if len(l.line) > 0 {
		l.Keep(l.Watch(l.line))
		l.line = nil
	}
}

func (l *Log) String() string {
	l.flush()
	tail, gap := l.tail[max(0, len(l.tail)-logTail):], ""
	if dropped := l.total - int64(len(l.head)+len(tail)); dropped > 0 {
		gap = fmt.Sprintf("\n[%d bytes left out]\n", dropped)
	}
	return strings.ToValidUTF8(strings.ReplaceAll(string(l.head)+gap+string(tail), "\x00", ""), "\uFFFD")
}
