// Package parser fills in a parsed file from JavaScript or TypeScript, with or without JSX.
package parser

import (
	"path"
	"slices"
	"strings"

	"proofmill/internal/lang/braces"
	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/syntax"
)

// reader finds the statements of JavaScript, and steps over TypeScript's types.
type reader struct {
	braces.Parser
	typed, hasJSX bool
}

// IsTyped reports whether a file is TypeScript.
func IsTyped(file string) bool { return strings.Contains(path.Ext(file), "ts") }

// Parse returns nil for a file of type declarations.
func Parse(file, text string) *parsed.File {
	if strings.Contains(path.Base(file), ".d.") && IsTyped(file) {
		return nil
	}
	return ParseTokens(file, Tokens(text).Code())
}

// ParseTokens is Parse for tokens that hold no comments, and takes a file of any kind.
func ParseTokens(file string, tokens syntax.Tokens) *parsed.File {
	return parsed.Read(tokens, func(out *parsed.Reader) {
		r := &reader{typed: IsTyped(file), hasJSX: !strings.HasSuffix(file, "ts")}
		r.Parser = braces.Parser{
			Reader: out, Declaration: r.declaration, End: r.statementEnd,
			Expression: func(within parsed.Span) { r.expression(within, false) },
		}
		r.Block(r.From(0))
		r.excludeMarkup()
		r.Complete(&grammar)
	})
}

// declaration reads what does not run where it stands, or must stay first.
func (r *reader) declaration(within parsed.Span) int {
	tokens, i := r.Tokens, within.Start
	for tokens.Is(i, "export", "default", "async", "abstract") && !tokens.Is(i+1, ":") {
		i++
	}
	named := tokens.IsKind(i+1, syntax.Word) && !tokens.StartsLine(i+1)
	switch {
	case tokens.Is(i, "function"):
		return r.declaredFunction(parsed.Span{Start: i, End: within.End})
	case tokens.Is(i, "class", "@"):
		end := min(r.After(r.Find(parsed.Span{Start: r.Find(within, "class"), End: within.End}, "{")), within.End)
		r.expression(parsed.Span{Start: i, End: end}, false)
		return end
	case named && tokens.Is(i, "interface"):
		return r.excludeUpTo(i, r.After(r.Find(within, "{")))
	case named && (tokens.Is(i, "enum") || tokens.Is(i+1, "enum")):
		return r.After(r.Find(within, "{"))
	case named && tokens.Is(i, "namespace", "module"):
		body := r.Find(within, "{")
		r.Block(r.Inside(body))
		return r.After(body)
	case named && tokens.Is(i, "type", "declare"), r.isModuleSyntax(within.Start, i):
		return r.excludeUpTo(i, r.statementEnd(within))
	case tokens.Is(i, "super") && tokens.Is(i+1, "("):
		end := r.statementEnd(within)
		r.expression(parsed.Span{Start: i, End: end}, false)
		return end
	}
	return within.Start
}

// isModuleSyntax is true of an import, a list of exports or a directive. The token follows the statement's modifiers.
func (r *reader) isModuleSyntax(start, i int) bool {
	tokens := r.Tokens
	imports := tokens.Is(i, "import") && !tokens.Is(i+1, "(", ".")
	exports := i > start && tokens.Is(start, "export") && tokens.Is(i, "*", "type") || i == start+1 && tokens.Is(start, "export") && tokens.Is(i, "{")
	return imports || exports || tokens.IsKind(i, syntax.String) && strings.HasPrefix(tokens[i].Value(), "use ")
}

// excludeUpTo excludes some tokens, and returns their end.
func (r *reader) excludeUpTo(start, end int) int {
	r.Exclude(parsed.Span{Start: start, End: end})
	return end
}

// declaredFunction reads a function's declaration, which has no body if it is an overload.
func (r *reader) declaredFunction(within parsed.Span) int {
	parameters := r.Find(within, "(")
	if end, is := r.function(parsed.Span{Start: parameters, End: within.End}); is {
		return end
	}
	return r.statementEnd(within)
}

