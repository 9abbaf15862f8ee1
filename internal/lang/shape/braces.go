package shape

import "proofmill/internal/lang/syntax"

// Braces reads the statements that C's descendants share, as JavaScript and Java write them.
type Braces struct {
	*Shape
	// Declaration reads what is no statement, such as a class, and returns the token after it. It returns its start for anything else.
	Declaration func(within Span) int
	// End returns the token after a simple statement.
	End func(within Span) int
	// Expression finds the routines in a span.
	Expression func(within Span)
}

// Block reads a run of statements.
func (b Braces) Block(within Span) {
	for i := within.Start; i < within.End; {
		i = max(i+1, b.statement(Span{i, within.End}, false))
	}
}

// statement returns the token after the one that starts a span.
func (b Braces) statement(within Span, bare bool) int {
	i, tokens := within.Start, b.Tokens
	if within.Empty() {
		return within.End
	}
	if end := b.Declaration(within); end > i {
		return end
	}
	statement := Statement{Kind: Compound, Bare: bare}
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
		statement.Kind, statement.Value = If, b.Inside(i+1)
		statement.End = b.clause(within)
		if tokens.Is(statement.End, "else") {
			statement.End = b.statement(Span{statement.End + 1, within.End}, true)
		}
	case tokens.Is(i, "try"):
		statement.Kind, statement.End = Guard, b.clause(within)
		for statement.End < within.End && tokens.Is(statement.End, "catch", "finally") {
			statement.End = b.clause(Span{statement.End, within.End})
		}
	case tokens.Is(i, "do"):
		statement.End = b.End(Span{b.statement(Span{i + 1, within.End}, true), within.End})
	case tokens.Is(i, "for", "while", "switch", "synchronized", "with") && tokens.Is(i+1, "(", "await"):
		statement.End = b.clause(within)
	default:
		statement = b.simple(within, bare)
	}
	statement.Start, statement.End = i, min(statement.End, within.End)
	b.Add(statement)
	return statement.End
}

func (b Braces) simple(within Span, bare bool) Statement {
	statement := Statement{Span: Span{within.Start, b.End(within)}, Bare: bare}
	if b.Tokens.Is(within.Start, "return") {
		statement.Kind, statement.Value = Return, Span{within.Start + 1, statement.End}
		if b.Tokens.Is(statement.End-1, ";") {
			statement.Value.End--
		}
	}
	b.Expression(statement.Span)
	return statement
}

// clause reads a keyword, what it has in brackets, and the statement that it governs.
func (b Braces) clause(within Span) int {
	i := within.Start + 1
	if b.Tokens.Is(i, "await") {
		i++
	}
	if b.Tokens.Is(i, "(") {
		b.Expression(b.Inside(i))
		i = b.After(i)
	}
	return b.statement(Span{i, within.End}, true)
}

// label reads a switch's label. What follows an arrow may be a value, beside which nothing can stand.
func (b Braces) label(within Span) int {
	end := b.Find(within, ":", "->")
	if !b.Tokens.Is(end, "->") || b.Tokens.Is(end+1, "{") {
		return end + 1
	}
	value := Span{end + 1, b.End(Span{end + 1, within.End})}
	b.Expression(value)
	return value.End
}

// labelled keeps a label with its loop, which a continue may name.
func (b Braces) labelled(within Span, bare bool) int {
	end := b.statement(Span{within.Start + 2, within.End}, bare)
	if n := len(b.Statements) - 1; n >= 0 && b.Statements[n].Start == within.Start+2 {
		b.Statements[n].Start = within.Start
	}
	return end
}
