package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Pipeline returns the two sides of a script that is one pipe, or nil.
func Pipeline(script string) []Command {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil || len(file.Stmts) != 1 || file.Stmts[0].Negated || file.Stmts[0].Background {
		return nil
	}
	pipe, is := file.Stmts[0].Cmd.(*syntax.BinaryCmd)
	if !is || pipe.Op != syntax.Pipe {
		return nil
	}
	return append(source(script).links(pipe.X), source(script).links(pipe.Y)...)
}
