package python

import (
	"slices"
	"strings"

	"proofmill/internal/lang/syntax"
)

var stringPrefixes = []string{"", "r", "u", "b", "br", "rb", "f", "fr", "rf", "t", "tr", "rt"}

// field is a part of an f-string that holds code.
type field struct {
	// quote ends the string.
	quote string
	// brackets counts the brackets that are open in the code.
	brackets int
}

type lexer struct{ fields []field }

// Tokens implements lang.Sources.
func (Language) Tokens(_, text string) syntax.Tokens { return syntax.Scan(text, (&lexer{}).take) }

func (l *lexer) take(s *syntax.Scanner) bool {
	if s.At("#") {
		return s.TakeLine("\n\r")
	}
	if len(l.fields) > 0 && l.endsField(s) {
		quote := l.fields[len(l.fields)-1].quote
		l.fields = l.fields[:len(l.fields)-1]
		return l.takeFormatted(s, 1, quote, true)
	}
	rest := s.Rest()
	start := syntax.WordLength(rest)
	if start == len(rest) || rest[start] != '"' && rest[start] != '\'' {
		return false
	}
	prefix, quote := strings.ToLower(rest[:start]), rest[start:start+1]
	if long := strings.Repeat(quote, 3); strings.HasPrefix(rest[start:], long) {
		quote = long
	}
	switch {
	case !slices.Contains(stringPrefixes, prefix):
		return false
	case strings.ContainsAny(prefix, "ft"):
		return l.takeFormatted(s, start+len(quote), quote, false)
	}
	return s.TakeUntil(syntax.String, start+len(quote), syntax.Closer{Text: quote, Escapes: true, OneLine: len(quote) == 1})
}

// endsField follows the brackets of the innermost field, and reports whether its code ends here.
func (l *lexer) endsField(s *syntax.Scanner) bool {
	open := &l.fields[len(l.fields)-1].brackets
	switch first := s.Rest()[:1]; {
	case *open == 0 && (first == "}" || first == ":" || first == "!" && !s.At("!=")):
		return true
	case strings.Contains("([{", first):
		*open++
	case strings.Contains(")]}", first):
		*open = max(*open-1, 0)
	}
	return false
}

// takeFormatted takes a piece of an f-string, from an offset in the rest up to the string's end or its next field.
func (l *lexer) takeFormatted(s *syntax.Scanner, from int, quote string, resumes bool) bool {
	length := s.Search("f"+quote, func(rest string) (int, bool) {
		for i := from; i < len(rest); i++ {
			switch here := rest[i:]; {
			case strings.HasPrefix(here, quote):
				return i + len(quote), true
			case strings.HasPrefix(here, "{{"):
				i++
			case here[0] == '{':
				return i + 1, true
			case here[0] == '\\' && !strings.HasPrefix(here, `\{`):
				i += syntax.EscapeLength(here) - 1
			case here[0] == '\n' && len(quote) == 1:
				return i, false
			}
		}
		return len(rest), false
	})
	interrupted := strings.HasSuffix(s.Rest()[:length], "{")
	if interrupted {
		l.fields = append(l.fields, field{quote: quote})
	}
	return s.TakePiece(length, resumes, interrupted)
}
