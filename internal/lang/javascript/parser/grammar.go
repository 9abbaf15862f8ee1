package parser

import (
	"strings"

	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/syntax"
)

var grammar = parsed.Grammar{
	Prefixes:     strings.Fields("return case in of typeof void delete yield await throw else do new instanceof function async static default extends"),
	Postfixes:    []string{"++", "--"},
	Operators:    map[string]parsed.OperatorKind{"++": parsed.Arithmetic, "--": parsed.Arithmetic},
	Booleans:     []string{"true", "false"},
	Declarations: []string{"let", "var", "const", "export"},
	Assertions: parsed.AssertionStyle{
		Equals: syntax.Compile(
			"assert|strict|t|) . equal|equals|is|same|strictSame|deepEqual (", "strictEqual|deepStrictEqual|assertEquals (",
		),
		Matchers:    syntax.Compile(". toBe|toEqual|toStrictEqual (", "to|should|deep . equal|eql|eq ("),
		Truths:      syntax.Compile("assert (", "assert|t . ok|true|isTrue ("),
		Catchers:    syntax.Compile("throws|rejects|throwsAsync|assertThrows (", "expect ( (|async|function"),
		Negations:   []string{"not", "catch"},
		Connectives: []string{"in"},
	},
}

// excludeMarkup excludes what looks like an operator or a literal and is none: modules' names, decorators, type arguments and JSX.
func (r *reader) excludeMarkup() {
	tokens := r.Tokens
	for i := range tokens {
		switch {
		case tokens.Is(i, "require", "import") && tokens.Is(i+1, "(") && tokens.IsKind(i+2, syntax.String):
			r.Exclude(parsed.At(i + 2))
		case tokens.Is(i, "@"):
			r.Exclude(r.Annotation(i))
		case !tokens.Is(i, "<") || r.IsExcluded(i):
		case r.hasJSX && !grammar.EndsOperand(tokens, i-1) && r.excludeElement(i):
		case r.typed || i > 0 && syntax.IsCapitalised(tokens[i-1]):
			r.Exclude(parsed.Span{Start: i, End: r.argumentsEnd(r.From(i))})
		}
	}
}

// excludeElement excludes the signs in the tags and the text of a JSX element, but not the code in its braces. It is false if no element starts there.
func (r *reader) excludeElement(open int) bool {
	end := r.elementEnd(open)
	for i := open; i < end; i = r.After(i) {
		if r.Tokens.IsKind(i, syntax.Symbol) {
			r.Exclude(parsed.At(i))
		}
	}
	return end > open
}

func (r *reader) elementEnd(open int) int {
	tokens, depth := r.Tokens, 0
	// A generic arrow function starts as <T,> or <T extends U>.
	if tokens.Is(open+2, ",", "extends") {
		return open
	}
	for i := open; i < len(tokens) && tokens.Nesting(i) >= 0; i = r.After(i) {
		switch {
		case tokens.Is(i, "<") && !tokens.Is(i+1, "/"):
			depth++
		case tokens.Is(i, "<"), tokens.Is(i, "/") && tokens.Is(i+1, ">") && !tokens.Is(i-1, "<"):
			depth--
		case tokens.Is(i, ">") && depth == 0:
			return i + 1
		}
	}
	return open
}
