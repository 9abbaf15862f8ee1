// Package render fills in the templates that people and agents read.
//
// Words that came from a person, an agent or a repository reach a forge only
// through the functions of package markdown, so they stay text.
package render

import (
	"fmt"
	"reflect"
	"strings"
	"sync"
	"text/template"
	"time"

	"proofmill/internal/text/markdown"
	"proofmill/internal/text/usertext"
	"proofmill/templates"
)

// MaxBody is the largest text that is sent to a forge, in bytes.
const MaxBody = 65000

// measure says how much of each text and list is shown.
type measure struct{ text, items int }

var uncut = measure{1 << 20, 1000}

// measures are tried in turn until a body fits.
var measures = []measure{{16 << 10, 200}, {1000, 20}, {200, 8}, {60, 3}}

// style is how outside text is made fit for its reader.
type style struct {
	inline, cell, prose, code, codeCell func(string) string
	block                               func(language, text string) string
}

var (
	forForge = style{markdown.Inline, markdown.InlineCell, markdown.Prose, markdown.Code, markdown.Cell, markdown.Block}
	// forReading is for terminals and agents, where nothing is a link or a mention.
	forReading = style{oneLine, oneLine, markdown.Printable, quoted, quoted, markdown.Block}
)

func oneLine(text string) string { return strings.Join(strings.Fields(markdown.Printable(text)), " ") }

func quoted(text string) string { return "`" + oneLine(text) + "`" }

func functions(s style, m measure) template.FuncMap {
	clipped := func(show func(string) string) func(any) string {
		return func(text any) string { return show(usertext.Clip(fmt.Sprint(text), m.text)) }
	}
	return template.FuncMap{
		"inline": clipped(s.inline), "cell": clipped(s.cell), "prose": clipped(s.prose), "codeCell": clipped(s.codeCell),
		"code":   s.code, // never cut, since scope is shown with it
		"fenced": func(language, text string) string { return s.block(language, usertext.Tail(text, 4*m.text)) },
		"uncut":  s.block, // for commands that a person approves
		"first":  first, "trim": strings.TrimSpace,
		"few":    func(list any) any { return first(m.items, list) },
		"more":   func(list any) int { return max(0, reflect.ValueOf(list).Len()-m.items) },
		"cut":    func() bool { return m.text < measures[0].text },
		"brief":  func(text string) string { return usertext.Clip(text, 60) },
		"short":  func(id string) string { return id[:min(len(id), 12)] },
		"plural": plural, "dollars": Dollars, "count": Count, "span": Span,
		"number":    func(text string) bool { return strings.Trim(text, "0123456789") == "" },
		"firstLine": func(text string) string { return splitLine(text)[0] },
		"below":     func(text string) string { return splitLine(text)[1] },
		"add":       func(a, b int) int { return a + b }, "plain": markdown.Plain, "line": oneLine, "excerpt": excerpt,
	}
}

func first(n int, list any) any {
	value := reflect.ValueOf(list)
	return value.Slice(0, min(value.Len(), n)).Interface()
}

// splitLine separates a message from the tool's output that follows it, whose lines must stay lines.
func splitLine(text string) [2]string {
	first, rest, _ := strings.Cut(strings.TrimSpace(usertext.Lines(text)), "\n")
	return [2]string{first, strings.Trim(rest, "\n")}
}

// excerpt is the first lines of a text, indented for a terminal.
func excerpt(text string) string {
	const most = 12
	lines := strings.Split(markdown.Printable(text), "\n")
	if len(lines) > most {
		lines = append(lines[:most], "…")
	}
	return strings.Join(lines, "\n      ")
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Dollars writes an amount of money.
func Dollars(amount float64) string { return fmt.Sprintf("$%.2f", amount) }

// Count writes a large number briefly.
func Count(n int64) string {
	switch {
	case n >= 1e6:
		return fmt.Sprintf("%.1fM", float64(n)/1e6)
	case n >= 1e4:
		return fmt.Sprintf("%dk", n/1e3)
	}
	return fmt.Sprint(n)
}

// Span writes a duration in its largest useful unit.
func Span(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d >= 2*day:
		return plural(int(d/day), "day")
	case d >= 2*time.Hour:
		return plural(int(d.Hours()), "hour")
	case d >= 2*time.Minute:
		return fmt.Sprintf("%d min", int(d.Minutes()))
	case d >= 10*time.Second:
		return fmt.Sprintf("%d s", int(d.Seconds()))
	}
	return fmt.Sprintf("%.1f s", d.Seconds())
}

func parseOnce(pattern string) func() (*template.Template, error) {
	return sync.OnceValues(func() (*template.Template, error) {
		return template.New("").Funcs(functions(forReading, uncut)).ParseFS(templates.Files, pattern)
	})
}

var (
	comments = parseOnce("comments/*.tmpl")
	prompts  = parseOnce("prompts/*.tmpl")
	scaffold = parseOnce("scaffold/*.tmpl")
)

// Scaffold writes a file that a person starts from, or a shell's completion.
func Scaffold(name string, data any) (string, error) { return whole(scaffold, name, data) }

func whole(set func() (*template.Template, error), name string, data any) (string, error) {
	parsed, err := set()
	if err != nil {
		return "", err
	}
	return execute(parsed, name, data)
}

func execute(set *template.Template, name string, data any) (string, error) {
	var out strings.Builder
	err := set.ExecuteTemplate(&out, name, data)
	return strings.TrimSpace(out.String()), err
}

// fit shortens a comment until a forge takes it.
func fit(name string, data any) (text string, err error) {
	parsed, err := comments()
	if err != nil {
		return "", err
	}
	const roomForMarker = 200
	for _, m := range measures {
		set, err := parsed.Clone()
		if err != nil {
			return "", err
		}
		text, err = execute(set.Funcs(functions(forForge, m)), name, data)
		if err != nil || len(text) <= MaxBody-roomForMarker {
			return text, err
		}
	}
	return usertext.Clip(text, MaxBody-roomForMarker), nil
}
