package markdown

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"proofmill/internal/text/usertext"
)

var (
	forgeMarkdown = goldmark.New(goldmark.WithExtensions(extension.Table))
	terminalCode  = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`)
	htmlComment   = regexp.MustCompile(`(?s)<!--.*?(-->|$)|<\?.*?(\?>|$)|<!\[CDATA\[.*?(]]>|$)|<![A-Za-z][^>]*>`)
	// Editors and forges draw no more than these few flags from tag characters.
	regionFlag = regexp.MustCompile("^\U000E0067\U000E0062(\U000E0065\U000E006E\U000E0067|\U000E0073\U000E0063\U000E0074|\U000E0077\U000E006C\U000E0073)\U000E007F")
	// unusedLink is a link definition used as a comment, such as [//]: # (text).
	unusedLink = regexp.MustCompile(`(?m)^ {0,3}\[[^\]\n]*\]:[ \t]*(#|<>)[ \t]+["'(].*$`)
)

func parse(source []byte) ast.Node { return forgeMarkdown.Parser().Parse(text.NewReader(source)) }

// Printable removes characters that do not show, or that steer a terminal.
// Joiners, direction marks and variation selectors stay where a script or an
// emoji needs them: singly, beside a character that is not ASCII.
func Printable(s string) string {
	s = terminalCode.ReplaceAllString(usertext.Lines(strings.ToValidUTF8(s, "\uFFFD")), "")
	var out strings.Builder
	var last rune
	skip := 0
	for i, r := range s {
		if i < skip {
			continue
		}
		if last == '\U0001F3F4' {
			if flag := regionFlag.FindString(s[i:]); flag != "" {
				out.WriteString(flag)
				skip, last = i+len(flag), 0
				continue
			}
		}
		if shows(r) || shapes(last, r) {
			out.WriteRune(r)
			last = r
		}
	}
	return out.String()
}

func shows(r rune) bool {
	if r == '\n' || r == '\t' || unicode.Is(unicode.Prepended_Concatenation_Mark, r) {
		return true
	}
	return !unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

func shapes(last, r rune) bool {
	switch {
	case r == '\u200d' && last == '\ufe0f':
		return true
	case r == '\ufe0f' && strings.ContainsRune("#*0123456789", last):
		return true
	case last <= unicode.MaxASCII || !shows(last):
		return false
	case r == '\u200b':
		return unicode.In(last, unicode.Thai, unicode.Khmer, unicode.Myanmar, unicode.Lao)
	}
	return strings.ContainsRune("\u200c\u200d\u200e\u200f\u061c\u180e", r) || unicode.Is(unicode.Variation_Selector, r)
}

// Visible returns the Markdown that a reader can see: without HTML comments
// and invisible characters. A comment inside code does show, and stays.
func Visible(body string) string {
	source := usertext.Lines(body)
	var out strings.Builder
	at := 0
	for _, span := range shownVerbatim([]byte(source)) {
		out.WriteString(withoutComments(source, at, span.Start))
		out.WriteString(source[span.Start:span.Stop])
		at = span.Stop
	}
	out.WriteString(withoutComments(source, at, len(source)))
	return strings.TrimSpace(Printable(out.String()))
}

func withoutComments(source string, from, to int) string {
	return unusedLink.ReplaceAllString(htmlComment.ReplaceAllStringFunc(source[from:to], func(found string) string {
		// In running text, a comment that is never closed shows as it was typed.
		if before := strings.TrimSuffix(source[:to], found); len(before) < to && !strings.HasSuffix(found, ">") && !startsLine(before) {
			return found
		}
		return ""
	}), "")
}

func startsLine(before string) bool {
	line := strings.TrimLeft(before[strings.LastIndexByte(before, '\n')+1:], " \t>-*+.0123456789")
	return line == "" || strings.HasPrefix(line, "<")
}

// shownVerbatim lists the stretches of code, in order.
func shownVerbatim(source []byte) []text.Segment {
	var spans []text.Segment
	_ = ast.Walk(parse(source), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.FencedCodeBlock, *ast.CodeBlock:
			spans = append(spans, node.Lines().Sliced(0, node.Lines().Len())...)
		case *ast.Text:
			if node.Parent().Kind() == ast.KindCodeSpan {
				spans = append(spans, node.Segment)
			}
		}
		return ast.WalkContinue, nil
	})
	slices.SortFunc(spans, func(a, b text.Segment) int { return a.Start - b.Start })
	return spans
}

// Title returns the text of the heading that body starts with, if it does.
func Title(body string) string {
	source := []byte(body)
	if first := parse(source).FirstChild(); first != nil && first.Kind() == ast.KindHeading {
		return oneLine(string(first.Lines().Value(source)))
	}
	return ""
}
