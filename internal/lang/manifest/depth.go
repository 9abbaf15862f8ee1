package manifest

import (
	"strings"

	"proofmill/internal/lang/syntax"
)

// maxDepth bounds nesting. The library for TOML has no bound, and takes a kilobyte of stack for each level.
const maxDepth = 1000

// isTooDeep counts the open brackets of some TOML, with the dots of the keys that lead into them.
func isTooDeep(content []byte) bool {
	tokens := syntax.Scan(string(content), takeTOML)
	// outer has the depth outside each open bracket.
	outer, depth := []int{-1}, 0
	for i := range tokens {
		if tokens.Is(i, ",") || tokens.StartsLine(i) {
			depth = outer[len(outer)-1] + 1
		}
		switch nesting := tokens.Nesting(i); {
		case nesting > 0:
			outer, depth = append(outer, depth), depth+1
		case nesting < 0 && len(outer) > 1:
			outer, depth = outer[:len(outer)-1], outer[len(outer)-1]
		case tokens[i].Kind == syntax.Symbol || tokens[i].Kind == syntax.Number:
			depth += strings.Count(tokens[i].Text, ".")
		}
		if depth > maxDepth {
			return true
		}
	}
	return false
}

func takeTOML(s *syntax.Scanner) bool {
	quote := s.Rest()[:1]
	if quote == "#" {
		return s.TakeLine("\n")
	}
	if quote != `"` && quote != "'" {
		return false
	}
	closer := syntax.Closer{Text: strings.Repeat(quote, 3), Escapes: quote == `"`}
	if !s.At(closer.Text) {
		closer.Text, closer.OneLine = quote, true
	}
	if !s.TakeUntil(syntax.String, len(closer.Text), closer) {
		return false
	}
	// A long string's own quotes may stand just before its closing three.
	for !closer.OneLine && s.At(quote) {
		s.Take(syntax.String, 1)
	}
	return true
}
