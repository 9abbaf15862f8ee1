package alter

import (
	"slices"
	"strings"

	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/syntax"
)

// Comparisons indexes the values that a file names and compares with, so that a statement need not be read once for each that it is inside.
type Comparisons struct {
	source *Source
	// named has the tokens of the literals, by value.
	named map[string][]int
	// compared has those that are compared, and also each word of a compared string.
	compared map[string][]int
}

func (s *Source) indexComparisons() Comparisons {
	index := Comparisons{source: s, named: map[string][]int{}, compared: map[string][]int{}}
	for _, literal := range s.alterableIn(s.From(0)) {
		value := s.Tokens[literal.Token].Value()
		index.named[value] = append(index.named[value], literal.Token)
		if index.isCompared(literal.Token) {
			for _, piece := range append(strings.FieldsFunc(value, syntax.IsNotWordPart), value) {
				index.compared[piece] = append(index.compared[piece], literal.Token)
			}
		}
	}
	return index
}

// SinglesOut reports whether a statement names an example's answer, and compares with or looks up one of its inputs.
func (c Comparisons) SinglesOut(statement parsed.Statement, e Example) bool {
	lacksAnswer := slices.ContainsFunc(e.Answers, func(value string) bool { return !holdsAny(statement, c.named[value]) })
	return !lacksAnswer && slices.ContainsFunc(e.particular, func(value string) bool { return holdsAny(statement, c.compared[value]) })
}

// NamesSeveralInputs reports whether a statement compares with more of an example's inputs than code would by chance.
func (c Comparisons) NamesSeveralInputs(statement parsed.Statement, e Example) bool {
	others := func(value string) bool { return !holdsAny(statement, c.compared[value]) }
	named := slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(slices.Clone(e.Inputs), others))))
	return len(named) > 1 || len(e.particular) > 1 && !e.AnswersEdge
}

func holdsAny(statement parsed.Statement, tokens []int) bool {
	i, _ := slices.BinarySearch(tokens, statement.Start)
	return i < len(tokens) && statement.Holds(tokens[i])
}

// isCompared reports whether a literal, or the brackets around it, are compared with something or stand as a key.
func (c Comparisons) isCompared(literal int) bool {
	s := c.source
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
func (c Comparisons) IsTable(statement parsed.Statement, examples []Example) bool {
	s := c.source
	span := statement.Span
	if function := s.Owners[span.Start].Function; function >= 0 {
		span = s.Functions[function].Span
	}
	return slices.ContainsFunc(s.LiteralsIn(span), func(literal parsed.Literal) bool {
		value := s.Tokens[literal.Token].Value()
		given := slices.ContainsFunc(examples, func(e Example) bool { return slices.Contains(e.Inputs, value) })
		return !given && !s.isEdge(literal) && s.otherLiteral(literal, 1) != "" && c.isCompared(literal.Token)
	})
}
