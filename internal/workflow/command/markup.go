package command

import (
	"regexp"
	"strings"

	"proofmill/internal/text/markdown"
	"proofmill/internal/text/usertext"
)

// maxPastedLines tells a pasted command from a text that talks about commands.
const maxPastedLines = 3

var (
	// leadingMarkup matches the markup that comes along when a command is copied from a comment or from the manual.
	leadingMarkup = regexp.MustCompile(`^\s*(?:[-*+•]\s+|\d+[.)]\s+)?[*_\x60"“]*`)
	fence         = regexp.MustCompile(`(?m)^\s*(?:\x60{3,}|~{3,})\w*\s*$`)
)

// inMarkup finds a command that would count but for the markup around it.
func inMarkup(body string) []Command {
	lines := strings.FieldsFunc(fence.ReplaceAllString(Words(body), ""), func(r rune) bool { return r == '\n' })
	if len(lines) > maxPastedLines {
		return nil
	}
	for _, line := range lines {
		lead := leadingMarkup.FindString(line)
		// With no markup of its own, only a whole comment in a code block is taken for a paste.
		if strings.TrimSpace(lead) == "" && len(lines) > 1 {
			continue
		}
		meant, _, _ := strings.Cut(line[len(lead):], "`")
		meant = strings.TrimRight(meant, `*_"”. `)
		if found, ok := parseLine(markdown.Line{Text: meant}); ok {
			return []Command{{Name: NearMiss, Text: usertext.Clip(meant, 200), Bare: found.Bare, InMarkup: true}}
		}
	}
	return nil
}
