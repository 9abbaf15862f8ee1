package terminal

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"
	"sync"

	"proofmill/internal/text/markdown"
)

// Asker reads a person's answers, and gives way to Ctrl-C.
type Asker struct {
	to    io.Writer
	lines func() <-chan string
}

// NewAsker reads nothing until it has a question.
func NewAsker(from io.Reader, to io.Writer) *Asker {
	return &Asker{to: to, lines: sync.OnceValue(func() <-chan string {
		lines := make(chan string)
		go func() {
			defer close(lines)
			for scanner := bufio.NewScanner(from); scanner.Scan(); {
				lines <- strings.TrimSpace(markdown.Printable(scanner.Text()))
			}
		}()
		return lines
	})}
}

// Ask returns one line; ok is false at the end of input.
func (a *Asker) Ask(ctx context.Context, question string) (answer string, ok bool) {
	fmt.Fprint(a.to, question+" ")
	select {
	case answer, ok = <-a.lines():
	case <-ctx.Done():
	}
	return answer, ok
}

// List returns lines up to an empty one.
func (a *Asker) List(ctx context.Context, question string) (answers []string) {
	for prompt := question + "\n-"; ; prompt = "-" {
		answer, _ := a.Ask(ctx, prompt)
		if answer == "" {
			return answers
		}
		answers = append(answers, answer)
	}
}
