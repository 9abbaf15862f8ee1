package java

import "proofmill/internal/lang/syntax"

// Tokens implements lang.Sources.
func (Language) Tokens(_, text string) syntax.Tokens { return syntax.Scan(text, take) }

func take(s *syntax.Scanner) bool {
	switch {
	case s.At("//"):
		return s.TakeLine("\n\r")
	case s.At("/*"):
		return s.TakeUntil(syntax.Comment, 2, syntax.Closer{Text: "*/"})
	case s.At(`"""`):
		return s.TakeUntil(syntax.String, 3, syntax.Closer{Text: `"""`, Escapes: true})
	case s.At(`"`), s.At("'"):
		return s.TakeUntil(syntax.String, 1, syntax.Closer{Text: s.Rest()[:1], Escapes: true, OneLine: true})
	}
	return false
}
