package rust

import (
	"proofmill/internal/lang/shape"
	"proofmill/internal/lang/syntax"
)

type reader struct{ *shape.Shape }

func parseShape(file, text string) *shape.Shape {
	r := reader{shape.New(Language{}.Tokens(file, text).Code())}
	r.items(shape.Span{End: len(r.Tokens)})
	return r.Sorted()
}

// items finds functions. Nothing can be put into a macro, or into what the compiler evaluates.
func (r reader) items(within shape.Span) {
	tokens := r.Tokens
	for i := within.Start; i < within.End; {
		end := r.Find(shape.Span{Start: i, End: within.End}, "{", ";")
		heading := shape.Span{Start: i, End: end}
		keyword := r.Find(heading, "fn", "impl", "mod", "trait", "=")
		switch {
		case !tokens.Is(end, "{") || keyword == end || tokens.Is(keyword, "="):
		case !tokens.Is(keyword, "fn"):
			r.items(r.Inside(end))
		case r.Find(shape.Span{Start: i, End: keyword}, "const") == keyword && tokens.IsKind(keyword+1, syntax.Word):
			r.function(shape.Span{Start: keyword, End: end})
		}
		i = max(i+1, r.After(end))
	}
}

func (r reader) function(heading shape.Span) {
	routine := shape.Routine{Span: shape.Span{Start: heading.Start, End: r.After(heading.End)}, Name: r.Tokens[heading.Start+1].Text, Body: heading.End}
	heading.End = r.Find(heading, "where")
	depth := 0
	for i := heading.Start; i < heading.End && routine.Results.Empty(); i = r.After(i) {
		switch {
		case r.Tokens.Is(i, "<"):
			depth++
		case r.Tokens.Is(i, ">", ">>"):
			depth -= len(r.Tokens[i].Text)
		case r.Tokens.Is(i, "->") && depth == 0:
			routine.Results = shape.Span{Start: i + 1, End: heading.End}
		}
	}
	r.Routines = append(r.Routines, routine)
	r.block(r.Inside(routine.Body))
	// The last expression is what it returns.
	if n := len(r.Statements) - 1; n >= 0 && r.Statements[n].End == routine.End-1 && r.Statements[n].Kind == shape.Simple && !r.Tokens.Is(routine.End-2, ";") {
		r.Statements[n].Kind, r.Statements[n].Value = shape.Return, r.Statements[n].Span
	}
}

func (r reader) block(within shape.Span) {
	for i := within.Start; i < within.End; {
		i = max(i+1, r.statement(shape.Span{Start: i, End: within.End}))
	}
}

func (r reader) statement(within shape.Span) int {
	tokens, i := r.Tokens, within.Start
	if tokens.Is(i, "#") && tokens.Is(i+1, "!") {
		return r.After(i + 2)
	}
	for tokens.Is(i, "#") {
		i = r.After(i + 1)
	}
	rest := shape.Span{Start: i, End: within.End}
	statement := shape.Statement{Span: shape.Span{Start: within.Start, End: min(r.Find(rest, ";")+1, within.End)}}
	switch {
	case rest.Empty() || tokens.Is(i, ";"):
		return i + 1
	case tokens.Is(i, "use", "const", "static", "type", "extern"):
		if !tokens.Is(i+1, "fn") {
			return statement.End
		}
		fallthrough
	case tokens.Is(i, "fn", "impl", "mod", "trait", "struct", "enum", "pub", "macro_rules"), tokens.Is(i+1, "fn", "impl"):
		end := min(r.After(r.Find(rest, "{", ";")), within.End)
		r.items(shape.Span{Start: i, End: end})
		return end
	case tokens.Is(i, "return"):
		statement.Kind, statement.Value = shape.Return, shape.Span{Start: i + 1, End: r.Find(rest, ";")}
	}
	return r.finish(statement, rest)
}

