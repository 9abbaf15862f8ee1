package junit

import (
	"proofmill/internal/lang/syntax"
	"strings"
)

// blocks guesses the extent of statements from brackets and indentation, for a language that has no parser here.
type blocks struct {
	tokens syntax.Tokens
	// lines are the lines on which a token starts.
	lines []line
	// lineOf is the index in lines for each token.
	lineOf []int
}

type line struct {
	// first is the line's first token.
	first int
	// decorated is the first token of the decorators above the line, or else first.
	decorated int
	// indent is the first token's column.
	indent int
	// depth counts the brackets that are open before the line.
	depth int
	// end is the index of the line after the block that starts here.
	end int
}

// newBlocks indexes a file. The tokens must hold no comments.
func newBlocks(text string, tokens syntax.Tokens) *blocks {
	b := &blocks{tokens: tokens, lineOf: make([]int, len(tokens))}
	depth := 0
	// previous has the last line at each depth.
	previous := map[int]line{}
	for i, token := range tokens {
		if tokens.StartsLine(i) {
			start := strings.LastIndexByte(text[:token.Offset], '\n') + 1
			indent := len(strings.TrimPrefix(text[start:token.Offset], "\uFEFF"))
			next := line{first: i, decorated: i, indent: indent, depth: depth}
			if above, exists := previous[depth]; exists && tokens.Is(above.first, "@", "#") {
				next.decorated = above.decorated
			}
			previous[depth] = next
			delete(previous, depth+1)
			b.lines = append(b.lines, next)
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

func (b *blocks) continues(first, next line) bool {
	return next.depth > first.depth || next.depth == first.depth && (next.indent > first.indent || b.tokens.Is(next.first, "{", "where"))
}

// at returns the tokens of the block that starts on a token's line, with the decorators or attributes above it.
func (b *blocks) at(token int) syntax.Tokens {
	own, end := b.lines[b.lineOf[token]], len(b.tokens)
	if own.end < len(b.lines) {
		end = b.lines[own.end].first
	}
	return b.tokens[own.decorated:end]
}
