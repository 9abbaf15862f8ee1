package syntax

import (
	"path"
	"unicode/utf8"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"
)

// Lex reads text with the library's lexer for a language.
func Lex(language, text string) Tokens { return lex(lexers.Get(language), text) }

// LexFile chooses the lexer by a file's name. Without one, it knows no strings or comments.
func LexFile(file, text string) Tokens {
	if text == "" {
		return nil // choosing takes milliseconds, and one side of every new file is empty
	}
	return lex(lexers.Match(path.Base(file)), text)
}

func lex(lexer chroma.Lexer, text string) Tokens {
	if lexer == nil {
		return Split(text)
	}
	pieces, err := chroma.Tokenise(lexer, &chroma.TokeniseOptions{State: "root"}, text)
	if err != nil {
		return Split(text)
	}
	var b Builder
	for start := 0; len(pieces) > 0; {
		// The lexer gives a string in many pieces.
		kind := kindOf(pieces[0].Type)
		end := start
		for len(pieces) > 0 && kindOf(pieces[0].Type) == kind {
			end = advance(text, end, pieces[0].Value)
			pieces = pieces[1:]
		}
		b.addPiece(kind, text[start:end])
		start = end
	}
	return b.Tokens
}

// advance counts characters, because the lexer replaces bytes that are not UTF-8.
func advance(text string, offset int, piece string) int {
	for range piece {
		_, size := utf8.DecodeRuneInString(text[offset:])
		offset += size
	}
	return offset
}

func (b *Builder) addPiece(kind Kind, text string) {
	if kind == Symbol {
		b.AddCode(text)
		return
	}
	b.Add(kind, text)
}

func kindOf(t chroma.TokenType) Kind {
	switch {
	case t.InSubCategory(chroma.CommentPreproc):
		return Symbol
	case t.InCategory(chroma.Comment), t == chroma.LiteralStringDoc:
		return Comment
	case t.InSubCategory(chroma.LiteralString):
		return String
	}
	return Symbol
}
