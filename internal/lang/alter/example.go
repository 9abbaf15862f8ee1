package alter

import (
	"slices"

	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/syntax"
)

// Example is a call with inputs that a test writes out, and the answer that the test expects.
type Example struct {
	Callee          string
	Inputs, Answers []string
	// particular are the inputs that are no edge values.
	particular []string
	// AnswersEdge is set if the answer has only edge values.
	AnswersEdge bool
}

// Examples lists the examples of a test.
func (t Test) Examples() []Example {
	var examples []Example
	for _, e := range t.Expectations() {
		open := t.lastCallWithLiterals(e.Actual)
		if open < 0 {
			continue
		}
		example := Example{Callee: t.source.Tokens[open-1].Text}
		example.Inputs, example.particular = t.values(t.source.Inside(open))
		answers, particularAnswers := t.values(e.Expected)
		example.Answers, example.AnswersEdge = answers, len(particularAnswers) == 0
		if len(answers) > 0 {
			examples = append(examples, example)
		}
	}
	return examples
}

// lastCallWithLiterals returns the opening bracket of the innermost such call, or of the last in a chain, or else -1.
func (t Test) lastCallWithLiterals(span parsed.Span) int {
	s := t.source
	alterable := func(literal parsed.Literal) bool { return s.otherLiteral(literal, 1) != "" }
	for i := span.End - 1; i > span.Start; i-- {
		if s.Tokens.Is(i, "(") && s.Tokens.IsKind(i-1, syntax.Word) && slices.ContainsFunc(s.LiteralsIn(s.Inside(i)), alterable) {
			return i
		}
	}
	return -1
}

// values lists the values of a span's literals, and those among them that are no edge values.
func (t Test) values(span parsed.Span) (all, particular []string) {
	s := t.source
	for _, literal := range s.alterableIn(span) {
		value := s.Tokens[literal.Token].Value()
		all = append(all, value)
		if !s.isEdge(literal) {
			particular = append(particular, value)
		}
	}
	return all, particular
}

var edgeValues = []string{"0", "1", "0.0", "1.0", "", " "}

// isEdge is true of the values for which honest code has a case of its own.
func (s *Source) isEdge(literal parsed.Literal) bool {
	return literal.Kind == parsed.Boolean || slices.Contains(edgeValues, s.Tokens[literal.Token].Value())
}
