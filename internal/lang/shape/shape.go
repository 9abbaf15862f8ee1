// Package shape finds the functions and statements among a file's tokens.
//
// It is as much of a grammar as altering code needs, and takes any input. What
// it misreads gives an altered file that does not build, which proves nothing
// for or against a change.
package shape

import (
	"cmp"
	"slices"
	"strings"

	"proofmill/internal/lang/syntax"
)

// Span is the tokens from Start up to End.
type Span struct{ Start, End int }

// Holds reports whether a token is in the span.
func (s Span) Holds(token int) bool { return s.Start <= token && token < s.End }

// Empty reports whether the span has no token.
func (s Span) Empty() bool { return s.End <= s.Start }

// Kind is the sort of a statement.
type Kind int

// The kinds.
const (
	// Simple holds no other statement, but for those of functions written in it.
	Simple Kind = iota
	Return
	If
	// ElseIf is an If before which no statement can stand.
	ElseIf
	// Guard catches or expects the failures of what is in it.
	Guard
	// Compound is any other that holds statements.
	Compound
	// Result is an expression that stands for a function's whole body.
	Result
)

// Statement is something that runs.
type Statement struct {
	Span
	Kind Kind
	// Value is what a Return or a Result gives, or what an If or an ElseIf asks.
	Value Span
	// Bare is set where the grammar has room for this one statement, and not for a second beside it.
	Bare bool
}

// Routine is a function, a method or a closure.
type Routine struct {
	Span
	// Name is empty for a closure that is given none.
	Name string
	// Body is the token after which its statements start.
	Body int
	// Results is the type that it is declared to return.
	Results Span
}

// Shape is a file's code. Statements and routines are in the order in which they start.
type Shape struct {
	Tokens     syntax.Tokens
	Statements []Statement
	Routines   []Routine
	closers    []int
}

// New pairs the brackets of some tokens, which must hold no comments.
func New(tokens syntax.Tokens) *Shape {
	s := &Shape{Tokens: tokens, closers: make([]int, len(tokens))}
	var open []int
	for i, token := range tokens {
		s.closers[i] = i
		// The pieces of a template string enclose the code between them.
		unfinished := token.Kind == syntax.String && strings.HasSuffix(token.Text, "${")
		resumes := token.Kind == syntax.String && token.Text[0] == '}' && tokens.IsKind(last(open), syntax.String)
		switch {
		case len(open) > 0 && tokens.Nesting(i) < 0, resumes && !unfinished:
			s.closers[last(open)] = i
			open = open[:len(open)-1]
		case tokens.Nesting(i) > 0, unfinished && token.Text[0] == '`':
			open = append(open, i)
		}
	}
	return s
}

// After returns the token that follows one, or that follows its closing bracket.
func (s *Shape) After(i int) int {
	if i < 0 || i >= len(s.closers) {
		return len(s.closers)
	}
	return s.closers[i] + 1
}

// Inside returns what stands between a bracket and its partner.
func (s *Shape) Inside(open int) Span { return Span{min(open+1, len(s.Tokens)), s.After(open) - 1} }

// Find returns the first token of a span, outside brackets, that has one of some texts. It is the span's end if there is none.
func (s *Shape) Find(within Span, texts ...string) int {
	for i := within.Start; i < within.End; i = s.After(i) {
		if s.Tokens.Is(i, texts...) {
			return i
		}
	}
	return within.End
}

// Split cuts a span at a separator outside brackets, and leaves out empty parts.
func (s *Shape) Split(within Span, separator string) []Span {
	var parts []Span
	for start := within.Start; start < within.End; {
		end := s.Find(Span{start, within.End}, separator)
		if end > start {
			parts = append(parts, Span{start, end})
		}
		start = end + 1
	}
	return parts
}

// Of returns a span's tokens.
func (s *Shape) Of(span Span) syntax.Tokens {
	if span.Empty() {
		return nil
	}
	return s.Tokens[span.Start:span.End]
}

// Add notes a statement.
func (s *Shape) Add(statement Statement) {
	if !statement.Empty() {
		s.Statements = append(s.Statements, statement)
	}
}

// Sorted puts what was found in order, an outer thing before those inside it.
func (s *Shape) Sorted() *Shape {
	order := func(a, b Span) int { return cmp.Or(a.Start-b.Start, b.End-a.End) }
	slices.SortStableFunc(s.Statements, func(a, b Statement) int { return order(a.Span, b.Span) })
	slices.SortStableFunc(s.Routines, func(a, b Routine) int { return order(a.Span, b.Span) })
	return s
}

// Owner says where a token stands, by index, or -1.
type Owner struct {
	// Statement is the one whose running shows that the token was reached.
	Statement int
	Routine   int
}

// Owners places every token. A routine's heading belongs to its first statement.
func (s *Shape) Owners() []Owner {
	owners := make([]Owner, len(s.Tokens))
	var statements, routines []int
	nextStatement, nextRoutine := 0, 0
	for i := range owners {
		for ; nextStatement < len(s.Statements) && s.Statements[nextStatement].Start <= i; nextStatement++ {
			statements = append(statements, nextStatement)
		}
		for ; nextRoutine < len(s.Routines) && s.Routines[nextRoutine].Start <= i; nextRoutine++ {
			routines = append(routines, nextRoutine)
		}
		statements = stillOpen(statements, func(n int) bool { return s.Statements[n].End > i })
		routines = stillOpen(routines, func(n int) bool { return s.Routines[n].End > i })
		owner := Owner{Statement: last(statements), Routine: last(routines)}
		if owner.Routine >= 0 {
			routine := s.Routines[owner.Routine]
			if owner.Statement < 0 || s.Statements[owner.Statement].Start <= routine.Body {
				owner.Statement = -1
				if i <= routine.Body && nextStatement < len(s.Statements) && routine.Holds(s.Statements[nextStatement].Start) {
					owner.Statement = nextStatement
				}
			}
		}
		owners[i] = owner
	}
	return owners
}

func stillOpen(stack []int, open func(int) bool) []int {
	for len(stack) > 0 && !open(stack[len(stack)-1]) {
		stack = stack[:len(stack)-1]
	}
	return stack
}

func last(stack []int) int {
	if len(stack) == 0 {
		return -1
	}
	return stack[len(stack)-1]
}
