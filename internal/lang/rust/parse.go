package rust

import (
	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/syntax"
)

type reader struct{ *parsed.Reader }

func parseFile(file, text string) *parsed.File {
	return parsed.Read(Language{}.Tokens(file, text).Code(), func(out *parsed.Reader) {
		r := reader{out}
		r.items(r.From(0))
		r.excludeTypes()
		r.Complete(&grammar)
		for i, statement := range r.Statements {
			r.Statements[i].Binds = statement.Branches() && r.Has(statement.Value, "let")
		}
	})
}

// items finds functions. Nothing can be put into a macro, or into what the compiler evaluates.
func (r reader) items(within parsed.Span) {
	r.Enter()
	defer r.Leave()
	tokens := r.Tokens
	for i := within.Start; i < within.End; {
		end := r.Find(parsed.Span{Start: i, End: within.End}, "{", ";")
		heading := parsed.Span{Start: i, End: end}
		keyword := r.Find(heading, "fn", "impl", "mod", "trait", "=")
		if keyword < end && !tokens.Is(keyword, "=") && !r.Has(heading, "const", "static") || r.Has(heading, "type", "use", "struct") {
			r.Exclude(heading)
		}
		switch {
		case !tokens.Is(end, "{") || keyword == end || tokens.Is(keyword, "="):
		case !tokens.Is(keyword, "fn"):
			r.items(r.Inside(end))
		case r.Find(parsed.Span{Start: i, End: keyword}, "const") == keyword && tokens.IsKind(keyword+1, syntax.Word):
			r.function(parsed.Span{Start: keyword, End: end})
		}
		i = max(i+1, r.After(end))
	}
}

func (r reader) function(heading parsed.Span) {
	function := parsed.Function{Span: parsed.Span{Start: heading.Start, End: r.After(heading.End)}, Name: r.Tokens[heading.Start+1].Text, Body: heading.End}
	function.NameAt = parsed.At(heading.Start + 1)
	heading.End = r.Find(heading, "where")
	depth := 0
	for i := heading.Start; i < heading.End && function.Results.Empty(); i = r.After(i) {
		depth += parsed.AngleNesting(r.Tokens, i)
		switch {
		case r.Tokens.Is(i, "(") && depth == 0:
			function.Parameters = r.parameters(r.Inside(i))
		case r.Tokens.Is(i, "->") && depth == 0:
			function.Results = parsed.Span{Start: i + 1, End: heading.End}
		}
	}
	r.Functions = append(r.Functions, function)
	r.block(r.Inside(function.Body))
	// The last expression is what it returns.
	if n := len(r.Statements) - 1; n >= 0 && r.Statements[n].End == function.End-1 && r.Statements[n].Kind == parsed.Simple && !r.Tokens.Is(function.End-2, ";") {
		r.Statements[n].Kind, r.Statements[n].Value = parsed.Return, r.Statements[n].Span
	}
}

func (r reader) block(within parsed.Span) {
	for i := within.Start; i < within.End; {
		i = max(i+1, r.statement(parsed.Span{Start: i, End: within.End}))
	}
}

func (r reader) statement(within parsed.Span) int {
	tokens, i := r.Tokens, within.Start
	if tokens.Is(i, "#") && tokens.Is(i+1, "!") {
		return r.After(i + 2)
	}
	for tokens.Is(i, "#") {
		i = r.After(i + 1)
	}
	rest := parsed.Span{Start: i, End: within.End}
	statement := parsed.Statement{Span: within}
	switch {
	case rest.Empty() || tokens.Is(i, ";"):
		return i + 1
	case tokens.Is(i, "use", "const", "static", "type", "extern"):
		if !tokens.Is(i+1, "fn") {
			return r.semicolonEnd(rest)
		}
		fallthrough
	case tokens.Is(i, "fn", "impl", "mod", "trait", "struct", "enum", "pub", "macro_rules"), tokens.Is(i+1, "fn", "impl"):
		end := min(r.After(r.Find(rest, "{", ";")), within.End)
		r.items(parsed.Span{Start: i, End: end})
		return end
	case tokens.Is(i, "return"):
		statement.Kind, statement.Value = parsed.Return, parsed.Span{Start: i + 1, End: r.Find(rest, ";")}
	}
	return r.finish(statement, rest)
}

