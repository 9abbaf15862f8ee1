package alter

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/syntax"
)

// maxNumberLength keeps a number within what every language counts exactly.
const maxNumberLength = 15

// decimal takes a number apart into its whole part and the rest.
var decimal = regexp.MustCompile(`^(\d+)((?:\.\d*)?(?:[eE][-+]?\d+)?)$`)

// otherLiteral returns a literal of the same type with another value, or "" if it knows no such literal.
func (s *Source) otherLiteral(literal parsed.Literal, step int) string {
	text := s.Tokens[literal.Token].Text
	switch literal.Kind {
	case parsed.Boolean:
		return s.Opposites[text]
	case parsed.Number:
		return otherNumber(text, step)
	}
	open := strings.IndexAny(text, "\"'`")
	switch {
	case open < 0 || len(text) < open+2:
		return ""
	case literal.Kind == parsed.Character && text[open:] == "'X'":
		return text[:open] + "'Y'"
	case literal.Kind == parsed.Character:
		return text[:open] + "'X'"
	case strings.HasPrefix(text[open:], strings.Repeat(text[open:open+1], 3)):
		return ""
	}
	return text[:open+1] + "X" + text[open+1:]
}

func otherNumber(text string, step int) string {
	parts := decimal.FindStringSubmatch(text)
	if parts == nil || len(text) > maxNumberLength {
		return ""
	}
	whole, _ := strconv.Atoi(parts[1]) // the pattern takes only digits
	return strconv.Itoa(whole+step) + parts[2]
}

// alterableIn lists the literals of a span that can be given another value.
func (s *Source) alterableIn(span parsed.Span) []parsed.Literal {
	var literals []parsed.Literal
	for _, literal := range s.LiteralsIn(span) {
		if s.otherLiteral(literal, 1) != "" {
			literals = append(literals, literal)
		}
	}
	return literals
}

// valueMarks are the symbols with which a list, a map or a negative number is written.
var valueMarks = []string{"[", "]", "{", "}", "(", ")", ",", ":", "-", "!"}

// isPlain reports whether a span is a value that is written out.
func (s *Source) isPlain(span parsed.Span) bool {
	tokens, literals := s.Tokens, s.alterableIn(span)
	for i := span.Start; i < span.End; i++ {
		_, isLiteral := slices.BinarySearchFunc(literals, i, func(l parsed.Literal, token int) int { return l.Token - token })
		isKey := tokens.IsKind(i, syntax.Word) && tokens.Is(i+1, ":")
		if !isLiteral && !isKey && !tokens.Is(i, s.ValueWords...) && !tokens.Is(i, valueMarks...) {
			return false
		}
	}
	return len(literals) > 0
}
