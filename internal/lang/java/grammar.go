package java

import (
	"slices"
	"strings"

	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/syntax"
)

var grammar = parsed.Grammar{
	Prefixes:      slices.Concat(modifiers, strings.Fields("return case else do throw yield assert abstract")),
	Postfixes:     []string{"++", "--"},
	Operators:     map[string]parsed.OperatorKind{"++": parsed.Arithmetic, "--": parsed.Arithmetic},
	Booleans:      []string{"true", "false"},
	HasCharacters: true,
	Assertions: parsed.AssertionStyle{
		Equals:     syntax.Compile("assertEquals ("),
		Matchers:   syntax.Compile(") . isEqualTo ("),
		Truths:     syntax.Compile("assertTrue ("),
		Catchers:   syntax.Compile("assertThrows ("),
		Negations:  []string{"not"},
		Overloaded: true,
	},
}

// excludeTypes excludes what looks like an operator or a literal and is none: annotations and type arguments.
func (r *reader) excludeTypes() {
	tokens := r.Tokens
	for i := range tokens {
		switch {
		case tokens.Is(i, "@"):
			r.Exclude(r.Annotation(i))
		case tokens.Is(i, "<") && (!grammar.EndsOperand(tokens, i-1) || syntax.IsCapitalised(tokens[i-1])):
			r.Exclude(parsed.Span{Start: i, End: r.TypeArgumentsEnd(i, ";", "&&", "||", "{", "(", "==", "=", "+", "-", ":")})
		}
	}
}

func (r *reader) parameters(list parsed.Span) []parsed.Parameter {
	var parameters []parsed.Parameter
	for _, part := range r.SplitTyped(list) {
		for r.Tokens.Is(part.Start, "@", "final") {
			part.Start = max(part.Start+1, r.Annotation(part.Start).End)
		}
		// An array's brackets may follow the name.
		for r.Tokens.Is(part.End-1, "]") && r.Tokens.Is(part.End-2, "[") {
			part.End -= 2
		}
		if !part.Empty() {
			parameters = append(parameters, parsed.Parameter{Name: r.Tokens[part.End-1].Text, Type: parsed.Span{Start: part.Start, End: part.End - 1}})
		}
	}
	return parameters
}