func (r reader) semicolonEnd(within parsed.Span) int { return min(r.Find(within, ";")+1, within.End) }

// finish ends a statement that starts with a block at that block, unless it goes on as an expression.
func (r reader) finish(statement parsed.Statement, rest parsed.Span) int {
	tokens, i := r.Tokens, rest.Start
	if tokens.Is(i, "'") && tokens.Is(i+2, ":") {
		i += 3
	}
	end := r.blockLike(parsed.Span{Start: i, End: rest.End})
	if end > i && !tokens.Is(end, ".", "?") {
		statement.End, statement.Kind = min(end, rest.End), parsed.Compound
		if tokens.Is(i, "if") {
			statement.Kind, statement.Value = parsed.If, r.condition(parsed.Span{Start: i, End: rest.End})
		}
	} else {
		statement.End = r.semicolonEnd(rest)
	}
	r.expression(parsed.Span{Start: end, End: statement.End})
	r.Add(statement)
	return statement.End
}

// condition returns what follows a keyword, up to its block. A pattern before it may have braces too.
func (r reader) condition(within parsed.Span) parsed.Span {
	condition := parsed.Span{Start: within.Start + 1, End: within.End}
	from := condition
	switch {
	case r.Tokens.Is(within.Start, "for"):
		from.Start = r.Find(condition, "in")
	case r.Tokens.Is(condition.Start, "let"):
		from.Start = r.Find(condition, "=")
	}
	for {
		condition.End = r.Find(from, "{")
		inner := r.Find(parsed.Span{Start: from.Start, End: condition.End}, "match", "unsafe", "if", "else")
		if inner == condition.End || condition.End == within.End {
			return condition
		}
		from.Start = r.After(condition.End)
	}
}

// blockLike reads an expression that ends in a block, and returns the token after it, or the span's start for any other.
func (r reader) blockLike(within parsed.Span) int {
	r.Enter()
	defer r.Leave()
	tokens, i := r.Tokens, within.Start
	if tokens.Is(i, "{") {
		r.block(r.Inside(i))
		return r.After(i)
	}
	if !tokens.Is(i, "if", "while", "for", "loop", "match", "unsafe") {
		return i
	}
	condition := parsed.Span{Start: i + 1, End: i + 1}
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
	next := parsed.Span{Start: end + 1, End: within.End}
	end = r.blockLike(next)
	if tokens.Is(next.Start, "if") {
		r.Add(parsed.Statement{Span: parsed.Span{Start: next.Start, End: min(end, within.End)}, Kind: parsed.ElseIf, Value: r.condition(next)})
	}
	return end
}

func (r reader) arms(within parsed.Span) {
	for i := r.Find(within, "=>"); i < within.End; i = r.Find(within, "=>") {
		within.Start = i + 1
		end := r.blockLike(within)
		if end == within.Start || r.Tokens.Is(end, ".", "?") {
			from := end
			end = r.armEnd(parsed.Span{Start: end, End: within.End})
			r.expression(parsed.Span{Start: from, End: end})
		}
		if !r.Tokens.Is(within.Start, "{") {
			r.Add(parsed.Statement{Span: parsed.Span{Start: within.Start, End: min(end, within.End)}, Bare: true})
		}
		within.Start = max(end, within.Start)
	}
}

// armEnd takes the last comma before the next arm, since types and closures have commas outside brackets.
func (r reader) armEnd(within parsed.Span) int {
	next := r.Find(within, "=>")
	end := next
	for i := within.Start; i < next; i = r.After(i) {
		if r.Tokens.Is(i, ",") && (next < within.End || i == within.End-1) {
			end = i
		}
	}
	return end
}

func (r reader) expression(within parsed.Span) {
	r.Enter()
	defer r.Leave()
	tokens := r.Tokens
	for i := within.Start; i < within.End; {
		next := r.After(i)
		switch {
		case tokens.Is(i, "!") && tokens.IsKind(i-1, syntax.Word) && tokens[i-1].End() == tokens[i].Offset:
			next = r.After(i + 1)
		case tokens.Is(i, "{") && tokens.Is(i-1, "|", "||", "=", "else", "move", "async"), tokens.Is(i, "if", "while", "loop", "match", "unsafe"):
			next = r.blockLike(parsed.Span{Start: i, End: within.End})
		case next > i+1:
			r.expression(r.Inside(i))
		}
		i = max(next, i+1)
	}
}
