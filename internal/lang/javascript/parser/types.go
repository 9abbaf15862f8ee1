package parser

import (
	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/syntax"
)

// typeEnd returns the token after the TypeScript type that starts a span.
func (r *reader) typeEnd(within parsed.Span) int {
	tokens, conditions := r.Tokens, 0
	for i := within.Start; i < within.End; i++ {
		for tokens.Is(i, "|", "&", "-", "keyof", "typeof", "readonly", "new", "asserts", "infer", "unique") && !tokens.Is(i+1, ",", ")", ";") {
			i++
		}
		if tokens.Is(i, "<") {
			i = r.argumentsEnd(parsed.Span{Start: i, End: within.End})
		}
		parameters := tokens.Is(i, "(") && r.holdsParameters(i)
		i = r.suffixesEnd(parsed.Span{Start: r.After(i), End: within.End})
		switch {
		case tokens.Is(i, "extends"):
			conditions++
		case tokens.Is(i, ":") && conditions > 0:
			conditions--
		case tokens.Is(i, "|", "&", ".", "is"), tokens.Is(i, "=>") && parameters, tokens.Is(i, "?") && conditions > 0:
		default:
			return min(i, within.End)
		}
	}
	return within.End
}

// holdsParameters tells a function type's brackets from those around a type.
func (r *reader) holdsParameters(open int) bool {
	return r.Tokens.Is(open+1, ")", "...", "{", "[") || r.Tokens.Is(open+2, ":", "?", ",", ")")
}

func (r *reader) suffixesEnd(within parsed.Span) int {
	i := within.Start
	for i < within.End && !r.Tokens.StartsLine(i) {
		next := i
		if r.Tokens.Is(i, "[") || r.Tokens.Is(i, "(") && r.Tokens.Is(i-1, "import") {
			next = r.After(i)
		} else if r.Tokens.Is(i, "<") {
			next = r.argumentsEnd(parsed.Span{Start: i, End: within.End})
		}
		if next == i {
			break
		}
		i = next
	}
	return i
}

// argumentsEnd returns the token after a list of types in angle brackets, or its start if that is a comparison.
func (r *reader) argumentsEnd(within parsed.Span) int {
	tokens, depth := r.Tokens, 0
	if start := within.Start; start > 0 && tokens.IsKind(start-1, syntax.Word) && tokens[start-1].End() < tokens[start].Offset {
		return start
	}
	for i := within.Start; i < min(within.End, within.Start+parsed.MaxTypeTokens); i = r.After(i) {
		switch {
		case tokens.Is(i, "<"):
			depth++
		case tokens.Is(i, ">", ">>"):
			depth -= len(tokens[i].Text)
		case tokens.Nesting(i) < 0, tokens.Is(i, ";", "&&", "||", "/"), tokens.Is(i, "{") && tokens.Is(i-1, "=") && tokens[i-1].End() == tokens[i].Offset:
			return within.Start
		}
		if depth <= 0 {
			return i + 1
		}
	}
	return within.Start
}

// casts tells the keyword that a type follows from a member of that name.
func (r *reader) casts(i int) bool {
	tokens := r.Tokens
	return tokens.Is(i, "as", "satisfies") && !tokens.Is(i-1, ".") && i+1 < len(tokens) && tokens[i].End() < tokens[i+1].Offset
}
