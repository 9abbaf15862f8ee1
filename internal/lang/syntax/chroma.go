package syntax

import (
	"path"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"
	lru "github.com/hashicorp/golang-lru/v2"
)

// The library's lexers backtrack, so a crafted file could keep one busy for hours. Past any of these limits a file is all taken as code.
const (
	maxLexedSize = 256 << 10
	maxLexedLine = 4 << 10
	maxLexTime   = 10 * time.Second
)

// LexFile reads a file of a language that has no lexer here, with the library's lexer for its name. Without one, it knows no strings or comments.
func LexFile(file, text string) Tokens {
	if text == "" || len(text) > maxLexedSize || hasLongLine(text) {
		return Split(text)
	}
	pieces, lexed := piecesOf(lexerFor(path.Base(file)), text)
	if !lexed {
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

var lexersByName, _ = lru.New[string, chroma.Lexer](1024) // it fails only for a size below 1

// lexerFor is cached, since the library tries every lexer's patterns, which takes milliseconds.
func lexerFor(name string) chroma.Lexer {
	lexer, known := lexersByName.Get(name)
	if !known {
		lexer = lexers.Match(name)
		lexersByName.Add(name, lexer)
	}
	return lexer
}

func hasLongLine(text string) bool {
	for line := range strings.Lines(text) {
		if len(line) > maxLexedLine {
			return true
		}
	}
	return false
}

func piecesOf(lexer chroma.Lexer, text string) (pieces []chroma.Token, lexed bool) {
	if lexer == nil {
		return nil, false
	}
	next, err := lexer.Tokenise(&chroma.TokeniseOptions{State: "root"}, text)
	if err != nil {
		return nil, false
	}
	deadline := time.Now().Add(maxLexTime)
	for piece := next(); piece != chroma.EOF; piece = next() {
		if time.Now().After(deadline) {
			return nil, false
		}
		pieces = append(pieces, piece)
	}
	return pieces, true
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
