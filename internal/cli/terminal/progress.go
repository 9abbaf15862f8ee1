// Package terminal talks to the person at the command line.
//
// Whatever an agent or a repository wrote is printed without the characters that steer a terminal.
package terminal

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"text/tabwriter"
	"time"

	"golang.org/x/term"

	"proofmill/internal/agent"
	"proofmill/internal/store"
	"proofmill/internal/text/markdown"
	"proofmill/internal/workflow/journal"
	"proofmill/internal/workflow/render"
)

// Is reports whether a file is a terminal.
func Is(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// Line makes any text one harmless line.
func Line(text string) string { return strings.Join(strings.Fields(markdown.Printable(text)), " ") }

// Table prints rows in aligned columns.
func Table(to io.Writer, rows [][]string) error {
	table := tabwriter.NewWriter(to, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = Line(cell)
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	return table.Flush()
}

// Progress prints a line for each node and gate. On a terminal, a last line shows what is happening now.
// A terminal that cannot redraw gets that line anew every few seconds.
type Progress struct {
	to         *os.File
	live, dumb bool

	mu       sync.Mutex
	node     string
	started  time.Time
	activity string
	redraw   *time.Timer
	reminder *time.Timer
}

// NewProgress prints to a file.
func NewProgress(to *os.File) *Progress {
	dumb := os.Getenv("TERM") == "dumb"
	return &Progress{to: to, live: Is(to) && !dumb, dumb: Is(to) && dumb}
}

// Begin shows work that is no node of a run, until Rest.
func (p *Progress) Begin(what string) {
	p.Show("", store.Event{Kind: journal.EventNode, Text: what, At: time.Now().UnixMilli()})
}

// Trace shows the command that such work has started.
func (p *Progress) Trace(kind, text string) {
	p.Show("", store.Event{Kind: journal.EventCommand, Text: kind + ": " + text})
}

// Show takes a trace event.
func (p *Progress) Show(_ string, event store.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	at, text := time.UnixMilli(event.At), Line(event.Text)
	switch event.Kind {
	case journal.EventNode:
		p.node, p.started, p.activity = strings.TrimPrefix(text, "@"), at, ""
	case journal.EventPassed, journal.EventFailed:
		mark := map[string]string{journal.EventPassed: "✓", journal.EventFailed: "✗"}[event.Kind]
		p.print(strings.TrimSpace(fmt.Sprintf("%s %-10s %7s  %s", mark, p.node, render.Span(at.Sub(p.started)), text)))
		p.node = ""
	case journal.EventGate, agent.EventRefused, agent.EventWarning:
		p.print("    " + text)
	case agent.EventTool, agent.EventText, journal.EventCommand:
		p.activity = text
	}
	p.draw()
}

// ShowSteps is Show for a reader who gets the gates' results in a report afterwards.
func (p *Progress) ShowSteps(id string, event store.Event) {
	if event.Kind != journal.EventGate {
		p.Show(id, event)
	}
}

// ShowActivity prints no line that stays.
func (p *Progress) ShowActivity(id string, event store.Event) {
	if event.Kind == journal.EventNode || event.Kind == journal.EventCommand {
		p.Show(id, event)
	}
}

func (p *Progress) print(line string) {
	p.erase()
	fmt.Fprintln(p.to, line)
}

func (p *Progress) erase() {
	if p.redraw != nil {
		p.redraw.Stop()
		p.redraw = nil
		fmt.Fprint(p.to, "\r\x1b[K")
	}
}

func (p *Progress) draw() {
	p.erase()
	if p.dumb && p.node != "" && p.reminder == nil {
		p.reminder = time.AfterFunc(remindEvery, p.remind)
	}
	if !p.live || p.node == "" {
		return
	}
	fmt.Fprint(p.to, p.status())
	p.redraw = time.AfterFunc(time.Second/4, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.draw()
	})
}

const remindEvery = 8 * time.Second

func (p *Progress) remind() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.reminder = nil
	if p.node != "" {
		p.print(p.status())
		p.draw()
	}
}

func (p *Progress) status() string {
	width, _, _ := term.GetSize(int(p.to.Fd()))
	line := []rune(fmt.Sprintf("… %-10s %7s  %s", p.node, render.Span(time.Since(p.started)), p.activity))
	return string(line[:min(len(line), max(cmp.Or(width, 80)-10, 30))])
}

// Rest clears the last line, so that something else can be printed.
func (p *Progress) Rest() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.node = ""
	p.erase()
}
