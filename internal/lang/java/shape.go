package java

import (
	"proofmill/internal/lang/shape"
	"proofmill/internal/lang/syntax"
)

type reader struct{ shape.Braces }

func parseShape(file, text string) *shape.Shape {
	r := &reader{}
	r.Braces = shape.Braces{Shape: shape.New(Language{}.Tokens(file, text).Code()), Declaration: r.declaration, End: r.statementEnd, Expression: r.expression}
	r.members(shape.Span{End: len(r.Tokens)})
	return r.Sorted()
}

func (r *reader) statementEnd(within shape.Span) int { return min(r.Find(within, ";")+1, within.End) }

// declaration reads a local class, and the call that must be a constructor's first.
func (r *reader) declaration(within shape.Span) int {
	i := within.Start
	if r.Tokens.Is(i, "this", "super") && r.Tokens.Is(i+1, "(") {
		return r.statementEnd(within)
	}
	for r.Tokens.Is(i, "final", "abstract") {
		i++
	}
	if r.Tokens.Is(i, "class", "interface", "enum", "record") && r.Tokens.IsKind(i+1, syntax.Word) {
		return r.member(within)
	}
	return within.Start
}

func (r *reader) members(within shape.Span) {
	for i := within.Start; i < within.End; {
		i = max(i+1, r.member(shape.Span{Start: i, End: within.End}))
	}
}

func (r *reader) member(within shape.Span) int {
	tokens := r.Tokens
	for tokens.Is(within.Start, "@") && !tokens.Is(within.Start+1, "interface") {
		within.Start = r.annotationEnd(within.Start)
	}
	body := r.Find(within, "{", ";", "=")
	heading := shape.Span{Start: within.Start, End: body}
	keyword := r.Find(heading, "class", "interface", "enum", "record")
	switch {
	case !tokens.Is(body, "{") || tokens.Is(body-1, "default"):
		end := r.statementEnd(within)
		r.expression(shape.Span{Start: body, End: end})
		return end
	case keyword < body && tokens.Is(keyword, "enum"):
		constants := r.Inside(body)
		end := r.Find(constants, ";")
		r.members(shape.Span{Start: end + 1, End: constants.End})
	case keyword < body && tokens.IsKind(keyword+1, syntax.Word):
		r.members(r.Inside(body))
	case !tokens.Is(heading.Start, "module", "open"):
		r.method(heading)
	}
	return r.After(body)
}

func (r *reader) annotationEnd(at int) int {
	i := at + 2
	for r.Tokens.Is(i, ".") {
		i += 2
	}
	if r.Tokens.Is(i, "(") {
		return r.After(i)
	}
	return i
}

var modifiers = []string{"public", "protected", "private", "static", "final", "synchronized", "default", "strictfp"}

func (r *reader) method(heading shape.Span) {
	r.Block(r.Inside(heading.End))
	name := r.Find(heading, "(") - 1
	if !r.Tokens.Is(name+1, "(") || name < heading.Start {
		return
	}
	results := shape.Span{Start: heading.Start, End: name}
	for r.Tokens.Is(results.Start, modifiers...) {
		results.Start++
	}
	span := shape.Span{Start: heading.Start, End: r.After(heading.End)}
	r.Routines = append(r.Routines, shape.Routine{Span: span, Name: r.Tokens[name].Text, Body: heading.End, Results: results})
}

// expression finds lambdas' blocks, anonymous classes and the arms of a switch.
func (r *reader) expression(within shape.Span) {
	tokens := r.Tokens
	for i := within.Start; i < within.End; i = r.After(i) {
		switch {
		case tokens.Is(i, "switch") && tokens.Is(r.After(i+1), "{"):
			i = r.After(i + 1)
			r.Block(r.Inside(i))
		case tokens.Is(i, "{") && tokens.Is(i-1, "->"):
			r.Block(r.Inside(i))
			r.Routines = append(r.Routines, shape.Routine{Span: shape.Span{Start: i - 1, End: r.After(i)}, Body: i})
		case tokens.Is(i, "{") && tokens.Is(i-1, ")"):
			r.members(r.Inside(i))
		case r.After(i) > i+1:
			r.expression(r.Inside(i))
		}
	}
}
