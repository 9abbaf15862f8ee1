package java

import (
	"proofmill/internal/lang/braces"
	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/syntax"
)

type reader struct{ braces.Parser }

func parseFile(file, text string) *parsed.File {
	return parsed.Read(Language{}.Tokens(file, text).Code(), func(out *parsed.Reader) {
		r := &reader{}
		r.Parser = braces.Parser{Reader: out, Declaration: r.declaration, End: r.statementEnd, Expression: r.expression}
		r.members(r.From(0))
		r.excludeTypes()
		r.Complete(&grammar)
	})
}

func (r *reader) statementEnd(within parsed.Span) int { return min(r.Find(within, ";")+1, within.End) }

// declaration reads a local class, and the call that must be a constructor's first.
func (r *reader) declaration(within parsed.Span) int {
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

func (r *reader) members(within parsed.Span) {
	r.Enter()
	defer r.Leave()
	for i := within.Start; i < within.End; {
		i = max(i+1, r.member(parsed.Span{Start: i, End: within.End}))
	}
}

func (r *reader) member(within parsed.Span) int {
	tokens := r.Tokens
	for tokens.Is(within.Start, "@") && !tokens.Is(within.Start+1, "interface") {
		within.Start = r.Annotation(within.Start).End
	}
	body := r.Find(within, "{", ";", "=")
	heading := parsed.Span{Start: within.Start, End: body}
	keyword := r.Find(heading, "class", "interface", "enum", "record")
	switch {
	case !tokens.Is(body, "{") || tokens.Is(body-1, "default"):
		end := r.statementEnd(within)
		r.expression(parsed.Span{Start: body, End: end})
		return end
	case keyword < body && tokens.Is(keyword, "enum"):
		constants := r.Inside(body)
		end := r.Find(constants, ";")
		r.members(parsed.Span{Start: end + 1, End: constants.End})
	case keyword < body && tokens.IsKind(keyword+1, syntax.Word):
		r.members(r.Inside(body))
	case !tokens.Is(heading.Start, "module", "open"):
		r.method(heading)
	}
	return r.After(body)
}

var modifiers = []string{"public", "protected", "private", "static", "final", "synchronized", "default", "strictfp"}

func (r *reader) method(heading parsed.Span) {
	r.Block(r.Inside(heading.End))
	name := r.Find(heading, "(") - 1
	if !r.Tokens.Is(name+1, "(") || name < heading.Start {
		return
	}
	results := parsed.Span{Start: heading.Start, End: name}
	for r.Tokens.Is(results.Start, modifiers...) {
		results.Start++
	}
	span := parsed.Span{Start: heading.Start, End: r.After(heading.End)}
	r.Functions = append(r.Functions, parsed.Function{
		Span: span, Name: r.Tokens[name].Text, NameAt: parsed.At(name),
		Parameters: r.parameters(r.Inside(name + 1)), Results: results, Body: heading.End,
	})
}

// expression finds lambdas' blocks, anonymous classes and the arms of a switch.
func (r *reader) expression(within parsed.Span) {
	r.Enter()
	defer r.Leave()
	tokens := r.Tokens
	for i := within.Start; i < within.End; i = r.After(i) {
		switch {
		case tokens.Is(i, "switch") && tokens.Is(r.After(i+1), "{"):
			i = r.After(i + 1)
			r.Block(r.Inside(i))
		case tokens.Is(i, "{") && tokens.Is(i-1, "->"):
			r.Block(r.Inside(i))
			r.Functions = append(r.Functions, parsed.Function{Span: parsed.Span{Start: i - 1, End: r.After(i)}, Body: i})
		case tokens.Is(i, "{") && tokens.Is(i-1, ")"):
			r.members(r.Inside(i))
		case r.After(i) > i+1:
			r.expression(r.Inside(i))
		}
	}
}
