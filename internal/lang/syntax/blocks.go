package syntax

import (
	"slices"
	"strings"
)

// Blocks finds the extent of statements by brackets and indentation, which serves every language.
type Blocks struct {
	text   string
	tokens Tokens
	// lines are those on which a token starts.
	lines []line
	// lineOf is the index in lines for each token.
	lineOf []int
}

type line struct {
	// first is its first token, and start the offset at which the line starts.
	first, start int
	// indent is that token's column, and depth the brackets that are open before it.
	indent, depth int
	// end is the index of the line after the block that starts here.
	end int
}

// Block is a statement, with the decorators or attributes above it.
type Block struct {
	// Text is in whole lines.
	Text string
	// Tokens start at the statement's own first line.
	Tokens Tokens
	// End is the index of the token after it.
	End int
	// Lines counts from that line to its last.
	Lines int
}

// NewBlocks indexes a file. The tokens must hold no comments.
func NewBlocks(text string, tokens Tokens) *Blocks {
	b := &Blocks{text: text, tokens: tokens, lineOf: make([]int, len(tokens))}
	depth := 0
	for i, token := range tokens {
		if tokens.StartsLine(i) {
			start := strings.LastIndexByte(text[:token.Offset], '\n') + 1
			indent := len(strings.TrimPrefix(text[start:token.Offset], "\uFEFF"))
			b.lines = append(b.lines, line{first: i, start: start, indent: indent, depth: depth})
		}
		b.lineOf[i] = len(b.lines) - 1
		depth += tokens.Nesting(i)
	}
	var open []int
	for next := range b.lines {
		for len(open) > 0 && !b.continues(b.lines[open[len(open)-1]], b.lines[next]) {
			b.lines[open[len(open)-1]].end = next
			open = open[:len(open)-1]
		}
		open = append(open, next)
	}
	for _, i := range open {
		b.lines[i].end = len(b.lines)
	}
	return b
}

func (b *Blocks) continues(first, next line) bool {
	return next.depth > first.depth || next.depth == first.depth && (next.indent > first.indent || b.tokens.Is(next.first, "{", "where"))
}

// Indent is the column at which a token's line starts.
func (b *Blocks) Indent(token int) int { return b.lines[b.lineOf[token]].indent }

// At returns the block that starts on a token's line.
func (b *Blocks) At(token int) Block {
	at := b.lineOf[token]
	first, end := b.lines[at], len(b.tokens)
	if first.end < len(b.lines) {
		end = b.lines[first.end].first
	}
	last := b.tokens[end-1]
	stop := len(b.text)
	if n := strings.IndexByte(b.text[last.End():], '\n'); n >= 0 {
		stop = last.End() + n + 1
	}
	return Block{
		Text:   b.text[b.decorated(at):stop],
		Tokens: b.tokens[first.first:end],
		End:    end,
		Lines:  last.Line + strings.Count(last.Text, "\n") - b.tokens[first.first].Line + 1,
	}
}

// decorated returns the offset of the first decorator above a line, or else of the line.
func (b *Blocks) decorated(at int) int {
	own := b.lines[at]
	start := own.start
	for _, above := range slices.Backward(b.lines[:at]) {
		if above.depth > own.depth {
			continue
		}
		if above.depth < own.depth || !b.tokens.Is(above.first, "@", "#") {
			break
		}
		start = above.start
	}
	return start
}
