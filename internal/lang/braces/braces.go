// Package braces parses the statements that JavaScript and Java both took from C.
package braces

import (
	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/syntax"
)

// Parser reads statements, and leaves the rest to a language's functions.
type Parser struct {
	*parsed.Reader
	// Declaration reads what is no statement, such as a class, and returns the token after it. It returns its start for anything else.
	Declaration func(within parsed.Span) int
	// End returns the token after a simple statement.
	End func(within parsed.Span) int
	// Expression finds the functions in a span.
	Expression func(within parsed.Span)
}

// Block reads a run of statements.
func (b Parser) Block(within parsed.Span) {
	for i := within.Start; i < within.End; {
		i = max(i+1, b.statement(parsed.Span{Start: i, End: within.End}, false))
	}
}

// statement returns the token after the statement that starts a span.
func (b Parser) statement(within parsed.Span, bare bool) int {
	b.Enter()
	defer b.Leave()
	i, tokens := within.Start, b.Tokens
	if within.Empty() {
		return within.End
	}
	if end := b.Declaration(within); end > i {
		return end
	}
	statement := parsed.Statement{Kind: parsed.Compound, Bare: bare}
	switch {
	case tokens.Is(i, ";"):
		return i + 1
	case tokens.Is(i, "{"):
		b.Block(b.Inside(i))
		return b.After(i)
	case tokens.Is(i, "case", "default"):
		return b.label(within)
	case tokens.IsKind(i, syntax.Word) && tokens.Is(i+1, ":"):
		return b.labelled(within, bare)
	case tokens.Is(i, "if"):
		statement.Kind, statement.Value = parsed.If, b.Inside(i+1)
		statement.End = b.clause(within)
		if tokens.Is(statement.End, "else") {
			statement.End = b.statement(parsed.Span{Start: statement.End + 1, End: within.End}, true)
		}
	case tokens.Is(i, "try"):
		statement.Kind, statement.End = parsed.Try, b.clause(within)
		for statement.End < within.End && tokens.Is(statement.End, "catch", "finally") {
			statement.End = b.clause(parsed.Span{Start: statement.End, End: within.End})
		}
	case tokens.Is(i, "do"):
		statement.End = b.End(parsed.Span{Start: b.statement(parsed.Span{Start: i + 1, End: within.End}, true), End: within.End})
	case tokens.Is(i, "for", "while", "switch", "synchronized", "with") && tokens.Is(i+1, "(", "await"):
		statement.End = b.clause(within)
	default:
		statement = b.simple(within, bare)
	}
	statement.Start, statement.End = i, min(statement.End, within.End)
	b.Add(statement)
	return statement.End
}

func (b Parser) simple(within parsed.Span, bare bool) parsed.Statement {
	statement := parsed.Statement{Span: parsed.Span{Start: within.Start, End: b.End(within)}, Bare: bare}
	if b.Tokens.Is(within.Start, "return") {
		statement.Kind, statement.Value = parsed.Return, parsed.Span{Start: within.Start + 1, End: statement.End}
		if b.Tokens.Is(statement.End-1, ";") {
			statement.Value.End--
		}
	}
	b.Expression(statement.Span)
	return statement
}

// clause reads a keyword, what it has in brackets, and the statement that it governs.
func (b Parser) clause(within parsed.Span) int {
	i := within.Start + 1
	if b.Tokens.Is(i, "await") {
		i++
	}
	if b.Tokens.Is(i, "(") {
		b.Expression(b.Inside(i))
		i = b.After(i)
	}
	return b.statement(parsed.Span{Start: i, End: within.End}, true)
}

// label reads a switch's label. What follows an arrow may be a value, beside which nothing can stand.
func (b Parser) label(within parsed.Span) int {
	end := b.Find(within, ":", "->")
	if !b.Tokens.Is(end, "->") || b.Tokens.Is(end+1, "{") {
		return end + 1
	}
	value := parsed.Span{Start: end + 1, End: b.End(parsed.Span{Start: end + 1, End: within.End})}
	b.Expression(value)
	return value.End
}

// labelled keeps a label with its loop, which a continue may name.
func (b Parser) labelled(within parsed.Span, bare bool) int {
	end := b.statement(parsed.Span{Start: within.Start + 2, End: within.End}, bare)
	if n := len(b.Statements) - 1; n >= 0 && b.Statements[n].Start == within.Start+2 {
		b.Statements[n].Start = within.Start
	}
	return end
}
