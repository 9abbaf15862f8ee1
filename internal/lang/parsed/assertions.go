package parsed

import (
	"slices"

	"proofmill/internal/lang/syntax"
)

// AssertionStyle is how a language's tests say that two values are equal.
type AssertionStyle struct {
	// Equals end a call whose first two arguments must be equal, as in assertEqual(a, b).
	Equals syntax.Patterns
	// Matchers end a call whose only argument is the expected value, as in expect(a).toBe(b).
	Matchers syntax.Patterns
	// Truths start a statement whose comparison must hold, as in assert a == b.
	Truths syntax.Patterns
	// Catchers are the calls that expect a function to fail.
	Catchers syntax.Patterns
	// Negations are the words that turn an assertion round, or swallow its failure.
	Negations []string
	// Connectives are the words that bind more loosely than a comparison.
	Connectives []string
	// Overloaded is set if a third argument may be a tolerance, or the first a message.
	Overloaded bool
}

// MaxOpening is how many of a statement's tokens say what it is for.
const MaxOpening = 12

// Opening returns the first tokens of a span.
func (b *Brackets) Opening(span Span) syntax.Tokens {
	return b.Of(Span{span.Start, min(span.End, span.Start+MaxOpening)})
}

func (r *Reader) findAssertions(style *AssertionStyle) {
	for i, statement := range r.Statements {
		r.Statements[i].ExpectsFailure = statement.Kind != If && style.Catchers.In(r.Opening(statement.Span))
		if statement.Kind != Simple && !statement.Returns() {
			continue
		}
		sides := r.sides(Span{statement.Start, r.Find(statement.Span, ";")}, style)
		if len(sides) == 2 && !sides[0].Empty() && !sides[1].Empty() {
			r.Assertions = append(r.Assertions, Assertion{Statement: i, Left: sides[0], Right: sides[1]})
		}
	}
}

func (r *Reader) sides(span Span, style *AssertionStyle) []Span {
	if span.Empty() || r.Has(span, style.Negations...) {
		return nil
	}
	open := max(span.Start, r.Opener(span.End-1))
	arguments := r.Split(r.Inside(open), ",")
	switch call := (Span{span.Start, open + 1}); {
	case r.endsWith(call, style.Equals):
		return r.comparedArguments(arguments, style)
	case r.endsWith(call, style.Matchers) && len(arguments) == 1:
		return []Span{{span.Start, open}, arguments[0]}
	case r.endsWith(call, style.Truths) && len(arguments) > 0:
		return r.operands(arguments[0], style)
	case r.endsWith(At(span.Start), style.Truths):
		span.Start++
		return r.operands(Span{span.Start, r.Find(span, ",")}, style)
	}
	return nil
}

func (r *Reader) endsWith(span Span, patterns syntax.Patterns) bool {
	tokens := r.Of(Span{max(span.Start, span.End-MaxOpening), span.End})
	return slices.ContainsFunc(patterns.Find(tokens), func(m syntax.Match) bool { return m.End == len(tokens) })
}

// comparedArguments leaves out a call whose third argument may be a tolerance, or whose first may be a message.
func (r *Reader) comparedArguments(arguments []Span, style *AssertionStyle) []Span {
	isString := func(argument int) bool { return r.Tokens.IsKind(arguments[argument].Start, syntax.String) }
	if len(arguments) < 2 || len(arguments) > 2 && style.Overloaded && (isString(0) || !isString(2)) {
		return nil
	}
	return arguments[:2]
}

// operands returns the two sides of an expression that is one test for equality.
func (r *Reader) operands(span Span, style *AssertionStyle) []Span {
	sign := r.Find(span, "==", "===")
	right := Span{sign + 1, span.End}
	if right.Empty() || r.Has(span, "||", "&&", "?") || r.Has(span, style.Connectives...) || r.Has(right, "==", "===") {
		return nil
	}
	return []Span{{span.Start, sign}, right}
}
