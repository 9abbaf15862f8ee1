package dashboard

import (
	"fmt"
	"html/template"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"proofmill/internal/text/markdown"
)

func helpers() template.FuncMap {
	return template.FuncMap{
		"prose": Prose, "repository": repositoryName, "took": took, "usd": usd, "count": humanize.Comma, "ago": humanize.Time,
		"moment":   time.UnixMilli,
		"exactly":  func(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05 UTC") },
		"short":    func(id string) string { return id[:min(len(id), 10)] },
		"markdown": func(text string) template.HTML { return template.HTML(markdown.HTML(text)) },
		"node":     nodeName,
		"lines":    func(text string) int { return strings.Count(strings.TrimSpace(text), "\n") + 1 },
	}
}

// Prose escapes text, and sets what stands between backticks as code. Nothing else of Markdown applies.
func Prose(text string) template.HTML {
	var out strings.Builder
	parts := strings.Split(template.HTMLEscapeString(text), "`")
	for i, part := range parts {
		switch {
		case i%2 == 0:
			out.WriteString(part)
		case i == len(parts)-1:
			out.WriteString("`" + part)
		case part != "":
			out.WriteString("<code>" + part + "</code>")
		}
	}
	return template.HTML(out.String())
}

// repositoryName shortens a local repository's path to its folder.
func repositoryName(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Base(name)
	}
	return name
}

func nodeName(name string) string { return strings.TrimPrefix(name, "@") }

func took(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%d ms", max(d.Milliseconds(), 0))
	case d < time.Minute:
		return fmt.Sprintf("%.1f s", d.Seconds())
	case d < time.Hour:
		return fmt.Sprintf("%d min %d s", int(d.Minutes()), int(d.Seconds())%60)
	}
	return fmt.Sprintf("%d h %d min", int(d.Hours()), int(d.Minutes())%60)
}

func usd(amount float64) string {
	if amount > 0 && amount < 0.005 {
		return "<$0.01"
	}
	return fmt.Sprintf("$%.2f", amount)
}
