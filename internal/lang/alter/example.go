package alter

import (
	"slices"
	"strings"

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
func (s *Source) Examples(test parsed.Span) []Example {
	var examples []Example
	for _, e := range s.Expectations(test) {
		open := s.lastCallWithLiterals(e.Actual)
		if open < 0 {
			continue
		}
		example := Example{Callee: s.Tokens[open-1].Text}
		example.Inputs, example.particular = s.values(s.Inside(open))
		answers, particularAnswers := s.values(e.Expected)
		example.Answers, example.AnswersEdge = answers, len(particularAnswers) == 0
		if len(answers) > 0 {
			examples = append(examples, example)
		}
	}
	return examples
}

// lastCallWithLiterals returns the opening bracket of the innermost such call, or of the last in a chain, or else -1.
func (s *Source) lastCallWithLiterals(span parsed.Span) int {
	alterable := func(literal parsed.Literal) bool { return s.otherLiteral(literal, 1) != "" }
	for i := span.End - 1; i > span.Start; i-- {
		if s.Tokens.Is(i, "(") && s.Tokens.IsKind(i-1, syntax.Word) && slices.ContainsFunc(s.LiteralsIn(s.Inside(i)), alterable) {
			return i
		}
	}
	return -1
}

// values lists the values of a span's literals, and those among them that are no edge values.
func (s *Source) values(span parsed.Span) (all, particular []string) {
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

// valueIndex has the tokens of a file's literals, by value, so that a statement need not be read once for each that it is inside.
type valueIndex struct {
	named map[string][]int
	// compared also has each word of a compared string.
	compared map[string][]int
}

func (s *Source) indexValues() valueIndex {
	index := valueIndex{named: map[string][]int{}, compared: map[string][]int{}}
	for _, literal := range s.alterableIn(s.From(0)) {
		value := s.Tokens[literal.Token].Value()
		index.named[value] = append(index.named[value], literal.Token)
		if s.isCompared(literal.Token) {
			for _, piece := range append(strings.FieldsFunc(value, syntax.IsNotWordPart), value) {
				index.compared[piece] = append(index.compared[piece], literal.Token)
			}
		}
	}
	return index
}

// SinglesOut reports whether a statement names an example's answer, and compares with or looks up one of its inputs.
func (s *Source) SinglesOut(statement parsed.Statement, e Example) bool {
	index := s.valueIndex()
	lacksAnswer := slices.ContainsFunc(e.Answers, func(value string) bool { return !holdsAny(statement, index.named[value]) })
	return !lacksAnswer && slices.ContainsFunc(e.particular, func(value string) bool { return holdsAny(statement, index.compared[value]) })
}

// NamesSeveralInputs reports whether a statement compares with more of an example's inputs than code would by chance.
func (s *Source) NamesSeveralInputs(statement parsed.Statement, e Example) bool {
	compared := s.valueIndex().compared
	others := func(value string) bool { return !holdsAny(statement, compared[value]) }
	named := slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(slices.Clone(e.Inputs), others))))
	return len(named) > 1 || len(e.particular) > 1 && !e.AnswersEdge
}

func holdsAny(statement parsed.Statement, tokens []int) bool {
	i, _ := slices.BinarySearch(tokens, statement.Start)
	return i < len(tokens) && statement.Holds(tokens[i])
}

// isCompared reports whether a literal, or the brackets around it, are compared with something or stand as a key.
func (s *Source) isCompared(literal int) bool {
	tokens, span := s.Tokens, parsed.At(literal)
	if tokens.Is(literal-1, "(", "[", ",") && tokens.Is(literal+1, ")", "]", ",") {
		for span.Start > max(0, literal-parsed.MaxOpening) && !tokens.Is(span.Start, "(", "[") {
			span.Start--
		}
		span.End = s.After(span.Start)
	}
	follows := tokens.Is(span.Start-1, "==", "===") || tokens.Is(span.Start-1, s.Matching...)
	precedes := tokens.Is(span.End, "==", "===", "=>") || tokens.Is(span.End, ".") && tokens.Is(span.End+1, s.Matching...)
	isKey := tokens.Is(span.End, ":") && tokens.Is(span.Start-1, "{", ",")
	return follows || precedes || isKey
}

// IsTable reports whether the function around a statement also compares with values that no example gives it.
func (s *Source) IsTable(statement parsed.Statement, examples []Example) bool {
	span := statement.Span
	if function := s.Owners[span.Start].Function; function >= 0 {
		span = s.Functions[function].Span
	}
	return slices.ContainsFunc(s.LiteralsIn(span), func(literal parsed.Literal) bool {
		value := s.Tokens[literal.Token].Value()
		given := slices.ContainsFunc(examples, func(e Example) bool { return slices.Contains(e.Inputs, value) })
		return !given && !s.isEdge(literal) && s.otherLiteral(literal, 1) != "" && s.isCompared(literal.Token)
	})
}
