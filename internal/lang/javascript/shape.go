package javascript

import (
	"path"
	"slices"
	"strings"

	"proofmill/internal/lang/shape"
	"proofmill/internal/lang/syntax"
)

// reader finds the statements of JavaScript, and steps over TypeScript's types.
type reader struct {
	shape.Braces
	typed bool
}

func isTyped(file string) bool { return strings.Contains(path.Ext(file), "ts") }

func parseShape(file, text string) *shape.Shape {
	if strings.Contains(path.Base(file), ".d.") && isTyped(file) {
		return nil
	}
	r := &reader{typed: isTyped(file)}
	r.Braces = shape.Braces{
		Shape: shape.New(withoutShebang(Language{}.Tokens(file, text).Code(), text)), Declaration: r.declaration, End: r.statementEnd,
		Expression: func(within shape.Span) { r.expression(within, false) },
	}
	r.Block(shape.Span{End: len(r.Tokens)})
	return r.Sorted()
}

func withoutShebang(tokens syntax.Tokens, text string) syntax.Tokens {
	if !strings.HasPrefix(text, "#!") {
		return tokens
	}
	return slices.DeleteFunc(tokens, func(t syntax.Token) bool { return t.Line == 1 })
}

// declaration reads what does not run where it stands, or must stay first.
func (r *reader) declaration(within shape.Span) int {
	tokens, i := r.Tokens, within.Start
	for tokens.Is(i, "export", "default", "async", "abstract") && !tokens.Is(i+1, ":") {
		i++
	}
	named := tokens.IsKind(i+1, syntax.Word) && !tokens.StartsLine(i+1)
	exported := i > within.Start && tokens.Is(within.Start, "export")
	switch {
	case tokens.Is(i, "function"):
		return r.function(shape.Span{Start: i, End: within.End})
	case tokens.Is(i, "class", "@"):
		end := min(r.After(r.Find(shape.Span{Start: r.Find(within, "class"), End: within.End}, "{")), within.End)
		r.expression(shape.Span{Start: i, End: end}, false)
		return end
	case named && (tokens.Is(i, "interface", "enum") || tokens.Is(i+1, "enum")):
		return r.After(r.Find(within, "{"))
	case named && tokens.Is(i, "namespace", "module"):
		body := r.Find(within, "{")
		r.Block(r.Inside(body))
		return r.After(body)
	case tokens.Is(i, "import") && !tokens.Is(i+1, "(", "."), named && tokens.Is(i, "type", "declare"), exported && tokens.Is(i, "{", "*", "type"):
		return r.statementEnd(within)
	case tokens.Is(i, "super") && tokens.Is(i+1, "("), tokens.IsKind(i, syntax.String) && strings.HasPrefix(tokens[i].Value(), "use "):
		end := r.statementEnd(within)
		r.expression(shape.Span{Start: i, End: end}, false)
		return end
	}
	return within.Start
}

// function reads a declared one, which has no body if it is an overload.
func (r *reader) function(within shape.Span) int {
	parameters := r.Find(within, "(")
	if end, is := r.routine(shape.Span{Start: parameters, End: within.End}); is {
		return end
	}
	return r.statementEnd(within)
}

func (r *reader) statementEnd(within shape.Span) int {
	end := r.valueEnd(within, ";")
	if end < within.End && r.Tokens.Is(end, ";") {
		end++
	}
	return end
}

var (
	joining      = []string{"in", "of", "instanceof", "as", "satisfies", "extends"}
	wantsOperand = slices.Concat(joining, []string{"new", "typeof", "void", "delete", "await", "const", "let", "var", "export", "import", "keyof"})
)

// valueEnd stops at one of some marks, or where a line ends as if with a semicolon.
func (r *reader) valueEnd(within shape.Span, marks ...string) int {
	tokens := r.Tokens
	for i := within.Start; i < within.End; i = r.After(i) {
		if tokens.Is(i, marks...) {
			return i
		}
		if i == within.Start || !tokens.StartsLine(i) {
			continue
		}
		ends := tokens.Is(i-1, ")", "]", "}", "++", "--", "!") || !tokens.IsKind(i-1, syntax.Symbol) && !tokens.Is(i-1, wantsOperand...) || tokens.Is(i-2, ".")
		starts := tokens.Is(i, "++", "--", "!", "@", "#") || !tokens.IsKind(i, syntax.Symbol) && !tokens.Is(i, joining...) && tokens[i].Text[0] != '`'
		endsType := r.typed && tokens.Is(i-1, ">") && tokens[i-2].End() == tokens[i-1].Offset && !tokens.Is(i-2, "/")
		if (ends || endsType) && starts || tokens.Is(i-1, "return") {
			return i
		}
	}
	return within.End
}