// finish ends a statement that starts with a block at that block, unless it goes on as an expression.
func (r reader) finish(statement shape.Statement, rest shape.Span) int {
	tokens, i := r.Tokens, rest.Start
	if tokens.Is(i, "'") && tokens.Is(i+2, ":") {
		i += 3
	}
	end := r.blockLike(shape.Span{Start: i, End: rest.End})
	if end > i && !tokens.Is(end, ".", "?") {
		statement.End, statement.Kind = min(end, rest.End), shape.Compound
		if tokens.Is(i, "if") {
			statement.Kind, statement.Value = shape.If, r.condition(shape.Span{Start: i, End: rest.End})
		}
	}
	r.expression(shape.Span{Start: end, End: statement.End})
	r.Add(statement)
	return statement.End
}

// condition returns what follows a keyword, up to its block. A pattern before it may have braces too.
func (r reader) condition(within shape.Span) shape.Span {
	condition := shape.Span{Start: within.Start + 1, End: within.End}
	from := condition
	switch {
	case r.Tokens.Is(within.Start, "for"):
		from.Start = r.Find(condition, "in")
	case r.Tokens.Is(condition.Start, "let"):
		from.Start = r.Find(condition, "=")
	}
	for {
		condition.End = r.Find(from, "{")
		inner := r.Find(shape.Span{Start: from.Start, End: condition.End}, "match", "unsafe", "if", "else")
		if inner == condition.End || condition.End == within.End {
			return condition
		}
		from.Start = r.After(condition.End)
	}
}

// blockLike reads an expression that ends in a block, and returns the token after it, or the span's start for any other.
func (r reader) blockLike(within shape.Span) int {
	tokens, i := r.Tokens, within.Start
	if tokens.Is(i, "{") {
		r.block(r.Inside(i))
		return r.After(i)
	}
	if !tokens.Is(i, "if", "while", "for", "loop", "match", "unsafe") {
		return i
	}
	condition := shape.Span{Start: i + 1, End: i + 1}
	if !tokens.Is(i, "loop", "unsafe") {
		condition = r.condition(within)
	}
	r.expression(condition)
	if tokens.Is(i, "match") {
		r.arms(r.Inside(condition.End))
	} else {
		r.block(r.Inside(condition.End))
	}
	end := r.After(condition.End)
	if !tokens.Is(i, "if") || !tokens.Is(end, "else") {
		return end
	}
	next := shape.Span{Start: end + 1, End: within.End}
	end = r.blockLike(next)
	if tokens.Is(next.Start, "if") {
		r.Add(shape.Statement{Span: shape.Span{Start: next.Start, End: min(end, within.End)}, Kind: shape.ElseIf, Value: r.condition(next)})
	}
	return end
}

func (r reader) arms(within shape.Span) {
	for i := r.Find(within, "=>"); i < within.End; i = r.Find(within, "=>") {
		within.Start = i + 1
		end := r.blockLike(within)
		if end == within.Start || r.Tokens.Is(end, ".", "?") {
			from := end
			end = r.armEnd(shape.Span{Start: end, End: within.End})
			r.expression(shape.Span{Start: from, End: end})
		}
		if !r.Tokens.Is(within.Start, "{") {
			r.Add(shape.Statement{Span: shape.Span{Start: within.Start, End: min(end, within.End)}, Bare: true})
		}
		within.Start = max(end, within.Start)
	}
}

// armEnd takes the last comma before the next arm, since types and closures have commas outside brackets.
func (r reader) armEnd(within shape.Span) int {
	next := r.Find(within, "=>")
	end := next
	for i := within.Start; i < next; i = r.After(i) {
		if r.Tokens.Is(i, ",") && (next < within.End || i == within.End-1) {
			end = i
		}
	}
	return end
}

func (r reader) expression(within shape.Span) {
	tokens := r.Tokens
	for i := within.Start; i < within.End; {
		next := r.After(i)
		switch {
		case tokens.Is(i, "!") && tokens.IsKind(i-1, syntax.Word) && tokens[i-1].End() == tokens[i].Offset:
			next = r.After(i + 1)
		case tokens.Is(i, "{") && tokens.Is(i-1, "|", "||", "=", "else", "move", "async"), tokens.Is(i, "if", "while", "loop", "match", "unsafe"):
			next = r.blockLike(shape.Span{Start: i, End: within.End})
		case next > i+1:
			r.expression(r.Inside(i))
		}
		i = max(next, i+1)
	}
}
