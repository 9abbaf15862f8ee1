package golang

import (
	"go/scanner"
	"go/token"
)

// go/parser itself allows a hundred thousand levels, which take hundreds of megabytes of stack, and it keeps every error.
const (
	maxNesting    = 5000
	maxLexerError = 100
)

// level is an open bracket, or the file.
type level struct {
	// run counts the tokens since the last comma or semicolon. Each may deepen the tree, as in a+b+c or ***p.
	run int
	// elses counts the branches of a chain, whose semicolons end a run without ending the chain.
	elses int
}

// isTooComplex bounds the depth of a file's syntax tree from above, without building the tree.
func isTooComplex(text string) bool {
	if len(text) <= maxNesting {
		return false
	}
	var lexer scanner.Scanner
	lexer.Init(token.NewFileSet().AddFile("", -1, len(text)), []byte(text), nil, 0)
	levels, depth := []level{{}}, 0
	for previous := token.ILLEGAL; previous != token.EOF; {
		_, kind, _ := lexer.Scan()
		top := &levels[len(levels)-1]
		before := top.run + top.elses
		switch {
		case kind == token.COMMA || kind == token.SEMICOLON:
			top.run = 0
		case kind == token.ELSE:
			top.run, top.elses = 0, top.elses+1
		case kind == token.IF && previous != token.ELSE:
			top.elses = 0
		default:
			top.run++
		}
		depth += top.run + top.elses - before
		switch kind {
		case token.LPAREN, token.LBRACK, token.LBRACE:
			levels = append(levels, level{})
		case token.RPAREN, token.RBRACK, token.RBRACE:
			if len(levels) > 1 {
				depth -= top.run + top.elses
				levels = levels[:len(levels)-1]
			}
		}
		if depth > maxNesting || lexer.ErrorCount > maxLexerError {
			return true
		}
		previous = kind
	}
	return false
}
