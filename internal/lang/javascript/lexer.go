package javascript

import (
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"

	"proofmill/internal/lang/syntax"
)

// beforeValue are the words after which a slash starts a regular expression.
var beforeValue = []string{"return", "typeof", "case", "in", "of", "void", "yield", "await", "else", "do"}

// Tokens implements lang.Sources. TypeScript has JavaScript's tokens; what is no token, as in JSX's text, is taken as code.
func (Language) Tokens(_, text string) syntax.Tokens {
	var b syntax.Builder
	source := []byte(text + "\x00") // with room for its end mark, the lexer need not copy it each time
	for offset := 0; offset < len(text); {
		offset += lexUntilError(&b, source[offset:len(text)])
		if offset < len(text) {
			b.AddCode(text[offset : offset+1])
			offset++
		}
	}
	return b.Tokens
}

// lexUntilError returns how many bytes it took.
func lexUntilError(b *syntax.Builder, source []byte) int {
	lexer := js.NewLexer(parse.NewInputBytes(source))
	taken := 0
	for {
		kind, piece := lexer.Next()
		if (kind == js.DivToken || kind == js.DivEqToken) && expectsValue(b.Tokens) {
			kind, piece = lexer.RegExp()
		}
		switch kind {
		case js.ErrorToken:
			return taken
		case js.CommentToken, js.CommentLineTerminatorToken:
			b.Add(syntax.Comment, string(piece))
		case js.StringToken, js.RegExpToken, js.TemplateToken, js.TemplateStartToken, js.TemplateMiddleToken, js.TemplateEndToken:
			b.Add(syntax.String, string(piece))
		default:
			b.AddCode(string(piece))
		}
		taken += len(piece)
	}
}

func expectsValue(tokens syntax.Tokens) bool {
	last := len(tokens) - 1
	for tokens.IsKind(last, syntax.Comment) {
		last--
	}
	switch {
	case last < 0:
		return true
	case tokens[last].Kind == syntax.Symbol:
		// After < it closes a tag.
		return !tokens.Is(last, ")", "]", "}", "<", "++", "--")
	case tokens[last].Kind == syntax.String:
		return strings.HasSuffix(tokens[last].Text, "${")
	}
	return tokens.Is(last, beforeValue...)
}
