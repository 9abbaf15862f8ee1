package rust

import (
	"strings"
	"unicode/utf8"

	"proofmill/internal/lang/syntax"
)

// maxHashes is the most that the compiler takes around a raw string.
const maxHashes = 255

// Tokens implements lang.Sources.
func (Language) Tokens(_, text string) syntax.Tokens { return syntax.Scan(text, take) }

func take(s *syntax.Scanner) bool {
	rest := s.Rest()
	start := syntax.WordLength(rest)
	switch prefix, after := rest[:start], rest[start:]; {
	case s.At("//"):
		return s.TakeLine("\n")
	case s.At("/*"):
		return s.Take(syntax.Comment, nestedCommentLength(rest))
	case prefix == "r" || prefix == "br" || prefix == "cr":
		hashes := len(after) - len(strings.TrimLeft(after, "#"))
		raw := hashes <= maxHashes && strings.HasPrefix(after[hashes:], `"`)
		return raw && s.TakeUntil(syntax.String, start+hashes+1, syntax.Closer{Text: `"` + after[:hashes]})
	case prefix != "" && prefix != "b" && prefix != "c":
		return false
	case strings.HasPrefix(after, `"`):
		return s.TakeUntil(syntax.String, start+1, syntax.Closer{Text: `"`, Escapes: true})
	case startsCharacter(after):
		return s.TakeUntil(syntax.String, start+1, syntax.Closer{Text: "'", Escapes: true, OneLine: true})
	}
	return false
}

// startsCharacter tells 'a' from the lifetime 'a.
func startsCharacter(text string) bool {
	inside, quoted := strings.CutPrefix(text, "'")
	first, size := utf8.DecodeRuneInString(inside)
	return quoted && (first == '\\' || strings.HasPrefix(inside[size:], "'"))
}

func nestedCommentLength(text string) int {
	depth := 0
	for i := 0; i+1 < len(text); i++ {
		switch text[i : i+2] {
		case "/*":
			depth, i = depth+1, i+1
		case "*/":
			depth, i = depth-1, i+1
		}
		if depth == 0 {
			return i + 1
		}
	}
	return len(text)
}
