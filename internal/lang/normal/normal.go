// Package normal gives code a form that a formatter does not change.
//
// Two pieces of code have the same form only if they differ in white space, quotes, or
// commas, semicolons and brackets that mean nothing. In doubt, the forms differ.
package normal

import (
	"path"
	"strings"

	"proofmill/internal/lang/syntax"
)

// Rules say what a language leaves to the writer's taste.
type Rules struct {
	// EitherQuote is set where 'a' and "a" are the same string.
	EitherQuote bool
	// OptionalSemicolons is set where the end of a line can end a statement.
	OptionalSemicolons bool
	// BareKeys is set where an object's key may go without quotes.
	BareKeys bool
	// Indents is set where indentation makes blocks.
	Indents bool
}

// Source is a text with its language's rules.
type Source struct {
	Rules
	// File is what relative imports start from.
	File string
	Text string
}

// The tokens that stand for indentation. No source can spell them.
const (
	newLine = "<line>"
	indent  = "<indent>"
	dedent  = "<dedent>"
)

// Form returns some of the text's tokens in their normal form. Each keeps its line.
func (s Source) Form(tokens syntax.Tokens) syntax.Tokens {
	idle := s.idle(tokens)
	form := make(syntax.Tokens, 0, len(tokens))
	var columns []int
	depth := 0
	for i, token := range tokens {
		if s.Indents && depth <= 0 && startsLogicalLine(tokens, i) {
			form, columns = s.indented(form, columns, token)
		}
		depth += tokens.Nesting(i)
		if token.Kind == syntax.String {
			token = s.unquotedKey(tokens, i, s.literal(tokens, i))
		}
		if !idle[i] {
			form = append(form, token)
		}
		// What follows on the next line is not what it returns.
		if s.OptionalSemicolons && tokens.Is(i, "return") && (i+1 == len(tokens) || tokens.StartsLine(i+1) || tokens.Is(i+1, ";", "}")) {
			form = append(form, mark(newLine, token))
		}
	}
	return form
}

func mark(text string, at syntax.Token) syntax.Token {
	return syntax.Token{Kind: syntax.Symbol, Text: text, Offset: at.Offset, Line: at.Line}
}

func startsLogicalLine(tokens syntax.Tokens, i int) bool {
	return tokens.StartsLine(i) && !tokens.Is(i-1, `\`)
}

func (s Source) column(token syntax.Token) int {
	return token.Offset - strings.LastIndexByte(s.Text[:token.Offset], '\n')
}

// indented marks how a line stands to the open blocks, whose columns are given.
func (s Source) indented(form syntax.Tokens, columns []int, first syntax.Token) (syntax.Tokens, []int) {
	column := s.column(first)
	switch {
	case len(columns) == 0:
		return form, []int{column}
	case column > columns[len(columns)-1]:
		return append(form, mark(indent, first)), append(columns, column)
	}
	for len(columns) > 1 && column < columns[len(columns)-1] {
		form, columns = append(form, mark(dedent, first)), columns[:len(columns)-1]
	}
	return append(form, mark(newLine, first)), columns
}

// literal writes a string in double quotes, and the path of an import from the repository's root.
func (s Source) literal(tokens syntax.Tokens, i int) string {
	token := tokens[i]
	open := strings.IndexAny(token.Text, `"'`)
	if !s.EitherQuote || token.Interrupted || token.Resumes || open < 0 || strings.Trim(token.Text[:open], "rbufRBUF") != "" {
		return token.Text
	}
	prefix, value := strings.ToLower(token.Text[:open]), token.Text[open:]
	quote := value[:1]
	if long := strings.Repeat(quote, 3); len(value) >= 6 && strings.HasPrefix(value, long) {
		quote = long
	}
	value = strings.TrimSuffix(value[len(quote):], quote)
	if !strings.Contains(prefix, "r") {
		value = quotes.Replace(value)
	}
	imported := tokens.Is(i-1, "from", "import") || tokens.Is(i-1, "(") && tokens.Is(i-2, "require", "import", "mock")
	if imported && strings.HasPrefix(value, ".") {
		value = "/" + path.Join(path.Dir(s.File), value)
	}
	return prefix + `"` + value + `"`
}

// unquotedKey gives a string its normal text, or makes it a word where it is a key that needs no quotes.
func (s Source) unquotedKey(tokens syntax.Tokens, i int, text string) syntax.Token {
	token := tokens[i]
	token.Text = text
	if key := token.Value(); s.BareKeys && tokens.Is(i-1, "{", ",") && tokens.Is(i+1, ":") && key != "" && !strings.ContainsFunc(key, syntax.IsNotWordPart) {
		token.Kind, token.Text = syntax.Word, key
	}
	return token
}

var quotes = strings.NewReplacer(`\\`, `\\`, `\'`, `'`, `\"`, `"`)

// keywords may stand before a bracket that is no call's.
var keywords = []string{"assert", "return", "import", "in", "not", "and", "or", "is", "if", "else", "yield", "await", "let"}

// bracket is one that is still open.
type bracket struct{ at, commas int }

// idle marks the punctuation that a formatter may add or take away.
func (s Source) idle(tokens syntax.Tokens) []bool {
	idle := make([]bool, len(tokens))
	var open []bracket
	// A semicolon after the head of a loop or a condition is its whole body.
	endOfHead := -1
	for i := range tokens {
		switch {
		case tokens.Nesting(i) > 0:
			open = append(open, bracket{at: i})
		case tokens.Nesting(i) < 0 && len(open) > 0:
			last := open[len(open)-1]
			open = open[:len(open)-1]
			s.close(tokens, last, i, idle)
			if tokens.Is(last.at-1, "if", "for", "while") {
				endOfHead = i
			}
		case tokens.Is(i, ",") && len(open) > 0:
			open[len(open)-1].commas++
		case tokens.Is(i, ";"):
			ends := i+1 == len(tokens) || tokens.StartsLine(i+1) || len(open) == 0 || tokens.Is(open[len(open)-1].at, "{")
			idle[i] = s.OptionalSemicolons && ends && endOfHead != i-1
		case tokens.Is(i, `\`):
			idle[i] = s.Indents
		}
	}
	return idle
}

// close marks a pair of brackets that only wrap a line, and the comma before the second.
func (s Source) close(tokens syntax.Tokens, open bracket, end int, idle []bool) {
	before := open.at - 1
	applied := tokens.IsKind(before, syntax.Word) && !tokens.Is(before, keywords...) || tokens.Is(before, ")", "]", "!", ">")
	round, imports := tokens.Is(open.at, "("), s.Indents && tokens.Is(before, "import")
	if tokens.Is(end-1, ",") {
		makesTuple := open.commas == 1 && (round && !applied && !imports || s.Indents && tokens.Is(open.at, "[") && applied)
		idle[end-1] = !makesTuple
	}
	if round && end > open.at+1 && (imports || s.onlyWraps(tokens, open, end)) {
		idle[open.at], idle[end] = true, true
	}
}

// onlyWraps is true of round brackets around a whole value, or around an arrow function's one parameter.
func (s Source) onlyWraps(tokens syntax.Tokens, open bracket, end int) bool {
	first := tokens.Is(open.at-1, "return", "=", ",", "(", "[", "=>") || s.Indents && tokens.Is(open.at-1, "assert")
	last := end+1 == len(tokens) || tokens.Is(end+1, ",", ";", ")", "]", "}") || tokens.StartsLine(end+1) && tokens.IsKind(end+1, syntax.Word)
	return first && last && open.commas == 0 || end == open.at+2 && tokens.Is(end+1, "=>")
}
