package syntax

import "strings"

// Scanner is what a language's lexer works with. The lexer finds only strings and comments, and all the rest is code.
//
// The lexers of libraries search again from each error, or backtrack, and so take quadratic time on a crafted file.
type Scanner struct {
	Builder
	text string
	// unclosed has, for each closing delimiter, the offset at which a search for it last gave up.
	unclosed map[string]int
}

// Scan calls take at the start of each token. If take returns false, the token is code.
func Scan(text string, take func(*Scanner) bool) Tokens {
	s := &Scanner{text: text, unclosed: map[string]int{}}
	for s.offset < len(text) {
		if text[s.offset] <= ' ' || !take(s) {
			s.addFirstToken(s.Rest())
		}
	}
	return s.Tokens
}

// Rest is the text that has not been taken yet.
func (s *Scanner) Rest() string { return s.text[s.offset:] }

// At reports whether the rest starts with a text.
func (s *Scanner) At(prefix string) bool { return strings.HasPrefix(s.Rest(), prefix) }

// Take makes a token of the next bytes. It is false if length is zero.
func (s *Scanner) Take(kind Kind, length int) bool {
	s.Add(kind, s.Rest()[:length])
	return length > 0
}

// TakePiece is Take for a piece of a template string.
func (s *Scanner) TakePiece(length int, resumes, interrupted bool) bool {
	if !s.Take(String, length) {
		return false
	}
	piece := &s.Tokens[len(s.Tokens)-1]
	piece.Resumes, piece.Interrupted = resumes, interrupted
	return true
}

// TakeLine takes a comment up to the first of some characters that end a line.
func (s *Scanner) TakeLine(lineEnds string) bool {
	length := strings.IndexAny(s.Rest(), lineEnds)
	if length < 0 {
		length = len(s.Rest())
	}
	return s.Take(Comment, length)
}

// Closer says how a string or a comment ends.
type Closer struct {
	Text string
	// Escapes is set if a backslash hides the character after it.
	Escapes bool
	// OneLine is set if the text must be closed on the line on which it was opened.
	OneLine bool
}

// TakeUntil takes a token whose opening delimiter has some length. It is false if the token is never closed.
func (s *Scanner) TakeUntil(kind Kind, opener int, closer Closer) bool {
	return s.Take(kind, s.Search(closer.Text, func(rest string) (int, bool) {
		i := opener
		for ; i < len(rest); i++ {
			switch {
			case rest[i] == closer.Text[0] && strings.HasPrefix(rest[i:], closer.Text):
				return i + len(closer.Text), true
			case rest[i] == '\\' && closer.Escapes:
				i += EscapeLength(rest[i:]) - 1
			case closer.OneLine && (rest[i] == '\n' || rest[i] == '\r'):
				return i, false
			}
		}
		return i, false
	}))
}

// Search returns the length that find gives for the rest, or zero if it gives up.
// No search of that name starts again in the text that a failed one has covered, which keeps lexing linear.
func (s *Scanner) Search(name string, find func(rest string) (length int, found bool)) int {
	if s.offset < s.unclosed[name] {
		return 0
	}
	length, found := find(s.Rest())
	if !found {
		s.unclosed[name] = s.offset + length
		return 0
	}
	return length
}

// EscapeLength is the length of the backslash that starts a text, with the byte or the line break that it hides.
func EscapeLength(text string) int {
	if strings.HasPrefix(text, "\\\r\n") {
		return 3
	}
	return min(2, len(text))
}
