package alter

import (
	"slices"
	"strings"
	"unicode"

	"proofmill/internal/lang/shape"
	"proofmill/internal/lang/syntax"
)

// Testing is how a language's tests check things.
type Testing struct {
	// Checks are all the ways in which a test can say that it fails, and Throws those that are no assertion.
	Checks, Throws syntax.Patterns
	// Crashes are the causes of failure that the language raises by itself.
	Crashes []string
	// Equals end a call whose first two arguments must be equal, and Matchers one whose only argument is what is expected.
	Equals, Matchers syntax.Patterns
	// Truths start a statement whose comparison must hold.
	Truths syntax.Patterns
	// Fails, if set, start a statement that fails the test when the if around it finds a difference.
	Fails syntax.Patterns
	// Other, with %q for an id, gives another plain value than %s and notes the id, or else gives that very value.
	Other string
	// Equality names the routines that decide what is equal.
	Equality []string
	// ReadsCode are ways to get at a routine's text.
	ReadsCode syntax.Patterns
}

// Expectation is an assertion that two things are equal.
type Expectation struct {
	Statement        int
	Actual, Expected shape.Span
}

// Expectations lists those of a test whose failure nothing in it would catch.
func (s *Source) Expectations(test shape.Span) []Expectation {
	var found []Expectation
	guardedUntil := 0
	for _, i := range s.StatementsIn(test) {
		statement := s.Statements[i]
		if statement.Start < guardedUntil {
			continue
		}
		opening := s.Of(shape.Span{Start: statement.Start, End: min(statement.End, statement.Start+maxOpening)})
		sides := s.sides(statement)
		if len(sides) == 2 && !sides[0].Empty() && !sides[1].Empty() {
			found = append(found, s.orient(i, s.resolve(test, sides[0]), s.resolve(test, sides[1])))
		}
		if statement.Kind == shape.Guard || statement.Kind != shape.If && statement.Span != test && catching.In(opening) {
			guardedUntil = statement.End
		}
	}
	return found
}

var catching = syntax.Compile("throws|rejects|throwsAsync|assertThrows|catch_unwind (", "expect ( (|async|function")

func (s *Source) sides(statement shape.Statement) []shape.Span {
	if statement.Kind == shape.If && s.Fails != nil {
		return s.differences(statement)
	}
	if statement.Kind == shape.If || statement.Kind == shape.ElseIf || statement.Kind == shape.Guard || statement.Kind == shape.Compound {
		return nil
	}
	span := shape.Span{Start: statement.Start, End: s.Find(statement.Span, ";")}
	if s.Find(span, "not", "catch") < span.End {
		return nil
	}
	open := s.lastOf(span)
	arguments := s.Split(s.Inside(open), ",")
	switch call := (shape.Span{Start: span.Start, End: open + 1}); {
	case s.endsWith(call, s.Equals):
		return s.compared(arguments)
	case s.endsWith(call, s.Matchers) && len(arguments) == 1:
		return []shape.Span{{Start: span.Start, End: open}, arguments[0]}
	case s.endsWith(call, s.Truths) && len(arguments) > 0:
		return s.around(arguments[0], "==", "===")
	case s.endsWith(shape.Span{Start: span.Start, End: span.Start + 1}, s.Truths):
		span.Start++
		return s.around(shape.Span{Start: span.Start, End: s.Find(span, ",")}, "==")
	}
	return nil
}

// lastOf returns a span's last token, or the bracket that it closes.
func (s *Source) lastOf(span shape.Span) int {
	last := span.Start
	for s.After(last) < span.End {
		last = s.After(last)
	}
	return last
}

func (s *Source) endsWith(span shape.Span, patterns syntax.Patterns) bool {
	tokens := s.Of(shape.Span{Start: max(span.Start, span.End-maxOpening), End: span.End})
	return slices.ContainsFunc(patterns.Find(tokens), func(m syntax.Match) bool { return m.End == len(tokens) })
}

// compared leaves out a call whose third argument may be a tolerance, or whose first may be a message.
func (s *Source) compared(arguments []shape.Span) []shape.Span {
	if len(arguments) > 2 && s.Fails != nil {
		arguments = arguments[1:]
	}
	if len(arguments) < 2 {
		return nil
	}
	if len(arguments) > 2 && s.Values != nil && (s.Tokens.IsKind(arguments[0].Start, syntax.String) || !s.Tokens.IsKind(arguments[2].Start, syntax.String)) {
		return nil
	}
	return arguments[:2]
}

// around returns the two sides of a lone comparison.
func (s *Source) around(span shape.Span, signs ...string) []shape.Span {
	at := s.Find(span, signs...)
	right := shape.Span{Start: at + 1, End: span.End}
	if right.Empty() || s.Find(span, "||", "or", "&&", "and", "?", "if", "in", "is") < span.End || s.Find(right, signs...) < span.End {
		return nil
	}
	return []shape.Span{{Start: span.Start, End: at}, right}
}

