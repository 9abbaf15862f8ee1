package python

import (
	"iter"
	"strings"

	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/syntax"
)

type reader struct {
	*parsed.Reader
	text string
	// overloads has the first token of each line that follows the decorator typing.overload, up to its definition.
	overloads map[int]bool
}

func parseFile(file, text string) *parsed.File {
	return readTokens(text, Language{}.Tokens(file, text).Code())
}

func readTokens(text string, tokens syntax.Tokens) *parsed.File {
	return parsed.Read(tokens, func(out *parsed.Reader) {
		reader{out, text, map[int]bool{}}.lines()
		out.Complete(&grammar)
	})
}

func (r reader) lines() {
	// open are the compound statements that the next line may be inside.
	type opened struct {
		heading parsed.Span
		indent  int
	}
	var open []opened
	closeTo := func(indent, end int) {
		for len(open) > 0 && open[len(open)-1].indent >= indent {
			r.compound(open[len(open)-1].heading, end)
			open = open[:len(open)-1]
		}
	}
	for line := range logicalLines(r.Brackets, r.text) {
		i := line.Start
		indent := indentOf(r.text, r.Tokens[i])
		closeTo(indent, i)
		if r.Tokens.Is(i, "@") && (r.overloads[i] || r.Tokens.Is(line.End-1, "overload")) {
			r.overloads[line.End] = true
		}
		if colon := r.headingEnd(line); colon < line.End {
			open = append(open, opened{parsed.Span{Start: i, End: colon}, indent})
			line.Start = colon + 1
		}
		r.simple(line)
	}
	closeTo(0, len(r.Tokens))
}

// indentOf returns the column of a token that starts a line.
func indentOf(text string, first syntax.Token) int {
	if first.Line == 1 {
		return 0 // after a byte-order mark too
	}
	return first.Offset - strings.LastIndexByte(text[:first.Offset], '\n') - 1
}

// logicalLines yields each line, with the lines that continue it.
func logicalLines(source *parsed.Brackets, text string) iter.Seq[parsed.Span] {
	return func(yield func(parsed.Span) bool) {
		for line := (parsed.Span{}); line.End < len(source.Tokens); {
			line = parsed.Span{Start: line.End, End: lineEnd(source, text, line.End)}
			if !yield(line) {
				return
			}
		}
	}
}

// lineEnd returns the token after a logical line.
func lineEnd(r *parsed.Brackets, text string, start int) int {
	for i := r.After(start); i < len(r.Tokens); i = r.After(i) {
		between := text[r.Tokens[i-1].End():r.Tokens[i].Offset]
		continued := r.Tokens.Is(i-1, `\`)
		if strings.Contains(between, "\n") && !continued {
			return i
		}
	}
	return len(r.Tokens)
}

// headingEnd returns the colon of a compound statement, or the end of any other line.
func (r reader) headingEnd(line parsed.Span) int {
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

func (r reader) simple(line parsed.Span) {
	for _, span := range r.Split(line, ";") {
		statement := parsed.Statement{Span: span}
		switch tokens := r.Tokens; {
		case tokens.Is(span.Start, "@", "import", "from", "global", "nonlocal"), tokens.IsKind(span.Start, syntax.String) && span == parsed.At(span.Start):
			r.Exclude(span)
			continue
		case tokens.Is(span.Start, "...", "pass"), tokens.IsKind(span.Start, syntax.String):
			continue
		case tokens.Is(span.Start, "return"):
			statement.Kind, statement.Value = parsed.Return, parsed.Span{Start: span.Start + 1, End: span.End}
		}
		r.Add(statement)
	}
}

// compound notes only the statements with an expression in which a probe can stand, and those that catch failures.
func (r reader) compound(heading parsed.Span, end int) {
	tokens, keyword := r.Tokens, heading.Start
	if tokens.Is(keyword, "async") {
		keyword++
	}
	statement := parsed.Statement{Span: parsed.Span{Start: heading.Start, End: end}, Kind: parsed.Compound, Value: parsed.Span{Start: keyword + 1, End: heading.End}}
	switch {
	case tokens.Is(keyword, "def") && tokens.IsKind(keyword+1, syntax.Word) && !statement.Value.Empty():
		if r.overloads[heading.Start] { // a type, which the last definition of the name replaces
			r.Exclude(statement.Span)
		} else {
			r.function(statement.Span, statement.Value)
		}
		return
	case tokens.Is(keyword, "if", "elif"):
		statement.Kind = parsed.If
	case tokens.Is(keyword, "for"):
		statement.Value.Start = r.Find(heading, "in") + 1
	case tokens.Is(keyword, "try"), tokens.Is(keyword, "with") && expectsFailure.In(r.Of(heading)):
		statement.Kind, statement.Value = parsed.Try, parsed.Span{}
	case !tokens.Is(keyword, "while"):
		return
	}
	r.Add(statement)
}

var expectsFailure = syntax.Compile("raises|assertRaises*|suppress")
