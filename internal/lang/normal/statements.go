package normal

import "proofmill/internal/lang/syntax"

// Statements cuts the tokens of a file or a block into its outermost statements, each with its decorators.
func (s Source) Statements(tokens syntax.Tokens) (statements []syntax.Tokens) {
	start, line, depth, column := 0, 0, 0, 0
	for i := range tokens {
		if s.Indents && i == 0 {
			column = s.column(tokens[0])
		}
		starts := false
		switch {
		case i == 0 || depth > 0 || tokens.Is(i, "else", "elif", "except", "catch", "finally"):
		case !s.Indents:
			starts = s.follows(tokens, i) && !awaitsBody(tokens[start:i])
		case startsLogicalLine(tokens, i):
			starts = s.column(tokens[i]) <= column && !tokens.Is(line, "@")
			line = i
		}
		if starts {
			statements, start = append(statements, tokens[start:i]), i
		}
		depth += tokens.Nesting(i)
	}
	if start < len(tokens) {
		statements = append(statements, tokens[start:])
	}
	return statements
}

// awaitsBody is true of the bare head of a loop or a condition.
func awaitsBody(tokens syntax.Tokens) bool {
	return tokens.Is(0, "if", "for", "while") && tokens.Is(1, "(") && tokens.Next(2, ")") == len(tokens)-1
}

// follows reports whether a token outside all brackets starts a new statement, where braces make blocks.
func (s Source) follows(tokens syntax.Tokens, i int) bool {
	goesOn := tokens.IsKind(i, syntax.Symbol) && !tokens.Is(i, "@", "#")
	switch {
	case tokens.Is(i-1, ";"):
		return true
	case s.OptionalSemicolons:
		return tokens.StartsLine(i) && !goesOn && (!tokens.IsKind(i-1, syntax.Symbol) || tokens.Nesting(i-1) < 0)
	}
	return tokens.Is(i-1, "}") && !goesOn
}

// Block parts a statement that ends in a block into what comes before the block, and what is in it.
func (s Source) Block(statement syntax.Tokens) (head, body syntax.Tokens) {
	if s.Indents {
		colon := statement.Next(0, ":")
		return statement[:colon+1], statement[colon+1:]
	}
	end := len(statement) - 1
	for statement.Is(end, ")", ";", ",") {
		end--
	}
	if !statement.Is(end, "}") {
		return nil, statement
	}
	for i, depth := end, 0; i >= 0; i-- {
		if depth += statement.Nesting(i); depth == 0 {
			return statement[:i+1], statement[i+1 : end]
		}
	}
	return nil, statement
}
