package workspace

import (
	"bytes"
	"strings"
	"testing"
)

func TestALogKeepsItsEndsInConstantMemory(t *testing.T) {
	for _, l := range []*Log{{}, {Watch: func(line []byte) []byte { return line }}} {
		_, _ = l.Write([]byte("first\n"))
		for _, chunk := range [][]byte{bytes.Repeat([]byte("x"), 1<<15), bytes.Repeat([]byte("line\n"), 1<<13)} {
			for range 500 {
				_, _ = l.Write(chunk)
			}
		}
		_, _ = l.Write([]byte("last"))
		text := l.String()
		if held := cap(l.head) + cap(l.tail) + cap(l.line); held > 1<<20 || !strings.HasPrefix(text, "first\n") || !strings.HasSuffix(text, "last") || !strings.Contains(text, "left out") {
			t.Errorf("holds %d bytes; %.20q … %q", held, text, text[len(text)-20:])
		}
	}
}
