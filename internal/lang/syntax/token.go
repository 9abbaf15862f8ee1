// Package syntax is what the languages' lexers have in common.
//
// A library's lexer decides what is a string and what is a comment, so no
// rule about code can be met or dodged by text inside either.
package syntax

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Kind is the sort of a token.
type Kind int

// The kinds.
const (
	Word Kind = iota
	Number
	String
	Symbol
	Comment
)

// Token is one piece of source. Its Text is never empty.
type Token struct {
	Kind   Kind
	Text   string
	Offset int
	Line   int
}

// End is the offset after the token.
func (t Token) End() int { return t.Offset + len(t.Text) }

var escapes = strings.NewReplacer(`\'`, `'`, `\"`, `"`, "\\`", "`", `\\`, `\`)

// Value is a string's text without its quotes.
func (t Token) Value() string {
	open := strings.IndexAny(t.Text, "\"'`")
	if t.Kind != String || open < 0 || open+2 > len(t.Text) {
		return t.Text
	}
	return escapes.Replace(t.Text[open+1 : len(t.Text)-1])
}

// Tokens are a file's tokens in order, without its white space.
type Tokens []Token

// Code returns the tokens that are not comments.
func (ts Tokens) Code() Tokens {
	return slices.DeleteFunc(slices.Clone(ts), func(t Token) bool { return t.Kind == Comment })
}

// Is reports whether the token at an index, which may be out of range, is a word or symbol with one of some texts.
func (ts Tokens) Is(i int, texts ...string) bool {
	return i >= 0 && i < len(ts) && ts[i].Kind != String && slices.Contains(texts, ts[i].Text)
}

// IsKind is Is for a kind.
func (ts Tokens) IsKind(i int, kind Kind) bool { return i >= 0 && i < len(ts) && ts[i].Kind == kind }

// StartsLine reports whether a token is the first on its line.
func (ts Tokens) StartsLine(i int) bool {
	return i == 0 || ts[i].Line > ts[i-1].Line+strings.Count(ts[i-1].Text, "\n")
}

// maxLine bounds the tokens that stand for a line, since a minified file is one line.
const maxLine = 100

// LineOf returns the tokens on the line of one of them, whatever the spaces between them.
func (ts Tokens) LineOf(i int) string {
	first, end := i, i+1
	for first > i-maxLine && !ts.StartsLine(first) {
		first--
	}
	for end < min(len(ts), i+maxLine) && !ts.StartsLine(end) {
		end++
	}
	return ts[first:end].String()
}

// String joins the tokens with spaces.
func (ts Tokens) String() string {
	texts := make([]string, len(ts))
	for i, t := range ts {
		texts[i] = t.Text
	}
	return strings.Join(texts, " ")
}

// Nesting is 1 for an opening bracket, -1 for a closing one, and otherwise 0.
func (ts Tokens) Nesting(i int) int {
	switch {
	case ts.Is(i, "(", "[", "{"):
		return 1
	case ts.Is(i, ")", "]", "}"):
		return -1
	}
	return 0
}

// Next returns the index of the first of some texts, from an index on and outside brackets that open there, or -1.
func (ts Tokens) Next(from int, texts ...string) int {
	depth := 0
	for i := from; i < len(ts) && depth >= 0; i++ {
		if depth == 0 && ts.Is(i, texts...) {
			return i
		}
		depth += ts.Nesting(i)
	}
	return -1
}

// Builder collects a lexer's output, which must cover the text without a gap.
type Builder struct {
	Tokens Tokens
	offset int
	lines  int
}

// Add takes a string or a comment whole.
func (b *Builder) Add(kind Kind, text string) {
	if text != "" {
		b.Tokens = append(b.Tokens, Token{Kind: kind, Text: text, Offset: b.offset, Line: b.lines + 1})
	}
	b.skip(text)
}

func (b *Builder) skip(text string) {
	b.offset += len(text)
	b.lines += strings.Count(text, "\n")
}

// symbols are those of more than one character, longest first.
var symbols = strings.Fields("=== !== ... <<= >>= == != <= >= && || += -= *= /= => -> :: := ++ -- ** << >> ?. ??")

// AddCode takes text that holds no string or comment.
func (b *Builder) AddCode(text string) {
	for text != "" {
		first, size := utf8.DecodeRuneInString(text)
		switch {
		case unicode.IsSpace(first) || first == '\uFEFF':
			b.skip(text[:size])
		case IsNotWordPart(first):
			if i := slices.IndexFunc(symbols, func(symbol string) bool { return strings.HasPrefix(text, symbol) }); i >= 0 {
				size = len(symbols[i])
			}
			b.Add(Symbol, text[:size])
		case unicode.IsDigit(first):
			size = lengthUntil(text, func(r rune) bool { return r != '.' && IsNotWordPart(r) })
			b.Add(Number, text[:size])
		default:
			size = lengthUntil(text, IsNotWordPart)
			b.Add(Word, text[:size])
		}
		text = text[size:]
	}
}

func lengthUntil(text string, ends func(rune) bool) int {
	if end := strings.IndexFunc(text, ends); end >= 0 {
		return end
	}
	return len(text)
}

// IsNotWordPart reports whether a character ends a name.
func IsNotWordPart(r rune) bool {
	return r != '_' && r != '$' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
}

// Split cuts any text into words, numbers and symbols.
func Split(text string) Tokens {
	var b Builder
	b.AddCode(text)
	return b.Tokens
}
