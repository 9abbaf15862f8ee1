package parser

import (
	"strings"

	"proofmill/internal/lang/syntax"
)

const lineEnds = "\n\r\u2028\u2029"

// beforeValue are the words after which a slash starts a regular expression.
var beforeValue = []string{"return", "typeof", "case", "in", "of", "void", "yield", "await", "else", "do"}

type lexer struct {
	// braces has, for each brace that is open, whether it embeds code in a template.
	braces []bool
	// lastCode is the index of the last token that is no comment.
	lastCode int
	// seen counts the tokens that lastCode accounts for.
	seen int
}

// Tokens lexes JavaScript, whose tokens are also TypeScript's. What is no token, as in JSX's text, is taken as code.
func Tokens(text string) syntax.Tokens {
	return syntax.Scan(text, (&lexer{lastCode: -1}).take)
}

func (l *lexer) take(s *syntax.Scanner) bool {
	switch first := s.Rest()[:1]; {
	case s.At("//"), s.At("#!") && len(s.Tokens) == 0:
		return s.TakeLine(lineEnds)
	case s.At("/*"):
		return s.TakeUntil(syntax.Comment, 2, syntax.Closer{Text: "*/"})
	case first == "/" && l.expectsValue(s.Tokens):
		return s.Take(syntax.String, s.Search("/", regexpLength))
	case first == `"` || first == "'":
		return s.TakeUntil(syntax.String, 1, syntax.Closer{Text: first, Escapes: true, OneLine: true})
	case first == "`":
		return l.takeTemplate(s, false)
	case first == "{":
		l.braces = append(l.braces, false)
	case first == "}" && len(l.braces) > 0:
		embeds := l.braces[len(l.braces)-1]
		l.braces = l.braces[:len(l.braces)-1]
		return embeds && l.takeTemplate(s, true)
	}
	return false
}

// takeTemplate takes a piece of a template string, up to its end or to the next embedded code.
func (l *lexer) takeTemplate(s *syntax.Scanner, resumes bool) bool {
	length := s.Search("`", func(rest string) (int, bool) {
		for i := 1; i < len(rest); i++ {
			switch {
			case rest[i] == '\\':
				i++
			case rest[i] == '`':
				return i + 1, true
			case strings.HasPrefix(rest[i:], "${"):
				return i + 2, true
			}
		}
		return len(rest), false
	})
	interrupted := strings.HasSuffix(s.Rest()[:length], "${")
	if interrupted {
		l.braces = append(l.braces, true)
	}
	return s.TakePiece(length, resumes, interrupted)
}

func regexpLength(text string) (length int, closed bool) {
	inClass := false
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\n', '\r':
			return i, false
		case '\\':
			i++
		case '[', ']':
			inClass = text[i] == '['
		case '/':
			if !inClass {
				return i + 1 + syntax.WordLength(text[i+1:]), true
			}
		}
	}
	return len(text), false
}

func (l *lexer) expectsValue(tokens syntax.Tokens) bool {
	for ; l.seen < len(tokens); l.seen++ {
		if tokens[l.seen].Kind != syntax.Comment {
			l.lastCode = l.seen
		}
	}
	switch last := l.lastCode; {
	case last < 0:
		return true
	case tokens[last].Kind == syntax.Symbol:
		// After < it closes a tag.
		return !tokens.Is(last, ")", "]", "}", "<", "++", "--")
	case tokens[last].Kind == syntax.String:
		return tokens[last].Interrupted
	default:
		return tokens.Is(last, beforeValue...)
	}
}
