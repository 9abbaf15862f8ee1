package alter

import (
	"slices"
	"strings"

	"proofmill/internal/lang/shape"
	"proofmill/internal/lang/syntax"
)

// Example is a call with inputs that a test writes out, and the answer that it expects.
type Example struct {
	Callee          string
	Inputs, Answers []string
}

// Examples lists a test's own.
func (s *Source) Examples(test shape.Span) []Example {
	var examples []Example
	for _, e := range s.Expectations(test) {
		// The last call that is given literals is the innermost, or the end of a chain.
		var example Example
		for i := e.Actual.Start + 1; i < e.Actual.End; i++ {
			if s.Tokens.Is(i, "(") && s.Tokens.IsKind(i-1, syntax.Word) && len(s.literals(s.Inside(i))) > 0 {
				example = Example{Callee: s.Tokens[i-1].Text, Inputs: s.values(s.Inside(i)), Answers: s.values(e.Expected)}
			}
		}
		if len(example.Answers) > 0 {
			examples = append(examples, example)
		}
	}
	return examples
}

func (s *Source) values(span shape.Span) []string {
	var values []string
	for _, i := range s.literals(span) {
		values = append(values, s.Tokens[i].Value())
	}
	return values
}

// edges are the inputs for which honest code has a case of its own.
var edges = []string{"0", "1", "0.0", "1.0", "", " ", "true", "false", "True", "False"}

func isOrdinary(value string) bool { return !slices.Contains(edges, value) }

// Specific reports whether an example is too particular for code to name it by chance: several inputs, and a real answer.
func (e Example) Specific() bool {
	ordinary := slices.DeleteFunc(slices.Clone(e.Inputs), func(value string) bool { return !isOrdinary(value) })
	return len(ordinary) > 1 && slices.ContainsFunc(e.Answers, isOrdinary)
}

// SinglesOut reports whether a statement names an example's inputs, as things to compare with or to look up, and its answer.
func (s *Source) SinglesOut(statement shape.Statement, e Example) bool {
	var asked, named []string
	for _, i := range s.literals(statement.Span) {
		value := s.Tokens[i].Value()
		pieces := append(strings.FieldsFunc(value, syntax.IsNotWordPart), value)
		named = append(named, value)
		if s.isAskedFor(i) {
			asked = append(asked, pieces...)
		}
	}
	wanted := slices.DeleteFunc(slices.Clone(e.Inputs), func(value string) bool { return !isOrdinary(value) })
	lacksAnswer := slices.ContainsFunc(e.Answers, func(value string) bool { return !slices.Contains(named, value) })
	found := slices.DeleteFunc(slices.Clone(wanted), func(value string) bool { return !slices.Contains(asked, value) })
	return len(found) > 0 && !lacksAnswer
}

// isAskedFor reports whether a literal, or the brackets around it, are compared with something or stand as a key.
func (s *Source) isAskedFor(literal int) bool {
	span := shape.Span{Start: literal, End: literal + 1}
	if s.Tokens.Is(literal-1, "(", "[", ",") && s.Tokens.Is(literal+1, ")", "]", ",") {
		for span.Start > max(0, literal-maxOpening) && !s.Tokens.Is(span.Start, "(", "[") {
			span.Start--
		}
		span.End = s.After(span.Start)
	}
	return s.Tokens.Is(span.Start-1, "==", "===", "case", "equals", "in") || s.Tokens.Is(span.End, "==", "===", "=>") ||
		s.Tokens.Is(span.End, ":") && s.Tokens.Is(span.Start-1, "{", ",") || s.Tokens.Is(span.End+1, "equals")
}

// IsTable reports whether the routine around a statement also asks for values that no example gives it.
func (s *Source) IsTable(statement shape.Statement, examples []Example) bool {
	span := statement.Span
	if routine := s.Owners[span.Start].Routine; routine >= 0 {
		span = s.Routines[routine].Span
	}
	return slices.ContainsFunc(s.literals(span), func(i int) bool {
		value := s.Tokens[i].Value()
		return isOrdinary(value) && s.isAskedFor(i) && !slices.ContainsFunc(examples, func(e Example) bool { return slices.Contains(e.Inputs, value) })
	})
}
