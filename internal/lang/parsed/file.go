// Package parsed is a source file as mutation testing sees it: functions, statements, operators, literals and assertions.
//
// Each language fills in a File, and nothing here knows a language's keywords.
// Parsing takes any input, within limits on depth and on work. What a parser
// misreads gives a mutant that does not build, which proves nothing for or against a change.
package parsed

import (
	"iter"
	"slices"

	"proofmill/internal/lang/syntax"
)

// File is a source file. Each list is in the order in which its items start.
type File struct {
	*Brackets
	Functions  []Function
	Statements []Statement
	Operators  []Operator
	Literals   []Literal
	Assertions []Assertion
	// TooComplex is set if the file is past the parser's limits. It then has only its tokens.
	TooComplex bool
}

// Span is the tokens from Start up to End.
type Span struct{ Start, End int }

// At is the span of one token.
func At(token int) Span { return Span{token, token + 1} }

// Holds reports whether a token is in the span.
func (s Span) Holds(token int) bool { return s.Start <= token && token < s.End }

// Empty reports whether the span has no token.
func (s Span) Empty() bool { return s.End <= s.Start }

// Function is a function, a method or a closure.
type Function struct {
	Span
	// Name is empty for an anonymous function that is assigned to no name.
	Name string
	// NameAt is the token of the name in a declaration, and is empty for an anonymous function.
	NameAt     Span
	Parameters []Parameter
	// Results is the declared return type.
	Results Span
	// Body is the token after which the statements start.
	Body int
}

// Parameter is a function's parameter. A receiver that the language writes among them, such as self, is one too.
type Parameter struct {
	// Name is empty for a pattern, and for a parameter that has only a type.
	Name string
	// Type is empty where none is declared.
	Type Span
}

// StatementKind is the sort of a statement.
type StatementKind int

const (
	// Simple holds no other statement, but for those of functions written in it.
	Simple StatementKind = iota
	// Return leaves a function.
	Return
	// If has a condition, and includes its else branches.
	If
	// ElseIf is an If before which no statement can stand.
	ElseIf
	// Try catches or expects the failures of the statements in it.
	Try
	// Compound is any other statement that holds statements.
	Compound
	// ExpressionBody is an expression that stands for a function's whole body.
	ExpressionBody
)

// Statement is something that runs.
type Statement struct {
	Span
	Kind StatementKind
	// Value is what the statement returns, or its condition.
	Value Span
	// Bare is set where the grammar has room for this one statement, and not for a second beside it.
	Bare bool
	// IsCall is set on a Simple statement that is there only for the effect of a call.
	IsCall bool
	// Stored is the value in `a.b = value` or `a[b] = value`. Only a parser that uses a Grammar finds it.
	Stored Span
	// Binds is set if the condition declares names, so that it cannot be negated.
	Binds bool
	// ExpectsFailure is set on a call that catches the failures of the function that it is given.
	ExpectsFailure bool
}

// Returns reports whether the statement gives its function's result.
func (s Statement) Returns() bool { return s.Kind == Return || s.Kind == ExpressionBody }

// Branches reports whether the statement's Value is the condition of a branch.
func (s Statement) Branches() bool { return s.Kind == If || s.Kind == ElseIf }

// OperatorKind is the sort of an operator.
type OperatorKind int

// Arithmetic includes increments and compound assignments, but not the joining of strings.
const (
	Ordering OperatorKind = iota + 1
	Range
	Equality
	Logical
	Arithmetic
)

// Operator is a token that computes a value, as opposed to a type's bracket or a pointer's star.
type Operator struct {
	Token int
	Kind  OperatorKind
}

// LiteralKind is the sort of a literal.
type LiteralKind int

// A regular expression, a null and a template with embedded code are not among the literals.
const (
	Number LiteralKind = iota + 1
	String
	Character
	Boolean
)

// Literal is a value that is written out. The name in an import is none, nor is a value in a type or an annotation.
type Literal struct {
	Token int
	Kind  LiteralKind
}

// Assertion is a statement which checks that two values are equal.
type Assertion struct {
	// Statement is an index in the file's Statements.
	Statement   int
	Left, Right Span
}

// startingIn returns the range of a sorted list whose items start in a span.
func startingIn[T any](items []T, span Span, start func(T) int) (first, end int) {
	compare := func(item T, token int) int { return start(item) - token }
	first, _ = slices.BinarySearchFunc(items, span.Start, compare)
	end, _ = slices.BinarySearchFunc(items, span.End, compare)
	return first, max(first, end)
}

// StatementsIn yields the statements that start in a span, each with its index.
func (f *File) StatementsIn(span Span) iter.Seq2[int, Statement] {
	first, end := startingIn(f.Statements, span, func(s Statement) int { return s.Start })
	return func(yield func(int, Statement) bool) {
		for i := first; i < end; i++ {
			if !yield(i, f.Statements[i]) {
				return
			}
		}
	}
}

// LiteralsIn lists the literals of a span. The list must not be changed.
func (f *File) LiteralsIn(span Span) []Literal {
	first, end := startingIn(f.Literals, span, func(l Literal) int { return l.Token })
	return f.Literals[first:end]
}

// AssertionAt returns the assertion that a statement makes, if it makes one.
func (f *File) AssertionAt(statement int) (Assertion, bool) {
	i, found := slices.BinarySearchFunc(f.Assertions, statement, func(a Assertion, statement int) int { return a.Statement - statement })
	if !found {
		return Assertion{}, false
	}
	return f.Assertions[i], true
}

// TooComplex returns the file of some tokens that are past a parser's limits.
func TooComplex(tokens syntax.Tokens) *File {
	return &File{Brackets: Pair(tokens), TooComplex: true}
}
