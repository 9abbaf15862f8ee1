package python

import (
	"strings"

	"proofmill/internal/lang/shape"
	"proofmill/internal/lang/syntax"
)

type reader struct {
	*shape.Shape
	text string
}

func parseShape(file, text string) *shape.Shape {
	r := reader{shape.New(Language{}.Tokens(file, text).Code()), text}
	// open are the compound statements that the next line may be inside.
	type opened struct {
		heading shape.Span
		indent  int
	}
	var open []opened
	closeTo := func(indent, end int) {
		for len(open) > 0 && open[len(open)-1].indent >= indent {
			r.compound(open[len(open)-1].heading, end)
			open = open[:len(open)-1]
		}
	}
	for i := 0; i < len(r.Tokens); {
		line := shape.Span{Start: i, End: r.lineEnd(i)}
		indent := r.Tokens[i].Offset - strings.LastIndexByte(text[:r.Tokens[i].Offset], '\n')
		if r.Tokens[i].Line == 1 {
			indent = 1 // after a byte-order mark too
		}
		closeTo(indent, i)
		if colon := r.headingEnd(line); colon < line.End {
			open = append(open, opened{shape.Span{Start: i, End: colon}, indent})
			line.Start = colon + 1
		}
		r.simple(line)
		i = line.End
	}
	closeTo(0, len(r.Tokens))
	return r.Sorted()
}

func (r reader) lineEnd(start int) int {
	for i := r.After(start); i < len(r.Tokens); i = r.After(i) {
		between := r.text[r.Tokens[i-1].End():r.Tokens[i].Offset]
		continued := r.Tokens.Is(i-1, `\`)
		if strings.Contains(between, "\n") && !continued {
			return i
		}
	}
	return len(r.Tokens)
}

// headingEnd returns the colon of a compound statement, or the end of any other line.
func (r reader) headingEnd(line shape.Span) int {
	tokens := r.Tokens
	switch {
	case tokens.Is(line.End-1, ":"):
		return line.End - 1
	case tokens.Is(line.Start, "if", "elif", "else", "for", "while", "try", "except", "finally", "with", "def", "class", "async"),
		tokens.Is(line.Start, "case") && !tokens.Is(line.Start+1, ":", "=", "."):
		return r.Find(line, ":")
	}
	return line.End
}

func (r reader) simple(line shape.Span) {
	for _, span := range r.Split(line, ";") {
		statement := shape.Statement{Span: span}
		switch tokens := r.Tokens; {
		case tokens.Is(span.Start, "@", "import", "from", "global", "nonlocal", "...", "pass"), tokens.IsKind(span.Start, syntax.String):
			continue
		case tokens.Is(span.Start, "return"):
			statement.Kind, statement.Value = shape.Return, shape.Span{Start: span.Start + 1, End: span.End}
		}
		r.Add(statement)
	}
}

// compound notes only those with an expression in which a probe can stand, and guards.
func (r reader) compound(heading shape.Span, end int) {
	tokens, keyword := r.Tokens, heading.Start
	if tokens.Is(keyword, "async") {
		keyword++
	}
	statement := shape.Statement{Span: shape.Span{Start: heading.Start, End: end}, Kind: shape.Compound, Value: shape.Span{Start: keyword + 1, End: heading.End}}
	switch {
	case tokens.Is(keyword, "def") && tokens.IsKind(keyword+1, syntax.Word):
		r.Routines = append(r.Routines, shape.Routine{Span: statement.Span, Name: tokens[keyword+1].Text, Body: heading.End})
		return
	case tokens.Is(keyword, "if", "elif"):
		statement.Kind = shape.If
	case tokens.Is(keyword, "for"):
		statement.Value.Start = r.Find(heading, "in") + 1
	case tokens.Is(keyword, "try"), tokens.Is(keyword, "with") && expectsFailure.In(r.Of(heading)):
		statement.Kind, statement.Value = shape.Guard, shape.Span{}
	case !tokens.Is(keyword, "while"):
		return
	}
	r.Add(statement)
}

var expectsFailure = syntax.Compile("raises|assertRaises*|suppress")
