package alter

import (
	"strconv"
	"strings"

	"proofmill/internal/lang/shape"
	"proofmill/internal/lang/syntax"
)

// maxDigits keeps a number within what every language counts exactly.
const maxDigits = 15

func isTruth(token syntax.Token) bool {
	return token.Kind == syntax.Word && (strings.EqualFold(token.Text, "true") || strings.EqualFold(token.Text, "false"))
}

// otherLiteral returns a literal of the same type with another value, or "" for any other token.
func (s *Source) otherLiteral(token syntax.Token, step int) string {
	switch {
	case isTruth(token):
		return s.Opposites[token.Text]
	case token.Kind == syntax.Number && len(token.Text) <= maxDigits:
		whole, fraction, _ := strings.Cut(token.Text, ".")
		number, err := strconv.Atoi(whole)
		if err != nil || strings.Trim(fraction, "0123456789") != "" {
			return ""
		}
		return strconv.Itoa(number+step) + token.Text[len(whole):]
	case token.Kind == syntax.String:
		return s.otherString(token.Text)
	}
	return ""
}

func (s *Source) otherString(text string) string {
	open := strings.IndexAny(text, "\"'`")
	switch {
	case open < 0 || strings.ContainsAny(text[:open], "/}") || !strings.ContainsAny(text[len(text)-1:], "\"'`#") || len(text) < open+2:
		return ""
	case text[open] == '\'' && s.Values != nil:
		// Where types are declared, it is one character.
		if text[open:] == "'X'" {
			return text[:open] + "'Y'"
		}
		return text[:open] + "'X'"
	case strings.HasPrefix(text[open:], strings.Repeat(text[open:open+1], 3)):
		return ""
	}
	return text[:open+1] + "X" + text[open+1:]
}

// literals lists by index those of a span.
func (s *Source) literals(span shape.Span) []int {
	var found []int
	for i := span.Start; i < span.End; i++ {
		if s.otherLiteral(s.Tokens[i], 1) != "" {
			found = append(found, i)
		}
	}
	return found
}

// plainWords build values and compute nothing.
var plainWords = []string{"vec", "Some", "Ok", "int", "string", "float64", "bool", "byte", "null", "None", "nil"}

// isPlain reports whether a span is a value that is written out.
func (s *Source) isPlain(span shape.Span) bool {
	tokens := s.Tokens
	for i := span.Start; i < span.End; i++ {
		key := tokens.IsKind(i, syntax.Word) && tokens.Is(i+1, ":")
		if !key && s.otherLiteral(tokens[i], 1) == "" && !tokens.Is(i, plainWords...) && !tokens.Is(i, "[", "]", "{", "}", "(", ")", ",", ":", "-", "!") {
			return false
		}
	}
	return len(s.literals(span)) > 0
}
