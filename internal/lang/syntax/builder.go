package syntax

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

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

// symbols lists the symbols of more than one character, longest first.
var symbols = strings.Fields("=== !== ... ..= <<= >>= == != <= >= && || += -= *= /= => -> :: := ++ -- ** << >> ?. ?? .. //")

// AddCode takes text that holds no string or comment.
func (b *Builder) AddCode(text string) {
	for text != "" {
		text = text[b.addFirstToken(text):]
	}
}

// addFirstToken takes the word, number, symbol or space that starts some code, and returns its length.
func (b *Builder) addFirstToken(text string) int {
	first, size := utf8.DecodeRuneInString(text)
	switch {
	case unicode.IsSpace(first) || first == '\uFEFF':
		b.skip(text[:size])
	case IsNotWordPart(first):
		if i := slices.IndexFunc(symbols, func(symbol string) bool { return symbol[0] == text[0] && strings.HasPrefix(text, symbol) }); i >= 0 {
			size = len(symbols[i])
		}
		b.Add(Symbol, text[:size])
	case unicode.IsDigit(first):
		size = numberLength(text)
		b.Add(Number, text[:size])
	default:
		size = WordLength(text)
		b.Add(Word, text[:size])
	}
	return size
}

// numberLength takes the point of 1.5 and of 1., but not those of 0..n or 1.max(n).
func numberLength(text string) int {
	end := WordLength(text)
	if fraction, pointed := strings.CutPrefix(text[end:], "."); pointed && !strings.HasPrefix(fraction, ".") {
		if length := WordLength(fraction); length == 0 || startsWithDigit(fraction) {
			end += 1 + length
		}
	}
	hexadecimal := strings.HasPrefix(text, "0x") || strings.HasPrefix(text, "0X")
	signed := strings.HasPrefix(text[end:], "-") || strings.HasPrefix(text[end:], "+")
	if signed && !hexadecimal && strings.TrimLeft(strings.ToLower(text[:end]), "0123456789_.") == "e" && startsWithDigit(text[end+1:]) {
		end += 1 + WordLength(text[end+1:])
	}
	return end
}

func startsWithDigit(text string) bool { return text != "" && '0' <= text[0] && text[0] <= '9' }

// WordLength is the length of the name that starts a text.
func WordLength(text string) int {
	if end := strings.IndexFunc(text, IsNotWordPart); end >= 0 {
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