// statementEnd returns the token after a semicolon, or after a line that ends as if with a semicolon.
func (r *reader) statementEnd(within parsed.Span) int {
	for i := within.Start; i < within.End; i = r.After(i) {
		if r.Tokens.Is(i, ";") {
			return i + 1
		}
		if i > within.Start && r.lineEndsBefore(i) {
			return i
		}
	}
	return within.End
}

var (
	joining      = []string{"in", "of", "instanceof", "as", "satisfies", "extends"}
	wantsOperand = slices.Concat(joining, []string{"new", "typeof", "void", "delete", "await", "const", "let", "var", "export", "import", "keyof"})
)

// lineEndsBefore reports whether a semicolon is implied before a token.
func (r *reader) lineEndsBefore(i int) bool {
	tokens := r.Tokens
	if !tokens.StartsLine(i) {
		return false
	}
	ends := tokens.Is(i-1, ")", "]", "}", "++", "--", "!") || !tokens.IsKind(i-1, syntax.Symbol) && !tokens.Is(i-1, wantsOperand...) || tokens.Is(i-2, ".")
	starts := tokens.Is(i, "++", "--", "!", "@", "#") || !tokens.IsKind(i, syntax.Symbol) && !tokens.Is(i, joining...) && tokens[i].Text[0] != '`'
	endsType := r.typed && i > 1 && tokens.Is(i-1, ">") && tokens[i-2].End() == tokens[i-1].Offset && !tokens.Is(i-2, "/")
	return (ends || endsType) && starts || tokens.Is(i-1, "return")
}

// expression finds functions. Among an object's members a colon comes before a value, and elsewhere before a type.
func (r *reader) expression(within parsed.Span, members bool) {
	r.Enter()
	defer r.Leave()
	tokens := r.Tokens
	questions, inClass := 0, false
	for i := within.Start; i < within.End; {
		rest, next := parsed.Span{Start: i, End: within.End}, r.After(i)
		switch {
		case tokens.Is(i, "?") && !tokens.Is(i+1, ":", ",", ")"):
			questions++
		case tokens.Is(i, ":") && questions > 0:
			questions--
		case r.typed && (tokens.Is(i, ":") && !members || r.casts(i)):
			next = r.excludeUpTo(i, max(next, r.typeEnd(parsed.Span{Start: i + 1, End: within.End})))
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

func (r *reader) operand(within parsed.Span, mayBeFunction bool) int {
	if mayBeFunction {
		if end, is := r.function(within); is {
			return end
		}
	}
	if inside := r.Inside(within.Start); !inside.Empty() {
		r.expression(inside, false)
	}
	return r.After(within.Start)
}

// function reads a function whose parameters start a span.
func (r *reader) function(within parsed.Span) (end int, is bool) {
	tokens, start := r.Tokens, within.Start
	body := r.After(start)
	bracketed := tokens.Is(start, "(")
	if bracketed && r.typed && tokens.Is(body, ":") {
		body = r.typeEnd(parsed.Span{Start: body + 1, End: within.End})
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
		value := parsed.Span{Start: body + 1, End: r.arrowEnd(parsed.Span{Start: body + 1, End: within.End})}
		r.Add(parsed.Statement{Span: value, Kind: parsed.ExpressionBody, Value: value})
		r.expression(value, false)
		end = max(value.End, body+1)
	}
	r.addFunction(parsed.Function{Span: parsed.Span{Start: start, End: end}, Body: body}, arrow)
	return end, true
}

// arrowEnd stops too at a colon that belongs to a question outside it.
func (r *reader) arrowEnd(within parsed.Span) int {
	questions := 0
	for i := within.Start; i < within.End; i = r.After(i) {
		switch tokens := r.Tokens; {
		case tokens.Is(i, ";"), i > within.Start && r.lineEndsBefore(i):
			return i
		case r.typed && tokens.Is(i, "<"):
			i = max(i, r.argumentsEnd(parsed.Span{Start: i, End: within.End})-1)
		case tokens.Is(i, "?"):
			questions++
		case tokens.Is(i, ":") && questions > 0:
			questions--
		case tokens.Is(i, ":") && r.typed && tokens.Is(i-1, ")") && tokens.Is(r.typeEnd(parsed.Span{Start: i + 1, End: within.End}), "=>", "{"):
		case tokens.Is(i, ":", ","), tokens[i].Resumes:
			return i
		}
	}
	return within.End
}
