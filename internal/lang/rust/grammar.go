package rust

import (
	"strings"

	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/syntax"
)

var grammar = parsed.Grammar{
	Prefixes:      strings.Fields("return break in if else while match move mut as let async dyn impl for"),
	Postfixes:     []string{"?"},
	Operators:     map[string]parsed.OperatorKind{"..": parsed.Range, "..=": parsed.Range},
	Booleans:      []string{"true", "false"},
	HasCharacters: true,
	Declarations:  []string{"let"},
	Assertions: parsed.AssertionStyle{
		Equals:      syntax.Compile("assert_eq ! ("),
		Truths:      syntax.Compile("assert ! ("),
		Catchers:    syntax.Compile("catch_unwind ("),
		Connectives: []string{"if", "in"},
		Overloaded:  true,
	},
}

// excludeTypes excludes what looks like an operator or a literal and is none: attributes, type arguments, bounds, tuples' fields and macros' repetitions.
func (r reader) excludeTypes() {
	tokens := r.Tokens
	for i := range tokens {
		switch {
		case tokens.Is(i, "#") && tokens.Is(i+1, "["):
			r.Exclude(r.Inside(i + 1))
		case tokens.Is(i, "#") && tokens.Is(i+1, "!") && tokens.Is(i+2, "["):
			r.Exclude(r.Inside(i + 2))
		case tokens.Is(i, "<") && (!grammar.EndsOperand(tokens, i-1) || syntax.IsCapitalised(tokens[i-1])):
			r.Exclude(parsed.Span{Start: i, End: r.TypeArgumentsEnd(i, ";", "&&", "||", "{", "==", "=>", ".")})
		case tokens.Is(i, ".") && tokens.IsKind(i+1, syntax.Number), tokens.Is(i, "extern"):
			r.Exclude(parsed.At(i + 1))
		case tokens.Is(i, "$") && tokens.Is(i+1, "(") && tokens.Is(r.After(i+1), "*", "+"):
			r.Exclude(parsed.At(r.After(i + 1)))
		case tokens.Is(i, "+") && (tokens.Is(i+1, "'") || tokens.Is(i-2, "dyn", "impl")):
			r.Exclude(parsed.At(i))
		}
	}
}

func (r reader) parameters(list parsed.Span) []parsed.Parameter {
	var parameters []parsed.Parameter
	for _, part := range r.SplitTyped(list) {
		colon := r.Find(part, ":")
		parameter := parsed.Parameter{Type: parsed.Span{Start: min(colon+1, part.End), End: part.End}}
		if colon > part.Start && r.Tokens.IsKind(colon-1, syntax.Word) {
			parameter.Name = r.Tokens[colon-1].Text
		}
		parameters = append(parameters, parameter)
	}
	return parameters
}
