package python

import (
	"strings"

	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/syntax"
)

var grammar = parsed.Grammar{
	Prefixes:  strings.Fields("return yield await raise assert del if elif else while for in is not and or lambda except case with"),
	Postfixes: []string{"}", `\`},
	Operators: map[string]parsed.OperatorKind{"and": parsed.Logical, "or": parsed.Logical, "//": parsed.Arithmetic},
	Booleans:  []string{"True", "False"},
	Assertions: parsed.AssertionStyle{
		Equals:      syntax.Compile(". assertEqual|assertEquals|assertListEqual|assertDictEqual|assertTupleEqual ("),
		Truths:      syntax.Compile("assert", ". assertTrue ("),
		Negations:   []string{"not"},
		Connectives: []string{"or", "and", "if", "in", "is"},
	},
}

// function reads a definition, whose heading runs from its name to its colon.
func (r reader) function(whole, heading parsed.Span) {
	function := parsed.Function{Span: whole, Name: r.Tokens[heading.Start].Text, NameAt: parsed.At(heading.Start), Body: heading.End}
	function.Results = parsed.Span{Start: min(r.Find(heading, "->")+1, heading.End), End: heading.End}
	r.Exclude(function.Results)
	for _, part := range r.Split(r.Inside(r.Find(heading, "(")), ",") {
		for r.Tokens.Is(part.Start, "*", "**", "/") {
			part.Start++
		}
		if part.Empty() {
			continue
		}
		parameter := parsed.Parameter{Name: r.Tokens[part.Start].Text}
		if r.Tokens.Is(part.Start+1, ":") {
			parameter.Type = parsed.Span{Start: part.Start + 2, End: r.Find(part, "=")}
			r.Exclude(parameter.Type)
		}
		function.Parameters = append(function.Parameters, parameter)
	}
	r.Functions = append(r.Functions, function)
}