// expression finds routines. Among an object's members a colon comes before a value, and elsewhere before a type.
func (r *reader) expression(within shape.Span, members bool) {
	tokens := r.Tokens
	questions, inClass := 0, false
	for i := within.Start; i < within.End; {
		rest, next := shape.Span{Start: i, End: within.End}, r.After(i)
		switch {
		case tokens.Is(i, "?") && !tokens.Is(i+1, ":", ",", ")"):
			questions++
		case tokens.Is(i, ":") && questions > 0:
			questions--
		case r.typed && (tokens.Is(i, ":") && !members || r.casts(i)):
			next = max(next, r.typeEnd(shape.Span{Start: i + 1, End: within.End}))
		case r.typed && tokens.Is(i, "<") && r.argumentsEnd(rest) > i:
			next = r.argumentsEnd(rest)
		case tokens.Is(i, "class") && !tokens.Is(i-1, ".") && !tokens.Is(i+1, ":", "="):
			inClass = true
		case tokens.Is(i, "{"):
			r.expression(r.Inside(i), !inClass)
			inClass = false
		default:
			next = r.operand(rest, !inClass && (questions == 0 || !tokens.Is(next, ":")))
		}
		i = max(next, i+1)
	}
}

func (r *reader) operand(within shape.Span, mayBeRoutine bool) int {
	if mayBeRoutine {
		if end, is := r.routine(within); is {
			return end
		}
	}
	if inside := r.Inside(within.Start); !inside.Empty() {
		r.expression(inside, false)
	}
	return r.After(within.Start)
}

// routine reads one whose parameters start a span.
func (r *reader) routine(within shape.Span) (end int, is bool) {
	tokens, start := r.Tokens, within.Start
	body := r.After(start)
	bracketed := tokens.Is(start, "(")
	if bracketed && r.typed && tokens.Is(body, ":") {
		body = r.typeEnd(shape.Span{Start: body + 1, End: within.End})
	}
	arrow := tokens.Is(body, "=>") && (bracketed || tokens.IsKind(start, syntax.Word))
	if body >= within.End || !arrow && (!bracketed || !tokens.Is(body, "{")) {
		return start, false
	}
	if arrow && tokens.Is(body+1, "{") {
		body++
	}
	if tokens.Is(body, "{") {
		end = r.After(body)
		r.Block(r.Inside(body))
	} else {
		value := shape.Span{Start: body + 1, End: r.arrowEnd(shape.Span{Start: body + 1, End: within.End})}
		r.Add(shape.Statement{Span: value, Kind: shape.Result, Value: value})
		r.expression(value, false)
		end = max(value.End, body+1)
	}
	r.Routines = append(r.Routines, shape.Routine{Span: shape.Span{Start: start, End: end}, Name: r.nameBefore(start, arrow), Body: body})
	return end, true
}

// arrowEnd stops too at a colon that belongs to a question outside it.
func (r *reader) arrowEnd(within shape.Span) int {
	within.End = r.valueEnd(within, ";")
	questions := 0
	for i := within.Start; i < within.End; i = r.After(i) {
		switch tokens := r.Tokens; {
		case r.typed && tokens.Is(i, "<"):
			i = max(i, r.argumentsEnd(shape.Span{Start: i, End: within.End})-1)
		case tokens.Is(i, "?"):
			questions++
		case tokens.Is(i, ":") && questions > 0:
			questions--
		case tokens.Is(i, ":") && r.typed && tokens.Is(i-1, ")") && tokens.Is(r.typeEnd(shape.Span{Start: i + 1, End: within.End}), "=>", "{"):
		case tokens.Is(i, ":", ","), tokens.IsKind(i, syntax.String) && tokens[i].Text[0] == '}':
			return i
		}
	}
	return within.End
}

// nameBefore finds a routine's own name, or the one that it is assigned to.
func (r *reader) nameBefore(parameters int, arrow bool) string {
	tokens, i := r.Tokens, parameters-1
	for tokens.Is(i, ">") && i > parameters-maxTypeTokens {
		for i > 0 && i > parameters-maxTypeTokens && !tokens.Is(i, "<") {
			i--
		}
		i--
	}
	assigned := arrow
	for tokens.Is(i, "async", "function", "*") {
		assigned = true
		i--
	}
	if assigned && !tokens.Is(i, "=", ":") {
		return ""
	}
	if assigned {
		i--
	}
	if !tokens.IsKind(i, syntax.Word) {
		return ""
	}
	return tokens[i].Text
}
