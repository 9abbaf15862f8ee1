package markdown

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"

	"proofmill/internal/text/usertext"
)

// enclosing matches the HTML that folds away, quotes or tabulates what follows it.
var enclosing = regexp.MustCompile(`(?i)<(/?)(details|blockquote|pre|code|table|kbd|samp|del|s|strike)[\s>]`)

// Line is a line of ordinary text that stands on its own.
type Line struct {
	Text string
	// Rest is everything below it.
	Rest string
}

// OwnLines lists the lines that a reader sees as the writer's own plain words:
// not quoted, code, listed, tabled, folded away or inside a comment.
func OwnLines(body string) []Line {
	body = usertext.Lines(strings.TrimPrefix(body, "\ufeff"))
	source := []byte(body)
	var lines []Line
	var html enclosure
	for block := parse(source).FirstChild(); block != nil; block = block.NextSibling() {
		switch block := block.(type) {
		case *ast.HTMLBlock:
			html.read(block.Lines().Value(source))
			if block.HasClosure() {
				html.read(block.ClosureLine.Value(source))
			}
		// A signature's "--" turns the line above it into a heading.
		case *ast.Paragraph, *ast.Heading:
			lines = append(lines, html.linesOf(block, source, body)...)
		}
	}
	return lines
}

// enclosure tracks raw HTML that is still open.
type enclosure struct {
	depth     int
	inComment bool
}

func (e *enclosure) read(html []byte) {
	if opened, closed := bytes.LastIndex(html, []byte("<!--")), bytes.LastIndex(html, []byte("-->")); opened != closed {
		e.inComment = opened > closed
	}
	for _, tag := range enclosing.FindAllSubmatch(htmlComment.ReplaceAll(html, nil), -1) {
		if len(tag[1]) == 0 {
			e.depth++
		} else {
			e.depth = max(0, e.depth-1)
		}
	}
}

func (e *enclosure) linesOf(block ast.Node, source []byte, body string) []Line {
	var lines []Line
	for node := block.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.RawHTML:
			e.read(node.Segments.Value(source))
		case *ast.Text:
			start := node.Segment.Start
			before := strings.TrimRight(body[:start], " \t")
			startsLine := before == "" || strings.HasSuffix(before, "\n")
			if startsLine && e.depth == 0 && !e.inComment && node.Segment.Len() > 0 {
				line, rest, _ := strings.Cut(body[start:], "\n")
				lines = append(lines, Line{Text: strings.TrimSpace(line), Rest: rest})
			}
		}
	}
	return lines
}
