package behaviour

import (
	"slices"
	"strconv"
	"strings"

	"proofmill/internal/lang/calls"
	"proofmill/internal/lang/parsed"
	"proofmill/internal/lang/syntax"
)

// The most constants of each type that are tried, and the longest.
const (
	maxConstants   = 12
	maxConstantLen = 12
)

// vocabulary reads the changed lines, both versions of a function and of the changed functions that are not called themselves, and what those lines call.
func (t *target) vocabulary(all []*target) calls.Vocabulary {
	known := calls.Vocabulary{Keys: t.keys(), Nulls: map[int]string{}, NullsByName: map[string]string{}, EmptyMayBeNull: t.in.harness.EmptyMayBeNull}
	near := slices.DeleteFunc(slices.Clone(all), func(other *target) bool { return other != t && (!other.changed || other.called && t.changed) })
	for _, each := range near {
		addConstants(&known, each.in, each.Span, each.in.changes)
	}
	anywhere := func(int) bool { return true }
	for _, each := range best(near, len(near), func(each *target) int { return map[bool]int{true: 1}[each.changed] }) {
		addConstants(&known, each.in, each.Span, anywhere)
		if each.oldIn != nil {
			addConstants(&known, each.oldIn, each.old.Span, anywhere)
		}
		for _, callee := range each.in.calledByChanges(each.Span) {
			addConstants(&known, each.in, callee, anywhere)
		}
	}
	for i, argument := range t.Arguments {
		if t.Receiver {
			i++
		}
		// Only the old version can have promised to take it.
		if null := nullFor(t.oldIn, t.old.Span, argument.Name); null != "" {
			known.Nulls[i], known.NullsByName[argument.Name] = null, null
		}
	}
	return known
}

// keys are the names that either version of a function's file may read from a map.
func (t *target) keys() map[string]bool {
	keys := map[string]bool{}
	for _, in := range []*file{t.in, t.oldIn} {
		for _, token := range in.Tokens {
			if token.Kind == syntax.String || in.harness.KeysAreWords {
				keys[token.Value()] = true
			}
		}
	}
	return keys
}

// calledByChanges lists the file's functions that a span's changed lines name, and then those that they name.
func (f *file) calledByChanges(span parsed.Span) (callees []parsed.Span) {
	const hops = 2
	words := map[string]bool{}
	for i := span.Start; i < span.End; i++ {
		if f.changes(i) {
			words[f.Tokens[i].Text] = true
		}
	}
	for range hops {
		for _, index := range f.indexes {
			if function := f.Functions[index]; words[function.Name] && !slices.Contains(callees, function.Span) {
				callees = append(callees, function.Span)
			}
		}
		for _, callee := range callees {
			for _, token := range f.Of(callee) {
				words[token.Text] = true
			}
		}
	}
	return callees
}

func addConstants(known *calls.Vocabulary, in *file, span parsed.Span, keep func(token int) bool) {
	for _, literal := range in.LiteralsIn(span) {
		switch value := valueOf(in, literal); {
		case !keep(literal.Token) || value.Text == "" || value.Kind == calls.Bool:
		case literal.Kind == parsed.Number:
			if number, err := strconv.ParseFloat(value.Text, 64); err == nil && !slices.Contains(known.Numbers, number) && len(known.Numbers) < maxConstants {
				known.Numbers = append(known.Numbers, number)
			}
		case len(value.Text) <= maxConstantLen && !slices.Contains(known.Strings, value.Text) && len(known.Strings) < maxConstants:
			known.Strings = append(known.Strings, value.Text)
		}
	}
}

// valueOf reads a literal, as far as its language writes it as Go does.
func valueOf(in *file, literal parsed.Literal) calls.Value {
	text := in.Tokens[literal.Token].Value()
	switch literal.Kind {
	case parsed.Boolean:
		return calls.Value{Kind: calls.Bool, Text: strings.ToLower(text)}
	case parsed.Number:
		return calls.Value{Kind: map[bool]calls.Kind{true: calls.Float, false: calls.Int}[strings.Contains(text, ".")], Text: strings.TrimRight(text, "lLfFdD")}
	default:
		if unquoted, err := strconv.Unquote(`"` + strings.ReplaceAll(text, `\'`, "'") + `"`); err == nil {
			text = unquoted
		}
		return calls.Value{Kind: calls.String, Text: text}
	}
}

// nullFor returns the word for no value that a function compares a parameter with, gives it by default, or has in its type.
func nullFor(in *file, span parsed.Span, name string) string {
	const reach = 6
	tokens := in.Of(span)
	for i := range tokens {
		if !tokens.Is(i, name) || tokens.Is(i-1, ".") || !tokens.Is(i+1, "=", "==", "===", "!=", "!==", "is", ":", "?", "?.", "??") {
			continue
		}
		if tokens.Is(i+1, "?.", "??") || tokens.Is(i+1, "?") && tokens.Is(i+2, ":") || tokens.Is(i+2, "Optional") {
			return in.harness.Nulls[0]
		}
		for j := i + 2; j < i+reach && !tokens.Is(j, ",", ")", ";", "{", "&&", "||", "and", "or", ":"); j++ {
			if tokens.Is(j, in.harness.Nulls...) {
				return tokens[j].Text
			}
		}
	}
	return ""
}
