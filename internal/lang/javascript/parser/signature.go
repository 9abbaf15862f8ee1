package parser

import (
	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/syntax"
)

// addFunction reads the signature of a function, whose span starts at its parameters.
func (r *reader) addFunction(function parsed.Function, arrow bool) {
	name, assigned := r.nameBefore(function.Start, arrow)
	if name >= 0 {
		function.Name = r.Tokens[name].Text
	}
	if name >= 0 && !assigned {
		function.NameAt = parsed.At(name)
	}
	list := parsed.At(function.Start)
	if r.Tokens.Is(function.Start, "(") {
		list = r.Inside(function.Start)
	}
	function.Parameters = r.parameters(list)
	if colon := r.After(function.Start); r.Tokens.Is(colon, ":") {
		function.Results = parsed.Span{Start: colon + 1, End: r.typeEnd(parsed.Span{Start: colon + 1, End: function.Body})}
		r.Exclude(function.Results)
	}
	r.Functions = append(r.Functions, function)
}

func (r *reader) parameters(list parsed.Span) []parsed.Parameter {
	var parameters []parsed.Parameter
	for _, part := range r.SplitTyped(list) {
		end := r.Find(part, ":", "?", "=")
		var parameter parsed.Parameter
		if end > part.Start && r.Tokens.IsKind(end-1, syntax.Word) {
			parameter.Name = r.Tokens[end-1].Text
		}
		if colon, value := r.Find(part, ":"), r.Find(part, "="); colon < value {
			parameter.Type = parsed.Span{Start: colon + 1, End: value}
			r.Exclude(parameter.Type)
		}
		parameters = append(parameters, parameter)
	}
	return parameters
}

// nameBefore returns the token of a function's own name, or of the name that it is assigned to, or else -1.
func (r *reader) nameBefore(parameters int, arrow bool) (name int, assigned bool) {
	tokens, i := r.Tokens, parameters-1
	// Type parameters stand between the name and the parameters.
	for depth := parsed.AngleNesting(tokens, i); depth < 0 && i > parameters-parsed.MaxTypeTokens; {
		i = r.Opener(i - 1)
		if depth += parsed.AngleNesting(tokens, i); depth == 0 {
			i--
		}
	}
	assigned = arrow
	for tokens.Is(i, "async", "function", "*") {
		assigned = true
		i--
	}
	if assigned && !tokens.Is(i, "=", ":") {
		return -1, false
	}
	if assigned {
		i--
	}
	if !tokens.IsKind(i, syntax.Word) {
		return -1, false
	}
	return i, assigned
}
