package syntax

import (
	"slices"
	"strings"
)

// Patterns are runs of tokens to look for.
type Patterns []pattern

// pattern holds, for each token in turn, the forms that it may have.
type pattern [][]string

// Compile reads patterns. Spaces part the tokens and | the forms that one may have:
// "_" is any token, "name*" a word that starts so, "'text'" a string of that text,
// and "~text" a string that holds it. In a string, ␣ stands for a space.
func Compile(sources ...string) Patterns {
	patterns := make(Patterns, len(sources))
	for i, source := range sources {
		for token := range strings.FieldsSeq(source) {
			patterns[i] = append(patterns[i], strings.Split(strings.ReplaceAll(token, "␣", " "), "|"))
		}
	}
	return patterns
}

// Match is the tokens from Start up to End.
type Match struct{ Start, End int }

// Find returns the matches in order. None overlaps another.
func (ps Patterns) Find(tokens Tokens) []Match {
	var matches []Match
	for start := 0; start < len(tokens); start++ {
		i := slices.IndexFunc(ps, func(p pattern) bool { return p.starts(tokens[start:]) })
		if i >= 0 {
			matches = append(matches, Match{start, start + len(ps[i])})
			start += len(ps[i]) - 1
		}
	}
	return matches
}

// In reports whether there is any match.
func (ps Patterns) In(tokens Tokens) bool { return len(ps.Find(tokens)) > 0 }

// Starts reports whether there is a match at the first token.
func (ps Patterns) Starts(tokens Tokens) bool {
	return slices.ContainsFunc(ps, func(p pattern) bool { return p.starts(tokens) })
}

// MayMatch is false of a text that lacks the words of every pattern, which then need not be lexed.
func (ps Patterns) MayMatch(text string) bool {
	holds := func(form string) bool { return strings.Contains(text, strings.Trim(form, "_~'*")) }
	return slices.ContainsFunc(ps, func(p pattern) bool {
		return !slices.ContainsFunc(p, func(forms []string) bool { return !slices.ContainsFunc(forms, holds) })
	})
}

func (p pattern) starts(tokens Tokens) bool {
	if len(tokens) < len(p) {
		return false
	}
	for i, forms := range p {
		if !slices.ContainsFunc(forms, tokens[i].has) {
			return false
		}
	}
	return true
}

func (t Token) has(form string) bool {
	switch {
	case form == "_":
		return true
	case form[0] == '~':
		return t.Kind == String && strings.Contains(t.Text, form[1:])
	case form[0] == '\'':
		return t.Kind == String && t.Value() == form[1:len(form)-1]
	case len(form) > 1 && strings.HasSuffix(form, "*"):
		return t.Kind == Word && strings.HasPrefix(t.Text, form[:len(form)-1])
	}
	return t.Kind != String && t.Text == form
}