func (s *Source) differences(statement shape.Statement) []shape.Span {
	value := statement.Value
	if !s.endsWith(shape.Span{Start: value.End + 1, End: min(value.End+4, statement.End)}, s.Fails) {
		return nil
	}
	open := s.lastOf(value)
	if !s.Tokens.Is(value.Start, "!") || !s.Tokens.Is(open-1, "Equal", "DeepEqual", "Equals") {
		return s.around(value, "!=")
	}
	if arguments := s.Split(s.Inside(open), ","); len(arguments) != 1 {
		return arguments
	}
	return []shape.Span{{Start: value.Start + 1, End: open - 2}, s.Inside(open)}
}

// resolve follows a name to the one value that the test gives it.
func (s *Source) resolve(test, side shape.Span) shape.Span {
	if side.End != side.Start+1 || !s.Tokens.IsKind(side.Start, syntax.Word) {
		return side
	}
	var values []shape.Span
	for i := test.Start; i < test.End; i++ {
		if !s.Tokens.Is(i, s.Tokens[side.Start].Text) || !s.Tokens.Is(i+1, "=", ":=", "+=", "-=", "++") || s.Owners[i].Statement < 0 {
			continue
		}
		value := shape.Span{Start: i + 2, End: s.Statements[s.Owners[i].Statement].End}
		value.End = s.Find(value, ";")
		values = append(values, value)
		if s.Tokens.Is(i-1, ",", ".", "(") {
			return side
		}
	}
	if len(values) != 1 || values[0].Empty() {
		return side
	}
	return values[0]
}

func (s *Source) orient(statement int, first, second shape.Span) Expectation {
	weight := func(side shape.Span) int {
		text := strings.ToLower(s.TextOf(side))
		calls := s.Find(side, "(") < side.End
		return slices.Index([]bool{s.isPlain(side), !calls && (strings.Contains(text, "want") || strings.Contains(text, "expect")), s.constructs(side), !calls, true}, true)
	}
	if weight(first) < weight(second) {
		first, second = second, first
	}
	return Expectation{Statement: statement, Actual: first, Expected: second}
}

// constructs reports whether a span makes a value of some class from literals.
func (s *Source) constructs(span shape.Span) bool {
	open := s.Find(span, "(", "{")
	if open == span.End || s.After(open) != span.End || !s.isPlain(s.Inside(open)) {
		return false
	}
	return slices.ContainsFunc(s.Of(shape.Span{Start: span.Start, End: open}), func(t syntax.Token) bool { return unicode.IsUpper(rune(t.Text[0])) })
}

// falseStep is further from a number than any rounding goes.
const falseStep = 7

// Falsehood is an expectation made false. It was put to the test only if its probe is reached.
type Falsehood struct {
	Splices []Splice
	Probe   string
	Line    int
	// Sure is unset where honest code might still find the two things equal.
	Sure bool
}

// Falsify makes an expectation false. It is false where it cannot.
func (s *Source) Falsify(e Expectation) (Falsehood, bool) {
	f := Falsehood{Probe: s.ProbeID(e.Statement), Line: s.Line(s.Statements[e.Statement].Start), Sure: true}
	literals := s.literals(e.Expected)
	switch {
	case s.isPlain(e.Actual):
		return f, false
	case s.isPlain(e.Expected):
		literals = literals[len(literals)-1:]
	case s.constructs(e.Expected):
		f.Sure = false
	case s.Other != "" && s.Statements[e.Statement].Holds(e.Expected.Start) && s.Find(e.Expected, "(") == e.Expected.End:
		f.Splices = s.wrapIn(e.Expected, strings.Replace(s.Other, "%q", `"`+f.Probe+`"`, 1))
		return f, true
	default:
		return f, false
	}
	// A value that is named may also be what the code is given.
	if !s.Statements[e.Statement].Holds(e.Expected.Start) && s.isShared(e) {
		return f, false
	}
	f.Splices = s.Probe(e.Statement)
	for _, i := range literals {
		f.Splices = append(f.Splices, s.Replace(shape.Span{Start: i, End: i + 1}, s.otherLiteral(s.Tokens[i], falseStep)))
	}
	return f, true
}

// isShared reports whether the name of an expected value is used between its assignment and the assertion, or twice in the comparison.
func (s *Source) isShared(e Expectation) bool {
	statement := s.Statements[e.Statement]
	end := statement.End
	if statement.Kind == shape.If {
		end = statement.Value.End
	}
	uses := 0
	for i := e.Expected.End; i < end; i++ {
		if s.Tokens.Is(i, s.Tokens[e.Expected.Start-2].Text) {
			uses++
		}
	}
	return uses != 1
}
