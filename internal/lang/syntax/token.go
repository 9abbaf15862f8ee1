// Package syntax is what the languages' lexers have in common.
//
// A lexer decides what is a string and what is a comment, so no rule about
// code can be met or dodged by text inside either. Source files are untrusted:
// lexing takes any input, in time and memory that grow only with its length.
package syntax

import (
	"slices"
	"strings"
)

// Kind is the sort of a token.
type Kind uint8

// Regular expressions, characters and the pieces of a template are of the kind String.
const (
	Word Kind = iota
	Number
	String
	Symbol
	Comment
)

// Token is one piece of source. Its Text is never empty.
type Token struct {
	Kind Kind
	// Interrupted marks a piece of a template string that embedded code follows.
	Interrupted bool
	// Resumes marks a piece of a template string that follows embedded code.
	Resumes bool
	Text    string
	Offset  int
	Line    int
}

// End is the offset after the token.
func (t Token) End() int { return t.Offset + len(t.Text) }

// LastLine is the line on which the token ends.
func (t Token) LastLine() int { return t.Line + strings.Count(t.Text, "\n") }

// IsCapitalised reports whether a token is a word that starts with a capital, as a type's name does by convention.
func IsCapitalised(t Token) bool { return t.Kind == Word && 'A' <= t.Text[0] && t.Text[0] <= 'Z' }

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
	return i == 0 || ts[i].Line > ts[i-1].LastLine()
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
