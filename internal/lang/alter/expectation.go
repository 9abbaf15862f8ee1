package alter

import (
	"slices"
	"strings"
	"unicode"

	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/syntax"
)

// maxExpectations bounds the assertions that are read of one test, since each costs a search of the test.
const maxExpectations = 100

// Expectation is an assertion whose two sides have been told apart.
type Expectation struct {
	// Statement is an index in the file's Statements.
	Statement        int
	Actual, Expected parsed.Span
}

// Expectations lists the assertions of a test whose failure nothing in the test would catch.
func (t Test) Expectations() []Expectation {
	var found []Expectation
	caughtUntil := 0
	for i, statement := range t.source.StatementsIn(t.span) {
		if statement.Start < caughtUntil {
			continue
		}
		if assertion, asserts := t.source.AssertionAt(i); asserts && len(found) < maxExpectations {
			found = append(found, t.orient(i, t.resolve(assertion.Left), t.resolve(assertion.Right)))
		}
		if statement.Kind == parsed.Try || statement.ExpectsFailure && statement.Span != t.span {
			caughtUntil = statement.End
		}
	}
	return found
}

// resolve follows a variable to the one value that the test gives it.
func (t Test) resolve(side parsed.Span) parsed.Span {
	s := t.source
	if side.End != side.Start+1 || !s.Tokens.IsKind(side.Start, syntax.Word) {
		return side
	}
	var values []parsed.Span
	for i := t.span.Start; i < t.span.End; i++ {
		if !s.Tokens.Is(i, s.Tokens[side.Start].Text) || !s.Tokens.Is(i+1, "=", ":=", "+=", "-=", "++") || s.Owners[i].Statement < 0 {
			continue
		}
		if len(values) > 0 || s.Tokens.Is(i-1, ",", ".", "(") {
			return side
		}
		value := parsed.Span{Start: i + 2, End: s.Statements[s.Owners[i].Statement].End}
		value.End = s.Find(value, ";")
		values = append(values, value)
	}
	if len(values) == 0 || values[0].Empty() {
		return side
	}
	return values[0]
}

// orient takes the second side for the expected value, unless the first looks more like it.
func (t Test) orient(statement int, first, second parsed.Span) Expectation {
	if t.looksExpected(first) > t.looksExpected(second) {
		first, second = second, first
	}
	return Expectation{Statement: statement, Actual: first, Expected: second}
}

// looksExpected is higher the more a side of an assertion looks like the expected value.
func (t Test) looksExpected(side parsed.Span) int {
	s := t.source
	text := strings.ToLower(s.TextOf(side))
	calls := s.Has(side, "(")
	switch {
	case s.isPlain(side):
		return 4
	case !calls && (strings.Contains(text, "want") || strings.Contains(text, "expect")):
		return 3
	case t.constructs(side):
		return 2
	case !calls:
		return 1
	}
	return 0
}

// constructs reports whether a span makes a value of some class from literals.
func (t Test) constructs(span parsed.Span) bool {
	s := t.source
	open := s.Find(span, "(", "{")
	if open == span.End || s.After(open) != span.End || !s.isPlain(s.Inside(open)) {
		return false
	}
	return slices.ContainsFunc(s.Of(parsed.Span{Start: span.Start, End: open}), func(t syntax.Token) bool { return unicode.IsUpper(rune(t.Text[0])) })
}

// falseStep is further from a number than any rounding goes.
const falseStep = 7

// FalseExpectation is an expectation that was made false.
type FalseExpectation struct {
	// Statement is an index in the file's Statements.
	Statement int
	Splices   []Splice
	// Probe is reached if the false expectation was put to the test.
	Probe string
	Line  int
	// Certain is unset where honest code might still find the two values equal.
	Certain bool
}

// Falsify makes an expectation false, if it can.
func (t Test) Falsify(e Expectation) (f FalseExpectation, can bool) {
	s := t.source
	statement := s.Statements[e.Statement]
	f = FalseExpectation{Statement: e.Statement, Probe: s.ProbeID(e.Statement), Line: s.Line(statement.Start), Certain: true}
	literals := s.alterableIn(e.Expected)
	switch {
	case s.isPlain(e.Actual):
		return f, false
	case s.isPlain(e.Expected):
		literals = literals[len(literals)-1:]
	case t.constructs(e.Expected):
		f.Certain = false
	case s.OtherValueCall != "" && statement.Holds(e.Expected.Start) && !s.Has(e.Expected, "("):
		f.Splices = s.fill(e.Expected, strings.Replace(s.OtherValueCall, "%q", `"`+f.Probe+`"`, 1))
		return f, true
	default:
		return f, false
	}
	// A value in a variable may also be what the code is given.
	if !statement.Holds(e.Expected.Start) && t.isShared(e) {
		return f, false
	}
	f.Splices = s.Probe(e.Statement)
	for _, literal := range literals {
		f.Splices = append(f.Splices, s.Replace(parsed.At(literal.Token), s.otherLiteral(literal, falseStep)))
	}
	return f, true
}

// isShared reports whether the variable of an expected value is used between its assignment and the assertion, or twice in the comparison.
func (t Test) isShared(e Expectation) bool {
	s := t.source
	statement := s.Statements[e.Statement]
	end := statement.End
	if statement.Kind == parsed.If {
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

// Contradict makes a test assert what it did, just before it asserts the false expectation.
func (t Test) Contradict(f FalseExpectation) []Splice {
	s := t.source
	statement := s.Statements[f.Statement]
	return slices.Concat(s.CallBefore(s, statement, strings.TrimSuffix(s.TextOf(statement.Span), ";")), f.Splices)
}

// Fail makes a test fail as it reaches a statement.
func (t Test) Fail(statement int) []Splice {
	s := t.source
	return s.CallBefore(s, s.Statements[statement], s.nameHelper(s.FailCall))
}

// FailAtStart makes a test fail before it has done anything.
func (t Test) FailAtStart() []Splice {
	for i, statement := range t.source.StatementsIn(t.span) {
		if splices := t.Fail(i); statement.Start > t.span.Start && splices != nil {
			return splices
		}
	}
	return nil
}
